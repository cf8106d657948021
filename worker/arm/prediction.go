package arm

import (
	"context"
	"os"
	"path/filepath"

	"assay/proto"
)

// Prediction returns the patch that a job's arm has for its task, if it has one.
func (t *Tools) Prediction(ctx context.Context, job *proto.Job) (patch string, found bool, err error) {
	dir, err := t.install(ctx, job.Toolset.Arm, job.Probe)
	if err != nil {
		return "", false, err
	}
	defer dir.Release()
	data, err := os.ReadFile(filepath.Join(dir.Dir, proto.PredictionFile(job.Task.Id)))
	if os.IsNotExist(err) {
		return "", false, nil
	}
	return string(data), true, err
}

package dashboard

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"

	"assay/internal/ledger"
	"assay/internal/mask"
	"assay/proto"
)

func artifactURL(job int64, blob string) string {
	return fmt.Sprintf("/jobs/%d/artifacts/%s", job, blob)
}

// artifact serves a blob as plain text, whatever it looks like. Only a job's own artifacts are
// served: other blobs contain repositories and the files of arms.
func (s *server) artifact(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.ParseInt(r.PathValue("job"), 10, 64) // No job has the number 0.
	text, err := s.maskedArtifact(r.Context(), id, r.PathValue("blob"))
	if err != nil {
		s.fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, text) // The browser has left.
}

func (s *server) maskedArtifact(ctx context.Context, job int64, blob string) (string, error) {
	blobs, err := s.Ledger.Artifacts(ctx, job)
	if err != nil {
		return "", err
	} else if !slices.Contains(blobs, blob) {
		return "", fmt.Errorf("artifact %w", ledger.ErrNotFound)
	}
	task, err := s.Ledger.TaskOfJob(ctx, job)
	if err != nil {
		return "", err
	}
	plan, err := s.Ledger.Plan(ctx, task.Jobs[0].Run)
	if err != nil {
		return "", err
	}
	checkpoint, err := s.Ledger.LatestCheckpoint(ctx, job)
	if err != nil {
		return "", err
	}
	data, err := s.Ledger.ArtifactOf(ctx, checkpoint, blob)
	isPatch := slices.ContainsFunc(task.Jobs, func(j ledger.Job) bool { return j.Outcome.GetArtifacts()[proto.ArtifactPatch] == blob })
	if isPatch {
		return string(data), err
	}
	return mask.OfPlan(plan).Text(string(data)), err
}

package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"assay/internal/fault"
	"assay/internal/term"
	"assay/orchestrator/api"
	"assay/results/atif"
	"assay/results/report"
)

// writeTrajectories writes a file for each rollout into a folder.
func (a *app) writeTrajectories(ctx context.Context, wanted api.TrajectoryRequest, dir string) error {
	if wanted.Job != 0 && wanted.Run == "" {
		shown, err := ask(ctx, a, api.Show, api.JobRequest{Job: wanted.Job})
		if err != nil {
			return err
		}
		wanted.Run = shown.Job.Run
	}
	download, err := ask(ctx, a, api.Trajectories, wanted)
	if err != nil {
		return err
	}
	r, w := io.Pipe()
	defer func() { _ = r.Close() }() // ends a download that is no longer read
	go func() { w.CloseWithError(download(w)) }()
	lines := json.NewDecoder(r)
	for n := 0; ; n++ {
		var line json.RawMessage
		switch err := lines.Decode(&line); {
		case err == io.EOF && n == 0:
			return fault.Inputf("no agent's rollout that fits has ended with a transcript; `assay status RUN --jobs` lists a run's jobs")
		case err == io.EOF: // not one that a broken connection wraps
			a.sayf("wrote %s to %s", term.Count(n, "file"), dir)
			return nil
		case err != nil:
			return err
		}
		if err := writeTrajectory(dir, line); err != nil {
			return err
		}
	}
}

func writeTrajectory(dir string, trajectory json.RawMessage) error {
	var of struct{ Extra atif.Job }
	if err := json.Unmarshal(trajectory, &of); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fault.Inputf("%w; give -o a folder that you can write to", err)
	}
	return writeOutput(filepath.Join(dir, of.Extra.FileName()), 0o600, func(w io.Writer) error { return report.JSON(w, trajectory) })
}

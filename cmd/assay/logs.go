package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/term"
	"assay/internal/transcript"
	"assay/proto"
)

const logsPoll = 500 * time.Millisecond

func (a *app) logsCommand() *cobra.Command {
	var follow bool
	cmd := &cobra.Command{
		Use:   "logs JOB",
		Short: "Print a rollout's transcript, as far as it has come",
		Long: "A running rollout is seen through its checkpoints, so a turn appears once its tools have ended.\n" +
			"With -f, logs goes on until the job ends, or exits with 4 if its run stops first.",
		Example: "  assay logs -f 42",
		Args:    arguments(1, 1, "a job's number; `assay status RUN --jobs` lists them"), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := jobNumber(args[0])
			if err != nil {
				return err
			}
			return a.logs(cmd.Context(), id, follow)
		},
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing turns until the job ends")
	return cmd
}

func (a *app) logs(ctx context.Context, id int64, follow bool) error {
	l, err := a.ledger(ctx)
	if err != nil {
		return err
	}
	job, err := storedJob(ctx, l, id)
	if err == nil {
		err = requireRollout(ctx, l, job)
	}
	for t := (tail{w: os.Stdout}); err == nil; job, err = storedJob(ctx, l, id) {
		run, err := l.FindRun(ctx, job.Run)
		if err != nil {
			return err
		}
		if err := t.catchUp(ctx, l, job); err != nil {
			return err
		}
		status := ledger.Status{Run: run}
		switch o := job.Outcome; {
		case o != nil && o.Class == proto.Class_CLASS_SCORED:
			return nil
		case o != nil:
			a.console.sayf("job %d is %s (%s): %s", id, o.Class.Word(), o.Reason, term.Brief(o.Detail, 600))
			return nil
		case !follow:
			a.console.sayf("job %d has not ended, and its run is %s", id, status.Word())
			return nil
		case run.Workers == 0 || (run.State != ledger.RunActive && job.State != ledger.StatusRunning):
			a.console.sayf("job %d has not ended, but its run is %s", id, status.Word())
			return exitStatus(exitIncomplete)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(logsPoll):
		}
	}
	return err
}

func storedJob(ctx context.Context, l *ledger.Ledger, id int64) (ledger.Job, error) {
	task, err := l.TaskOfJob(ctx, id)
	if err != nil {
		return ledger.Job{}, err
	}
	return task.Jobs[slices.IndexFunc(task.Jobs, func(j ledger.Job) bool { return j.ID == id })], nil
}

func requireRollout(ctx context.Context, l *ledger.Ledger, job ledger.Job) error {
	toolsets, err := l.Toolsets(ctx, job.Run)
	if err == nil && !slices.ContainsFunc(toolsets, func(t ledger.Toolset) bool { return t.Digest == job.Toolset && t.Spec.Arm.Agent != nil }) {
		return fault.Inputf("no model drives %s job %d, so it has no transcript; `assay show %[2]d` prints its output and log", job.Step, job.ID)
	}
	return err
}

// tail prints what is new in a transcript each time that it is read whole.
type tail struct {
	w       io.Writer
	printer *transcript.Printer
	// blob is the transcript that was printed last, and printed its text.
	blob    string
	printed []byte
}

// catchUp reads the transcript of the job's outcome, or else of its latest checkpoint.
func (t *tail) catchUp(ctx context.Context, l *ledger.Ledger, job ledger.Job) error {
	checkpoint, err := l.LatestCheckpoint(ctx, job.ID)
	blob := cmp.Or(job.Outcome.GetArtifacts()[proto.ArtifactTranscript], checkpoint.GetArtifacts()[proto.ArtifactTranscript])
	if err != nil || blob == "" || blob == t.blob {
		return err
	}
	text, err := l.Blob(ctx, blob)
	if err != nil {
		return err
	}
	t.blob = blob
	return t.print(text)
}

func (t *tail) print(text []byte) error {
	if !bytes.HasPrefix(text, t.printed) {
		fmt.Fprintln(t.w, "\nThe rollout started over.")
		t.printed = nil
	}
	if t.printed == nil {
		t.printer = transcript.NewPrinter(t.w)
	}
	_, err := t.printer.Write(text[len(t.printed):])
	t.printed = text
	return err
}

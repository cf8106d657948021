package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/agentcli"
	"assay/internal/ledger"
	"assay/internal/retry"
	"assay/internal/term"
	"assay/internal/transcript"
	"assay/orchestrator/api"
	"assay/proto"
)

const logsPoll = 500 * time.Millisecond

func (a *app) logsCommand() *cobra.Command {
	var follow bool
	cmd := &cobra.Command{
		Use:   "logs JOB",
		Short: "Print the transcript of an agent's job",
		Long: `While the job runs, a turn appears once its tool calls have ended. With -f, the command continues until the
job ends, or exits with 4 if the run stops first.`,
		Example: "  assay logs -f 42",
		Args:    arguments(1, 1, jobsHelp), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withJob(func(ctx context.Context, id int64) error { return a.logs(ctx, id, follow) }),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing turns until the job ends")
	return cmd
}

func (a *app) logs(ctx context.Context, id int64, follow bool) error {
	t, wanted := tail{}, api.TranscriptRequest{Job: id}
	told, err := ask(ctx, a, api.Transcript, wanted)
	for ; err == nil; told, err = askWithRetry(ctx, a, api.Transcript, wanted) {
		if told.Blob != "" {
			if err := t.print(told.Format, told.Transcript); err != nil {
				return err
			}
			wanted.Seen = told.Blob
		}
		switch status := (ledger.Status{Run: told.Run}); {
		case told.Status == proto.Class_CLASS_SCORED.Word():
			return nil
		case told.Status != ledger.StatusPending && told.Status != ledger.StatusRunning:
			a.sayf("job %d is %s (%s): %s", id, told.Status, told.Reason, term.Brief(told.Detail, 600))
			return nil
		case !follow:
			a.sayf("job %d has not ended, and its run is %s", id, status.Word())
			return nil
		case status.Workers == 0 || (status.State != ledger.RunActive && told.Status != ledger.StatusRunning):
			a.sayf("job %d has not ended, but its run is %s", id, status.Word())
			return exitIncomplete
		}
		retry.Sleep(ctx, logsPoll)
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return err
}

// tail prints what is new in a transcript each time that it is read whole.
type tail struct {
	printer *transcript.Printer
	printed []byte
}

func (t *tail) print(format string, text []byte) error {
	if string(text) == ledger.RemovedNote {
		_, err := fmt.Println(ledger.RemovedNote)
		return err
	}
	if !bytes.HasPrefix(text, t.printed) {
		fmt.Println("\nThe rollout started over.")
		t.printed = nil
	}
	if t.printed == nil {
		cli, err := agentcli.For(format)
		if err != nil {
			return err
		}
		t.printer = transcript.NewPrinter(cli, os.Stdout)
	}
	_, err := t.printer.Write(text[len(t.printed):])
	t.printed = text
	return err
}

package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"assay/internal/audit"
	"assay/internal/fault"
	"assay/orchestrator/plan"
	"assay/proto"
	"assay/results"
	"assay/results/report"
)

type auditFlags struct {
	cloneFlags
	workerFlags
	unpack, scorecard string
	json              bool
}

func (a *app) auditCommand() *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "audit ARCHIVE",
		Short: "Check an archive, grade its patches again, and say which verdicts differ",
		Long: `ARCHIVE is a file from "assay export". The audit calls no model, and neither reads nor changes your own runs.
The archive's builds and tests run in containers, unless you pass --sandbox process.

Exit status: 0 all agrees, 3 something differs, 4 something could not be graded here, 2 the archive is damaged.`,
		Example: "  assay audit nightly.assay\n  assay audit nightly.assay --scorecard published.json --unpack again --clones ~/src",
		Args:    arguments(1, 1, "an archive"),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.audit(cmd.Context(), args[0], &f) },
	}
	cmd.Flags().StringVar(&f.unpack, "unpack", "", "write the sweep, its corpus and the arms' files into this new or empty `folder`")
	cmd.Flags().StringVar(&f.scorecard, "scorecard", "", "also check the figures of a published scorecard, in this JSON `file`")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the report as JSON")
	f.cloneFlags.register(cmd)
	f.workerFlags.register(cmd)
	cmd.Flags().Lookup("sandbox").Usage = "where builds and tests run: `docker|process` (default docker)"
	return cmd
}

func (a *app) audit(ctx context.Context, path string, f *auditFlags) (err error) {
	if err := cmp.Or(f.check(a.env), audit.CheckFolder(f.unpack)); err != nil {
		return err
	}
	var published *results.Scorecard
	if f.scorecard != "" {
		published, err = audit.ReadScorecard(f.scorecard)
		if err != nil {
			return err
		}
	}
	au, err := a.openAudit(ctx, path, f)
	if err == nil {
		err = au.Check(ctx)
	}
	if err == nil && published != nil {
		err = au.CheckScorecard(published)
	}
	if err == nil && f.unpack != "" {
		err = au.Unpack(ctx, f.unpack)
	}
	if err != nil {
		return err
	}
	f.Sandbox = cmp.Or(f.Sandbox, "docker")
	a.setStatus("fetching repositories…")
	p, err := au.Plan(ctx, f.Sandbox)
	if err != nil {
		return err
	}
	run, failure := a.regrade(ctx, p, f)
	if err := au.Compare(context.WithoutCancel(ctx), run, failure); err != nil {
		return err
	}
	au.Conclude()
	err = writeOutput("", 0, func(w io.Writer) error {
		if f.json {
			return report.JSON(w, au.Report)
		}
		au.Print(w)
		return nil
	})
	return cmp.Or(err, exitGateFailed.unless(au.Result != audit.Differs), exitIncomplete.unless(au.Result != audit.Incomplete))
}

// openAudit restores an archive apart from the user's own runs, so that neither can affect the other.
func (a *app) openAudit(ctx context.Context, path string, f *auditFlags) (*audit.Audit, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Inputf("%w; give a file that `assay export` wrote", err)
	}
	defer file.Close()
	if !isArchive(path) {
		return nil, fault.Inputf("%s is no archive; give a file that `assay export` wrote", path)
	}
	if err := a.local.SetApart(ctx, "audit"); err != nil {
		return nil, err
	}
	a.env = a.local.Env
	locator, err := f.locator(a.env)
	if err != nil {
		return nil, err
	}
	a.setStatus("reading the archive…")
	l, err := a.local.Ledger(ctx)
	if err != nil {
		return nil, err
	}
	au, err := audit.Open(ctx, l, locator, file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return au, nil
}

// regrade runs an audit's plan, if it has one, and returns the run.
func (a *app) regrade(ctx context.Context, p *proto.Plan, f *auditFlags) (string, error) {
	defer a.setStatus("")
	if p == nil {
		return "", nil
	}
	a.setStatus("checking tools…")
	session, err := a.local.Start(ctx, plan.Identity(p), p, f.Options)
	if err != nil {
		return "", err
	}
	submitted, err := session.Submit(ctx, p)
	if err == nil {
		session.Drive(ctx, submitted.Run, a.follow)
	}
	return submitted.Run, err
}

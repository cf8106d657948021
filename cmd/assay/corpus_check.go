package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"assay/corpus"
	"assay/internal/fault"
	"assay/internal/term"
	"assay/orchestrator/api"
	"assay/orchestrator/plan"
	"assay/proto"
	"assay/results"
)

// checkFlags are those of the commands that run jobs on a corpus.
type checkFlags struct {
	sweepFlags
	repos []string
}

func (f *checkFlags) register(cmd *cobra.Command) {
	f.sweepFlags.register(cmd)
	f.registerFresh(cmd)
	cmd.Flags().StringSliceVar(&f.repos, "repos", nil, "use only the repositories or corpus slices with these `names`")
	cmd.ValidArgsFunction = completeCorpora
}

// checked is a run of one suite over the corpus of a command line.
type checked struct {
	corpus *corpus.Corpus
	draft  *plan.Draft
	card   *results.Scorecard
	text   string
}

// check runs a sweep of one suite, given as the keys of its entry.
func (a *app) check(ctx context.Context, args []string, f *checkFlags, seed int64, entry map[string]any) (*checked, error) {
	c, err := corpusOf(args)
	if err != nil {
		return nil, err
	}
	if len(f.repos) > 0 {
		entry["repos"] = f.repos
	}
	text, err := json.Marshal(map[string]any{"name": "corpus-" + entry["suite"].(string), "corpus": ".", "seed": seed, "suites": []any{entry}})
	if err != nil {
		return nil, err
	}
	s, err := parseSweep("command line", text)
	if err != nil {
		return nil, err
	}
	s.Loaded = c
	draft, err := a.compile(ctx, s, &f.sweepFlags)
	if err != nil {
		return nil, err
	}
	run, err := a.runDraft(ctx, a.local, draft, &f.sweepFlags)
	if err != nil {
		return nil, err
	}
	reported, err := ask(context.WithoutCancel(ctx), a, api.Report, api.ReportRequest{RunRef: api.RunRef{Run: run}, Full: a.output.full})
	return &checked{c, draft, reported.Scorecard, reported.Text}, err
}

// printCheck writes the findings, as text or as the JSON value given, and returns the exit status.
func (a *app) printCheck(c *checked, value any, complete bool) error {
	err := a.print(value, func() { fmt.Print(c.text) })
	return cmp.Or(err, exitIncomplete.unless(complete && c.card.Complete()))
}

// checkedRun starts the JSON of a check.
type checkedRun struct {
	Format int    `json:"format"`
	Run    string `json:"run"`
	State  string `json:"state"`
}

func (c *checked) run() checkedRun { return checkedRun{c.card.Format, c.card.Run, c.card.State} }

type verifyFlags struct {
	checkFlags
	outputFlags
	tasks, perRepo int
	seed           int64
	query          string
}

func (a *app) verifyCommand() *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify [CORPUS... | REPOSITORY...]",
		Short: "Find the changes that are valid tasks",
		Long: `A change is a valid task if its tests fail before it and pass after it. This command builds and tests each
change, explains each rejection with its likely fix, and points out task descriptions that are too vague to
solve. Runs of the loop suite reuse the results.

The exit status is 4 if a change could not be verified, or if fewer are valid than --tasks asks for.`,
		Example: "  assay corpus verify builtin:sample\n  assay corpus verify builtin:candidates --tasks 100 -o tasks.yaml",
		RunE:    func(cmd *cobra.Command, args []string) error { return a.verify(cmd.Context(), args, &f) },
	}
	f.checkFlags.register(cmd)
	a.output.registerPlain(cmd)
	f.outputFlags.register(cmd, "write a corpus of the valid tasks to this `file`")
	cmd.Flags().IntVar(&f.tasks, "tasks", 0, "stop after this many valid tasks (default verify all)")
	cmd.Flags().IntVar(&f.perRepo, "per-repo", 0, "verify only the first `N` changes of each repository")
	cmd.Flags().Int64Var(&f.seed, "seed", 1, "the random seed for the order, as in a sweep")
	cmd.Flags().StringVar(&f.query, "query", "",
		"the task `text` to check: statement, title, message or issue (default the statement, else the title)")
	return cmd
}

func (a *app) verify(ctx context.Context, args []string, f *verifyFlags) error {
	if f.tasks < 0 || f.perRepo < 0 {
		return fault.Inputf("--tasks and --per-repo must be 1 or more; leave them out to verify every change")
	} else if f.output == "-" {
		return fault.Inputf("the report goes to stdout, so give -o a file name")
	}
	if err := f.checkOutput(); err != nil {
		return err
	}
	entry := map[string]any{"suite": proto.SuiteVerify}
	if f.query != "" {
		entry["query"] = f.query
	}
	for key, n := range map[string]int{"tasks": f.tasks, "per_repo": f.perRepo} {
		if n > 0 {
			entry[key] = n
		}
	}
	c, err := a.check(ctx, args, &f.checkFlags, f.seed, entry)
	if err != nil {
		return err
	}
	v := c.card.Suites[0].Verified
	if v == nil {
		return exitIncomplete // an older server has none before the first job
	}
	status := a.printCheck(c, struct {
		checkedRun
		*results.Verified
	}{c.run(), v}, v.Shortfall == 0 && (len(v.Unverified) == 0 || (v.Quota > 0 && v.Hold-v.SaysNothing >= v.Quota)))
	if f.output != "" && ctx.Err() == nil {
		if err := a.writeValid(c, v, &f.outputFlags); err != nil {
			return err
		}
	}
	return status
}

func (a *app) writeValid(c *checked, v *results.Verified, f *outputFlags) error {
	if v.Hold == 0 {
		a.sayf("no change is a valid task, so %s is not written", f.output)
		return nil
	}
	valid := map[string][]corpus.Change{}
	for _, t := range v.Tasks {
		if t.Holds {
			change := c.draft.Change(t.Repo, t.Task)
			change.Kind, change.VerifySeconds = t.Kind, t.VerifySeconds
			valid[t.Repo] = append(valid[t.Repo], change)
		}
	}
	c.corpus.Keep(valid)
	if err := f.write(func(w io.Writer, dir string) error { return c.corpus.WriteManifest(w, dir, true) }); err != nil {
		return err
	}
	a.sayf("wrote %s to %s", term.Count(v.Hold, "change"), f.output)
	return nil
}

func (a *app) healthCommand() *cobra.Command {
	var f checkFlags
	var arms []string
	cmd := &cobra.Command{
		Use:     "health [CORPUS... | REPOSITORY...]",
		Short:   "Check that each repository restores, builds, passes its tests and can be indexed",
		Long:    "Each repository is checked at its pinned commit. A tool that is not installed is reported as absent.",
		Example: "  assay corpus health builtin:sample\n  assay corpus health corpus.yaml --arms fuse --json",
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := a.check(cmd.Context(), args, &f, 1, map[string]any{"suite": proto.SuiteHealth, "arms": arms})
			if err != nil {
				return err
			}
			repos, answered := c.card.Suites[0].Health, true
			for _, h := range repos {
				answered = answered && h.Scored()
			}
			return a.printCheck(c, struct {
				checkedRun
				Repos []results.RepoHealth `json:"repos"`
			}{c.run(), repos}, answered)
		},
	}
	f.register(cmd)
	a.output.registerPlain(cmd)
	cmd.Flags().StringSliceVar(&arms, "arms", []string{"fuse", "codegraph"},
		"the built-in arms that index each repo, by `name`; --arms= for none")
	return cmd
}

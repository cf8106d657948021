package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"assay/corpus"
	"assay/corpus/github"
	"assay/internal/fault"
	"assay/internal/term"
	"assay/results/report"
)

type mineFlags struct {
	corpusFlags
	outputFlags
	rules  corpus.Rules
	since  string
	titles bool
}

func (a *app) mineCommand() *cobra.Command {
	var f mineFlags
	cmd := &cobra.Command{
		Use:   "mine [REPOSITORY... | CORPUS...]",
		Short: "Pick changes from git history and print a corpus file",
		Long: `This command follows the first-parent history and keeps the changes that touch a few source files, except
those whose titles indicate maintenance. Give it repositories as paths or URLs (default "."), or corpus files,
to mine their repositories again from the pinned commits. With ASSAY_GITHUB_TOKEN, it also fetches the title
and number of each change's pull request, and the text of the issues that it closed.`,
		Example: "  assay corpus mine -o corpus.yaml\n  assay corpus mine ../api --extensions cs,razor --limit 30 --with-tests --titles",
		RunE:    func(cmd *cobra.Command, args []string) error { return a.mine(cmd.Context(), args, &f) },
	}
	f.corpusFlags.register(cmd, &a.output)
	flags, defaults := cmd.Flags(), corpus.DefaultRules
	flags.IntVar(&f.rules.Limit, "limit", defaults.Limit, "how many changes to keep for each repo")
	flags.IntVar(&f.rules.Depth, "depth", defaults.Depth, "how many first-parent commits to search")
	flags.IntVar(&f.rules.MinFiles, "min-files", defaults.MinFiles, "the fewest source files that a change may touch")
	flags.IntVar(&f.rules.MaxFiles, "max-files", defaults.MaxFiles, "the most source files that a change may touch")
	flags.BoolVar(&f.rules.WithTests, "with-tests", false, "keep only changes to both tests and other source, with informative titles")
	flags.BoolVar(&f.titles, "titles", false, "write each change's title beside it, as a comment")
	flags.StringVar(&f.since, "since", "", "ignore commits before this `date`, such as 2020-01-31")
	f.outputFlags.register(cmd, "write to this `file`, with local paths relative to it")
	return cmd
}

func (f *mineFlags) check() error {
	switch r := f.rules; {
	case min(r.Limit, r.Depth, r.MinFiles) < 1:
		return fault.Inputf("--limit, --depth and --min-files must be 1 or more, not %d, %d and %d", r.Limit, r.Depth, r.MinFiles)
	case r.MinFiles > r.MaxFiles:
		return fault.Inputf("--min-files (%d) is above --max-files (%d), so no change could be kept", r.MinFiles, r.MaxFiles)
	case f.since != "":
		var err error
		f.rules.Since, err = time.Parse(time.DateOnly, f.since)
		if err != nil {
			return fault.Inputf("--since takes a date such as 2020-01-31, not %q", f.since)
		}
	}
	return f.checkOutput()
}

func (a *app) mine(ctx context.Context, args []string, f *mineFlags) error {
	if err := f.check(); err != nil {
		return err
	}
	client, err := github.FromEnvironment(a.say)
	if err != nil {
		return err
	}
	c, err := a.readCorpus(ctx, args, &f.corpusFlags, func(s *corpus.Source, ctx context.Context) ([]corpus.Change, error) {
		rules := f.rules
		if client != nil {
			rules.GitHub = s.OnGitHub(ctx, client)
			if rules.GitHub == nil {
				a.sayf("%s: its remote is not on GitHub, so titles come from commit messages", s.Repo.Name)
			}
		}
		changes, err := s.Mine(ctx, rules)
		if err == nil && rules.GitHub != nil {
			a.sayf("%s: %s", s.Repo.Name, countPulls(changes, rules.GitHub))
		}
		if err == nil && s.Pinned == "" {
			a.sayf("%s: the clone lacks the pinned commit, so mining starts at the newest listed change that it has", s.Repo.Name)
		}
		return changes, err
	})
	if err != nil {
		return err
	}
	changes := 0
	for _, r := range c.Repos {
		changes += len(r.Changes)
		if len(r.Changes) == 0 {
			a.sayf("%s: none of the last %d commits passes the rules (%d to %d files ending in %s, no maintenance title)",
				r.Name, f.rules.Depth, f.rules.MinFiles, f.rules.MaxFiles, strings.Join(r.Extensions, " or "))
		}
	}
	if changes == 0 {
		return fault.Inputf("found no changes; try other --extensions, a greater --depth, or --min-files 1; " +
			"a shallow clone needs `git fetch --unshallow` first")
	}
	err = f.write(func(text io.Writer, dir string) error {
		if a.output.json {
			return report.JSON(text, c.Listing())
		}
		return c.WriteManifest(text, dir, f.titles)
	})
	if err != nil {
		return err
	}
	a.sayf("mined %s from %s", term.Count(changes, "change"), term.Count(len(c.Repos), "repo"))
	return nil
}

func countPulls(changes []corpus.Change, repo *github.Repo) string {
	pulls, issues := 0, 0
	for _, c := range changes {
		pulls, issues = pulls+min(c.PR, 1), issues+min(len(c.Issue), 1)
	}
	return fmt.Sprintf("of %s, %s has a pull request for %d, and an issue for %d",
		term.Count(len(changes), "change"), repo.Name, pulls, issues)
}

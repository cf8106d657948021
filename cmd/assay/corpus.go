package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"assay/corpus"
	"assay/internal/fault"
	"assay/internal/term"
)

func (a *app) corpusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "corpus", Short: "Find, list and verify the changes that become tasks"}
	cmd.AddCommand(a.mineCommand(), a.listCommand(), a.verifyCommand(), a.healthCommand())
	return cmd
}

// corpusFlags are those of the commands that read a corpus.
type corpusFlags struct {
	cloneFlags
	repos, extensions []string
}

func (f *corpusFlags) register(cmd *cobra.Command, output *reportFlags) {
	f.cloneFlags.register(cmd)
	cmd.Flags().StringSliceVar(&f.repos, "repos", nil, "use only the repositories or corpus slices with these `names`")
	cmd.Flags().StringSliceVar(&f.extensions, "extensions", nil, "the `extensions` of source files (default the corpus's, or .cs)")
	cmd.Flags().BoolVar(&output.json, "json", false, "print JSON, with each change's title and files")
	cmd.ValidArgsFunction = completeCorpora
}

func completeCorpora(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if strings.HasPrefix(typed, "builtin") {
		return corpus.Builtins(), cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveDefault
}

// readCorpus returns the corpus that the arguments name, with the commits pinned and each repo's changes from read.
func (a *app) readCorpus(
	ctx context.Context, args []string, f *corpusFlags, read func(*corpus.Source, context.Context) ([]corpus.Change, error),
) (*corpus.Corpus, error) {
	c, err := corpusOf(args)
	if err != nil {
		return nil, err
	}
	locator, err := f.locator(a.env)
	if err != nil {
		return nil, err
	}
	if err := locator.Check(c); err != nil {
		return nil, err
	}
	if err := f.narrow(c); err != nil {
		return nil, err
	}
	a.setStatus("reading the corpus…")
	defer a.setStatus("")
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for _, r := range c.Repos {
		group.Go(func() error {
			source, err := locator.Open(ctx, r)
			if err != nil {
				return err
			}
			r.Changes, err = read(source, ctx)
			if source.Pinned != "" {
				r.Commit = source.Pinned
			}
			return err
		})
	}
	return c, group.Wait()
}

// corpusOf reads the corpus that the arguments name, or the repository of the current folder.
func corpusOf(args []string) (*corpus.Corpus, error) {
	if len(args) == 0 {
		args = []string{"."}
	}
	return corpus.FromArguments(args...)
}

func (f *corpusFlags) narrow(c *corpus.Corpus) error {
	var named []*corpus.Repo
	for _, name := range f.repos {
		repos, suggestion := c.Pick(name)
		if len(repos) == 0 {
			return fault.Inputf("--repos: the corpus has no repo or slice %q; %s", name, suggestion)
		}
		named = append(named, repos...)
	}
	c.Repos = slices.DeleteFunc(c.Repos, func(r *corpus.Repo) bool { return len(named) > 0 && !slices.Contains(named, r) })
	for _, r := range c.Repos {
		if len(f.extensions) > 0 {
			r.Extensions = corpus.NormalizeExtensions(f.extensions)
		}
	}
	return nil
}

func (a *app) listCommand() *cobra.Command {
	var flags corpusFlags
	var withFiles bool
	cmd := &cobra.Command{
		Use:     "list [CORPUS... | REPOSITORY...]",
		Short:   "List the repositories and changes in a corpus",
		Example: "  assay corpus list corpus.yaml --files\n  assay corpus list builtin:libraries --repos small --json",
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := a.readCorpus(cmd.Context(), args, &flags, (*corpus.Source).Changes)
			if err != nil {
				return err
			}
			return a.print(c.Listing(), func() { printListing(c.Listing(), withFiles) })
		},
	}
	flags.register(cmd, &a.output)
	cmd.Flags().BoolVar(&withFiles, "files", false, "list each change's source files")
	return cmd
}

func printListing(listing corpus.Listing, withFiles bool) {
	changes := 0
	for _, r := range listing.Repos {
		changes += len(r.Changes)
		fmt.Printf("%s · %s at %.10s · %s\n", term.Line(r.Name), term.Line(r.URL), term.Line(r.Commit), term.Count(len(r.Changes), "change"))
		var table term.Table
		for _, c := range r.Changes {
			if c.Absent != "" {
				table.Add(c.ID, "absent", "", c.Absent)
				continue
			}
			table.Add(c.ID, c.Bucket, term.Count(len(c.Files), "file"), c.Title)
			for i := 0; withFiles && i < len(c.Files); i++ {
				table.Add("", "", c.Files[i].Status, c.Files[i].Path)
			}
		}
		table.Print(os.Stdout, "  ")
		fmt.Println()
	}
	fmt.Printf("%s in %s\n", term.Count(changes, "change"), term.Count(len(listing.Repos), "repo"))
}

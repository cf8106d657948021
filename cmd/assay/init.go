package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"assay/corpus"
	"assay/internal/fault"
	"assay/internal/term"
)

//go:embed init_sweep.yaml.tmpl
var starterSweep string

const starterCorpus = `# Each change is a task: its title is the query, and the source files that it touched are the answer.
#   url         a path from this file, or a git URL
#   commit      where mining starts
#   extensions  the extensions of source files; without the key, .cs
#   changes     remove those whose titles say little; without the key, each run mines its own
# "assay corpus list corpus.yaml --files" shows them, and "assay corpus mine --help" how to pick others.
`

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Create a first sweep and corpus for the current repository",
		Long: `This command detects the repository's language, picks changes from its history, and writes sweep.yaml and
corpus.yaml into FOLDER (default "."). It overwrites no file and needs no network.`,
		Example: "  assay init && assay run sweep.yaml",
		Args:    arguments(0, 1, ""),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.writeStarter(cmd.Context(), cmp.Or(strings.Join(args, ""), "."))
		},
	}
}

func (a *app) writeStarter(ctx context.Context, dir string) error {
	sweepFile, corpusFile := filepath.Join(dir, "sweep.yaml"), filepath.Join(dir, "corpus.yaml")
	for _, file := range []string{sweepFile, corpusFile} {
		if _, err := os.Lstat(file); err == nil {
			return fault.Inputf("%s exists, so nothing was written; name another folder, as in `assay init benchmark`", file)
		}
	}
	here, err := realPath(".")
	if err != nil {
		return err
	}
	starter, err := corpus.Start(ctx, here)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fault.Inputf("cannot write to %s: %w", dir, err)
	}
	there, err := realPath(dir)
	if err != nil {
		return err
	}
	repo := starter.Repos[0]
	var repos, sweep strings.Builder
	if err := starter.WriteManifest(&repos, there, true); err != nil {
		return err
	}
	manifest := starterCorpus + repos.String()
	if repo.Changes == nil { // an empty list would leave the repo out for good
		manifest = strings.Replace(manifest, "    changes: []\n", "", 1)
	}
	err = template.Must(template.New("").Delims("<<", ">>").Parse(starterSweep)).Execute(&sweep, map[string]any{
		"Name": repo.Name, "Sample": repo.Changes == nil, "Head": starter.OnlyCreates, "Dotnet": repo.Extensions[0] == ".cs"})
	if err != nil {
		return err
	}
	if err := writeOutput(corpusFile, 0o644, verbatim(manifest)); err != nil {
		return fault.Inputf("%w", err)
	}
	if err := writeOutput(sweepFile, 0o644, verbatim(sweep.String())); err != nil {
		return errors.Join(fault.Inputf("%w", err), os.Remove(corpusFile))
	}
	fmt.Printf("Wrote %s and %s: %s to the %s files of %s.\n", term.Line(sweepFile), term.Line(corpusFile),
		term.Count(len(repo.Changes), "change"), strings.Join(repo.Extensions, ", "), repo.Name)
	if repo.Changes == nil {
		fmt.Println("Its history has no suitable change yet, so the sweep uses the bundled sample, and says how to switch.")
	}
	quoted, _ := syntax.Quote(sweepFile, syntax.LangBash) // only a NUL fails, which no path has
	fmt.Println("Next: assay run", quoted)
	return nil
}

func realPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

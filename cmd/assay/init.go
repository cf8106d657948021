package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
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
	var flags armFlags
	cmd := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Create the first sweeps and corpora for the current repository",
		Long: `This command detects the repository's language, picks changes from its history, and writes into FOLDER
(default "."). sweep.yaml and corpus.yaml compare search tools, and cost nothing. In loop.yaml and
loop-corpus.yaml, an agent makes the changes that came with tests, with and without what the flags name, or
else the repository's own plugins, skills and .mcp.json. It overwrites no file and needs no network.`,
		Example: "  assay init && assay run sweep.yaml\n  assay init bench --server 'node ../names/server.js' --skill ../names/find-usages",
		Args:    arguments(0, 1, ""),
		RunE: func(cmd *cobra.Command, args []string) error {
			return writeStarter(cmd.Context(), cmp.Or(strings.Join(args, ""), "."), &flags)
		},
	}
	cmd.Flags().StringArrayVar(&flags.skills, "skill", nil, "give the agent the skill in this `folder`")
	cmd.Flags().StringArrayVar(&flags.servers, "server", nil, "give the agent the MCP server that this `command` starts")
	cmd.Flags().StringArrayVar(&flags.plugins, "plugin", nil, "give the agent the plugin in this `folder`")
	cmd.Flags().StringVar(&flags.instructions, "instructions", "", "give the agent this `file` as its CLAUDE.md")
	return cmd
}

// writeStarter needs the free sweep's files to be new or, if the flags name something, the loop's. It adds the others if it can.
func writeStarter(ctx context.Context, dir string, flags *armFlags) error {
	here, err := realPath(".")
	if err != nil {
		return err
	}
	named := flags.offers(here)
	hasFree, hasLoop := firstPresent(dir, "sweep.yaml", "corpus.yaml"), firstPresent(dir, loopFile, loopCorpusFile)
	inTheWay := hasFree
	if named != nil {
		inTheWay = hasLoop
	}
	if inTheWay != "" {
		return fault.Inputf("%s exists, so nothing was written; name another folder, as in `assay init benchmark`", inTheWay)
	}
	starter, err := corpus.Start(ctx, here)
	if err != nil {
		return err
	}
	there, err := realPath(dir)
	if err != nil {
		return fault.Inputf("cannot write to %s: %w", dir, err)
	}
	loop, texts := &firstLoop{}, map[string]string{}
	if hasLoop == "" {
		loop, err = draftLoop(ctx, starter, there, named)
	}
	if err == nil && hasFree == "" {
		texts, err = draftFree(starter, there)
	}
	if err != nil {
		return err
	}
	maps.Copy(texts, loop.files)
	if err := writeAll(dir, texts); err != nil {
		return err
	}
	if hasFree == "" {
		printFree(starter.Repos[0], dir)
		fmt.Println()
	}
	for _, line := range loop.leftOut {
		fmt.Println(term.Line(line))
	}
	switch {
	case hasLoop != "":
		fmt.Printf("%s exists, so no sweep for an agent was written.\n", term.Line(hasLoop))
	case len(loop.files) == 0:
		fmt.Println("To measure an agent on changes with tests, repeat this command with what it should get: " +
			"--server 'COMMAND', --skill FOLDER, --plugin FOLDER or --instructions FILE.")
	default:
		loop.printSteps(dir)
	}
	return nil
}

func firstPresent(dir string, names ...string) string {
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// draftFree returns the texts of the sweep that needs no model, and of its corpus.
func draftFree(starter *corpus.Starter, dir string) (map[string]string, error) {
	repo := starter.Repos[0]
	var repos strings.Builder
	err := starter.WriteManifest(&repos, dir, true)
	manifest := starterCorpus + repos.String()
	if repo.Changes == nil { // an empty list would leave the repo out for good
		manifest = strings.Replace(manifest, "    changes: []\n", "", 1)
	}
	sweep := fill(starterSweep, map[string]any{"Name": repo.Name, "Sample": repo.Changes == nil, "Head": starter.OnlyCreates})
	return map[string]string{"corpus.yaml": manifest, "sweep.yaml": sweep}, err
}

func printFree(repo *corpus.Repo, dir string) {
	sweepFile := filepath.Join(dir, "sweep.yaml")
	fmt.Printf("Wrote %s and %s: %s to the %s files of %s.\n", term.Line(sweepFile), term.Line(filepath.Join(dir, "corpus.yaml")),
		term.Count(len(repo.Changes), "change"), strings.Join(repo.Extensions, ", "), repo.Name)
	if repo.Changes == nil {
		fmt.Println("Its history has no suitable change yet, so the sweep uses the bundled sample, and says how to switch.")
	}
	fmt.Println("Next: assay run", quoted(sweepFile))
}

// writeAll writes all the texts or none.
func writeAll(dir string, texts map[string]string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fault.Inputf("cannot write to %s: %w", dir, err)
	}
	names := slices.Sorted(maps.Keys(texts))
	for i, name := range names {
		if err := writeOutput(filepath.Join(dir, name), 0o644, verbatim(texts[name])); err != nil {
			for _, written := range names[:i] {
				os.Remove(filepath.Join(dir, written))
			}
			return fault.Inputf("%w", err)
		}
	}
	return nil
}

// fill executes one of the embedded templates, which no input can make fail.
func fill(text string, values any) string {
	var filled strings.Builder
	t := template.Must(template.New("").Delims("<<", ">>").Funcs(template.FuncMap{"json": inYAML}).Parse(text))
	template.Must(t, t.Execute(&filled, values))
	return filled.String()
}

func quoted(file string) string {
	word, _ := syntax.Quote(file, syntax.LangBash) // only a NUL fails, which no path has
	return word
}

// realPath follows the links in as much of a path as exists.
func realPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		resolved, err = realPath(filepath.Dir(dir))
		resolved = filepath.Join(resolved, filepath.Base(dir))
	}
	return resolved, err
}

package all_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/suites"
)

// mayName lists the parts of the engine that may name a suite or a measured tool, by the start of their paths.
var mayName = []struct {
	reason string
	paths  []string
}{
	{"they read the output of a tool whose arm names its format", []string{
		"worker/arm/formats.go", "worker/arm/fuse", "worker/arm/codegraph.go", "worker/arm/astgrep",
	}},
	{"they read the two formats of sets, edges and findings, from tools, corpora and stored outcomes", []string{
		"internal/sets/", "worker/arm/sets.go", "results/sets.go", "results/score/findings.go", "results/adjudicate/",
	}},
	{"they read the result files of Fuse's harness, and count as it does", []string{"results/imported/", "results/authors.go"}},
	{"stored keys of paid proposals contain these names", []string{"orchestrator/tune/model.go"}},
	{"agent is a type of hook, and not the suite", []string{"orchestrator/treatment/hooks.go"}},
	{"search: is a key of tune:, and not the suite", []string{"orchestrator/sweep/tune.go"}},
	{"agent is the source of a step in ATIF, and not the suite", []string{"results/atif/atif.go"}},
}

var (
	tools     = regexp.MustCompile(`(?i)(^|[^a-z])(fuse|code[ _-]?graph|serena|coa|ast[ _-]?grep)([^a-z]|$)`)
	wordStart = regexp.MustCompile(`([a-z])([A-Z])`)
)

// namesIn returns the names of suites and tools in a file's code. A message may give a suite as an example, so
// a text counts only if it is a suite's name and no more. A tool's name counts anywhere but in a comment.
func namesIn(t *testing.T, path string) (found []string) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	testenv.Check(t, err)
	ast.Inspect(file, func(node ast.Node) bool {
		var text, suite string
		switch node := node.(type) {
		case *ast.Ident:
			text = wordStart.ReplaceAllString(node.Name, "$1 $2")
			if rest, ok := strings.CutPrefix(node.Name, "Suite"); ok {
				suite = strings.ToLower(rest)
			}
		case *ast.BasicLit:
			text, suite = node.Value, strings.Trim(node.Value, "\"`")
			if family, ok := strings.CutPrefix(suite, "assay/suites/"); ok && !strings.HasPrefix(family, "all") {
				found = append(found, text)
			}
		}
		if tools.MatchString(text) || slices.ContainsFunc(shipped, func(def *suites.Definition) bool { return def.Name == suite }) {
			found = append(found, text)
		}
		return true
	})
	return found
}

func TestTheEngineNamesNoSuiteAndNoTool(t *testing.T) {
	t.Chdir(testenv.Root())
	excused := map[string]bool{}
	for _, dir := range []string{"orchestrator", "results", "worker", "internal"} {
		testenv.Check(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || filepath.Base(path) == "deprecated.go" {
				return err
			}
			found := namesIn(t, path)
			for _, exception := range mayName {
				for _, start := range exception.paths {
					if len(found) > 0 && strings.HasPrefix(path, start) {
						excused[start], found = true, nil
					}
				}
			}
			if len(found) > 0 {
				t.Errorf("%s names %.60q; put that in the suite's definition or the arm's YAML", path, found)
			}
			return err
		}))
	}
	for _, exception := range mayName {
		for _, start := range exception.paths {
			if !excused[start] {
				t.Errorf("%s needs no exception (%s); remove it", start, exception.reason)
			}
		}
	}
}

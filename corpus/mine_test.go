package corpus_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"assay/corpus"
	"assay/internal/testenv"
)

func titlesOf(changes []corpus.Change) (titles []string) {
	for _, c := range changes {
		titles = append(titles, c.Title)
	}
	return titles
}

func TestMiningRules(t *testing.T) {
	r := testenv.NewRepo(t)
	var many []string
	for i := range 26 {
		many = append(many, fmt.Sprint(i, ".cs"))
	}
	edit(r, "Start", "A.cs", "B.cs")
	edit(r, "Tested", "A.cs", "tests/A.cs")
	edit(r, "One", "A.cs", "a.go", "b.go")
	edit(r, "Bump the parser", "A.cs", "B.cs")
	edit(r, "26", many...)
	edit(r, "25", many[:25]...)
	source, changes := readChanges(t, corpus.Locator{}, fmt.Sprintf("repos: [{name: r, url: %q}]", r.Dir))
	if got := titlesOf(changes); !slices.Equal(got, []string{"25", "Tested"}) {
		t.Errorf("by default: %q", got)
	}
	for rules, want := range map[corpus.Rules][]string{
		{Depth: 9, Limit: 1, MinFiles: 2, MaxFiles: 25}:                  {"25"},
		{Depth: 4, Limit: 9, MinFiles: 1, MaxFiles: 26}:                  {"25", "26", "One"},
		{Depth: 9, Limit: 9, MinFiles: 2, MaxFiles: 25, WithTests: true}: {"Tested"},
	} {
		if changes, err := source.Mine(t.Context(), rules); err != nil || !slices.Equal(titlesOf(changes), want) {
			t.Errorf("%+v: %q, %v", rules, titlesOf(changes), err)
		}
	}
	_, changes = readChanges(t, corpus.Locator{}, fmt.Sprintf("extensions: '*.GO'\nrepos: [{name: r, url: %q}]", r.Dir))
	if got := titlesOf(changes); !slices.Equal(got, []string{"One"}) {
		t.Errorf("with other extensions: %q", got)
	}
}

func TestAMergeTakesItsPullRequestsTitle(t *testing.T) {
	r := testenv.NewRepo(t)
	edit(r, "Start", "A.cs")
	merge := func(message string, subjects ...string) {
		r.Git("checkout", "--quiet", "-B", "topic")
		for _, subject := range subjects {
			edit(r, subject, "A.cs", "B.cs")
		}
		r.Git("checkout", "--quiet", "main")
		r.Git("merge", "--quiet", "--no-ff", "--message", message, "topic")
	}
	merge("Merge pull request #1 from a/b\n\nCache the parser", "wip", "more")
	merge("Merged PR 2: Trim names", "wip")
	merge("Merge branch 'topic'", "Round prices")
	merge("Merge branch 'topic'\n\n# Conflicts:\n#\tA.cs", "this", "that")
	merge("Merge pull request #5 from a/c\n\nBump xunit", "Move to the new API")
	_, changes := readChanges(t, corpus.Locator{}, fmt.Sprintf("repos: [{name: r, url: %q}]", r.Dir))
	if got := titlesOf(changes); !slices.Equal(got, []string{"Round prices", "Trim names", "Cache the parser"}) {
		t.Errorf("got %q", got)
	}
}

func TestMaintenanceAndBuckets(t *testing.T) {
	for title, want := range map[string]bool{
		"": true, `Revert "x"`: true, "chore(deps): bump x": true, "v1.2.3": true, "Fix typo": true, "Update dependencies": true,
		"Format dates in the user's culture": false, "Update the parser": false, "Versioned keys": false,
	} {
		if corpus.IsMaintenance(title) != want {
			t.Errorf("IsMaintenance(%q) is not %v", title, want)
		}
	}
	for title, want := range map[string]string{
		"Merge branch 'x'": "no-signal", "Move x from 1.0 to 2.0": "dependency-bump", "ci: cache": "config-ci", "Rename the test": "formatting",
		"Add an API test": "route-api", "Test isEmpty": "test-only", "Fix isEmpty": "identifier-rich", "Fix rounding": "nl-domain",
	} {
		if got := corpus.Bucket(title); got != want {
			t.Errorf("Bucket(%q) = %s, want %s", title, got, want)
		}
	}
}

func TestAWrittenManifestReadsBack(t *testing.T) {
	c, err := loadTexts(t, "repos: [{name: 'a: b', url: /a, private: true, extensions: go, changes: [{commit: 1234567, title: \"x\\n"+
		"y: #\"}]}]\nslices: {s: ['a: b']}")
	testenv.Check(t, err)
	var text strings.Builder
	testenv.Check(t, c.WriteManifest(&text, "", true))
	again, err := loadTexts(t, text.String())
	testenv.Check(t, err)
	if repos, _ := again.Pick("s"); len(repos) != 1 || !repos[0].Private || repos[0].Extensions[0] != ".go" ||
		repos[0].Changes[0].Head != "1234567" || !strings.Contains(text.String(), "# x y: #") {
		t.Errorf("wrote:\n%s", &text)
	}
}

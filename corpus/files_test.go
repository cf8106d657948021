package corpus_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"assay/corpus"
	"assay/internal/git"
	"assay/internal/testenv"
)

// loadTexts reads texts as corpus files, called 0.yaml, 1.yaml and so on.
func loadTexts(t *testing.T, texts ...string) (*corpus.Corpus, error) {
	dir := t.TempDir()
	var paths []string
	for i, text := range texts {
		name := fmt.Sprint(i, ".yaml")
		testenv.Write(t, dir, map[string]string{name: text})
		paths = append(paths, filepath.Join(dir, name))
	}
	return corpus.Load(paths...)
}

// readChanges returns the first repository of the texts, with its changes.
func readChanges(t *testing.T, l corpus.Locator, texts ...string) (*corpus.Source, []corpus.Change) {
	t.Helper()
	c, err := loadTexts(t, texts...)
	testenv.Check(t, err)
	source, err := l.Open(t.Context(), c.Repos[0])
	testenv.Check(t, err)
	changes, err := source.Changes(t.Context())
	testenv.Check(t, err)
	return source, changes
}

// edit commits new contents for some files.
func edit(r *testenv.Repo, message string, paths ...string) string {
	files := map[string]string{}
	for _, path := range paths {
		files[path] = path + message
	}
	return r.Commit(message, files)
}

func TestListedChangesComeFromGit(t *testing.T) {
	r := testenv.NewRepo(t)
	base := edit(r, "Start", "A.cs")
	const title, path = "-@ \"$(x)\" `y` {z} é", "-dir [1]/é \"q\".cs"
	head := edit(r, title, "A.cs", path, "README.md")
	absent := strings.Repeat("1", 40)
	_, changes := readChanges(t, corpus.Locator{},
		fmt.Sprintf("repos: [{name: r, url: %q, changes: [%.12s, %s, %s]}]", r.Dir, head, absent, base))
	c := changes[0]
	if c.ID != "r@"+head[:10] || c.Head != head || c.Base != base || c.Title != title || c.Absent != "" ||
		!slices.Equal(c.Files, []git.FileChange{{New: path}, {Old: "A.cs", New: "A.cs"}}) {
		t.Errorf("got %+v", c)
	}
	if !strings.Contains(changes[1].Absent, absent) || !strings.Contains(changes[2].Absent, "base") {
		t.Errorf("an absent commit and a first commit: %+v", changes[1:])
	}
}

func TestBadManifests(t *testing.T) {
	const repo = "repos:\n- name: a\n  url: a\n"
	for text, says := range map[string]string{
		"repos: []":                  ":1: a corpus needs repos:",
		"repos:\n- name: a":          `:2: repo "a" has no url`,
		"corpus: c\nsuites: []":      "this is a sweep, not a corpus",
		repo + "  comit: x":          `:4: unknown key "comit"; did you mean "commit"?`,
		repo + "- {name: a, url: b}": `:4: there are two repos called "a"`,
		repo + "slices: {s: [b]}":    `:4: slice "s" names no repo "b"`,
		`[{repo: a, head: b}]`:       "give corpus-v2.json beside it",
	} {
		_, err := loadTexts(t, text)
		testenv.Refused(t, err, says)
	}
	_, err := corpus.Load("builtin:library")
	testenv.Refused(t, err, `did you mean "builtin:libraries"?`)
}

func TestFuseFilesKeepTheirIdsTitlesAndFiles(t *testing.T) {
	r := testenv.NewRepo(t)
	base, head := edit(r, "Start", "A.cs"), edit(r, "From git", "A.cs", "B.cs")
	repos := fmt.Sprintf(`{"tokenizer": "x", "repos": [{"name": "r", "url": %q, "cs_files": 2}]}`, r.Dir)
	rows := fmt.Sprintf(`[{"repo": "r", "pr": 7, "base": %q, "head": %q, "title": "As listed", "changed_cs": ["B.cs"], "reading_set": null}]`,
		base, head)
	for _, texts := range [][]string{{repos, rows}, {rows, repos}} {
		_, changes := readChanges(t, corpus.Locator{}, texts...)
		if c := changes[0]; len(changes) != 1 || c.ID != "r#7" || c.Title != "As listed" ||
			!slices.Equal(c.Files, []git.FileChange{{New: "B.cs"}}) {
			t.Errorf("got %+v", changes)
		}
	}
}

func TestShippedLibrariesAreFusesCorpus(t *testing.T) {
	heads := func(paths ...string) map[string][]string {
		c, err := corpus.Load(paths...)
		testenv.Check(t, err)
		all := map[string][]string{}
		for _, r := range c.Repos {
			all[r.Name] = []string{r.URL, r.Commit}
			for _, change := range r.Changes {
				all[r.Name] = append(all[r.Name], change.Head)
			}
		}
		return all
	}
	repos, rows := testenv.Shared(t, "fuse-bench", "corpus-v2.json"), testenv.Shared(t, "fuse-bench", "prs-v2.json")
	if ours := heads("builtin:libraries"); !reflect.DeepEqual(ours, heads(repos, rows)) || !reflect.DeepEqual(ours, heads(rows, repos)) {
		t.Errorf("ours: %v\nFuse's: %v", ours, heads(repos, rows))
	}
}

func TestShippedManifestsHoldIdsAndNoTitles(t *testing.T) {
	c, err := corpus.Load("builtin:libraries", "builtin:eshop")
	testenv.Check(t, err)
	if names := c.Names(); len(names) != 25 || names[24] != "eShopOnWeb" {
		t.Fatalf("repos: %v", names)
	}
	id := regexp.MustCompile(`^[0-9a-f]{40}$`)
	for _, r := range c.Repos {
		if !id.MatchString(r.Commit) || !strings.HasPrefix(r.URL, "https://") ||
			slices.ContainsFunc(r.Changes, func(c corpus.Change) bool { return !id.MatchString(c.Head) || c.Title != "" }) {
			t.Errorf("%+v", r)
		}
	}
	for _, name := range []string{"libraries", "eshop"} {
		if text, err := os.ReadFile("manifests/" + name + ".yaml"); err != nil || bytes.Contains(text, []byte(" #")) {
			t.Errorf("%s has a comment beside an id, or: %v", name, err)
		}
	}
}

package corpus_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"assay/corpus"
	"assay/internal/testenv"
)

func TestAStarterFitsTheRepository(t *testing.T) {
	type files = map[string]string
	for want, commits := range map[string][]files{
		"[.zig] 1 false": {{"a.zig": "", "b.ZIG": "", "README.md": "", "a.json": "", "b.json": "", "c.json": "", "vendor/x.c": "",
			".ci/x.sh": ""}, {"a.zig": "1"}, {"new.zig": "2"}},
		"[.ts .py] 1 true": {{"a.ts": "", "Makefile": ""}, {"b.ts": "1", "c.py": "2"}},
		"[.md] 1 false":    {{"a.md": ""}, {"a.md": "1"}},
		"[.go] 0 false":    {{"a.go": ""}},
	} {
		r := testenv.NewRepo(t)
		for _, commit := range commits {
			r.Commit("Count the stock", commit)
		}
		s, err := corpus.Start(t.Context(), r.Dir)
		testenv.Check(t, err)
		if got := fmt.Sprint(s.Repos[0].Extensions, len(s.Repos[0].Changes), s.OnlyCreates); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAStarterNeedsAHistory(t *testing.T) {
	r, shallow := testenv.NewRepo(t), filepath.Join(t.TempDir(), "shallow")
	_, err := corpus.Start(t.Context(), r.Dir)
	testenv.Refused(t, err, "no commits")
	r.Commit("Start", nil)
	r.Commit("Go on", nil)
	r.Git("clone", "--quiet", "--depth=1", "file://"+r.Dir, shallow)
	_, err = corpus.Start(t.Context(), shallow)
	testenv.Refused(t, err, "--unshallow")
}

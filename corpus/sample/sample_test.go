package sample_test

import (
	"testing"

	"assay/corpus"
	"assay/internal/git"
	"assay/internal/testenv"
)

// The manifest pins ids, so this fails if a build is not the same on every machine.
func TestBuildsTheCommitsThatTheManifestPins(t *testing.T) {
	c, err := corpus.Load("builtin:sample")
	testenv.Check(t, err)
	locator := corpus.Locator{Mirrors: git.MirrorsIn(t.TempDir())}
	titles := map[string]bool{}
	for _, repo := range c.Repos {
		source, err := locator.Open(t.Context(), repo)
		testenv.Check(t, err)
		if source.Pinned != repo.Commit || source.Public {
			t.Errorf("%s: pinned %q, public %v; want %s, shipped", repo.Name, source.Pinned, source.Public, repo.Commit)
		}
		changes, err := source.Changes(t.Context())
		testenv.Check(t, err)
		for _, change := range changes {
			titles[change.Title] = true
			if change.Absent != "" || len(change.Files) < 2 {
				t.Errorf("%s has files %v: %s", change.ID, change.Files, change.Absent)
			}
		}
	}
	if len(titles) != 9 || !titles["Do not end a shortened slug with a hyphen"] {
		t.Errorf("want nine titles, a merged pull request's among them; got %v", titles)
	}
}

package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/git"
	"assay/internal/testenv"
	"assay/proto"
	"assay/worker/cache"
)

func TestCheckoutContainsOnlyTheCommitAndItsAncestors(t *testing.T) {
	source := testenv.NewRepo(t)
	source.Commit("First", map[string]string{"A.cs": "one"})
	base := source.Commit("Second", map[string]string{"A.cs": "two", "-é [x].cs": "odd"})
	head := source.Commit("The answer", map[string]string{"A.cs": "three", "New.cs": "new"})
	source.Git("tag", "--annotate", "--message=later", "v2")
	m := &Manager{Mirrors: git.MirrorsIn(t.TempDir()), Cache: &cache.Cache{Dir: t.TempDir(), MaxBytes: 1 << 30}}
	sorted := func(text string) []string { return slices.Sorted(strings.FieldsSeq(text)) }
	for _, commit := range []string{head, base, base} {
		dir := t.TempDir()
		testenv.Check(t, m.Checkout(t.Context(), &proto.Repo{Name: "r", Id: "r", Url: source.Dir}, commit, dir))
		in := func(args ...string) string { return source.Git(append([]string{"-C", dir}, args...)...) }
		got := sorted(in("cat-file", "--batch-all-objects", "--batch-check=%(objectname)"))
		if want := sorted(source.Git("rev-list", "--objects", "--no-object-names", commit)); !slices.Equal(got, want) {
			t.Errorf("objects %v, want %v", got, want)
		}
		if extra := in("status", "--porcelain") + in("remote") + in("tag"); extra != "" || in("rev-parse", "HEAD") != commit {
			t.Errorf("not a clean checkout of %s: %s", commit, extra)
		}
		in("commit", "--allow-empty", "--message=This must not reach the next checkout")
	}
}

func TestReapKeepsLiveScratch(t *testing.T) {
	m := &Manager{ScratchDir: t.TempDir()}
	live, err := m.Scratch(t.Context())
	testenv.Check(t, err)
	testenv.Write(t, m.ScratchDir, map[string]string{"dead/work/a": "", "dead.lock": "", "photos/a": ""})
	m.Reap()
	testenv.Check(t, os.Remove(filepath.Join(m.ScratchDir, "photos", "a"))) // which is not ours to reap
	testenv.Check(t, os.Remove(filepath.Join(m.ScratchDir, "photos")))
	if left, _ := filepath.Glob(filepath.Join(m.ScratchDir, "*", "work")); !slices.Equal(left, []string{live.Work()}) {
		t.Errorf("left %v", left)
	}
	live.Close()
	if left, _ := os.ReadDir(m.ScratchDir); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/git"
	"assay/internal/testenv"
)

func TestPatchedTakesWhatSWEBenchTakes(t *testing.T) {
	testenv.Tool(t, "patch")
	repo := testenv.NewRepo(t)
	base := repo.Commit("Base", map[string]string{"dir/a": "1\n2\n3\n4\n5\n\n", "b": "done\n"})
	const header, fixed = "--- a/dir/a\n+++ b/dir/a\n", "1\n2\nthree\n4\n5"
	const hunk = "@@ -2,3 +2,3 @@\n 2\n-3\n+three\n 4\n"
	const contextDiff = "*** a/dir/a\n--- b/dir/a\n***************\n*** 2,4 ****\n  2\n! 3\n  4\n--- 2,4 ----\n  2\n! three\n  4\n"
	const stub = "diff --git a/c.db b/c.db\nnew file mode 100644\nindex 0000000..1234567\nBinary files /dev/null and b/c.db differ\n"
	for name, c := range map[string]struct{ patch, want string }{
		"wrong context":            {header + "@@ -1,5 +1,5 @@\n one\n two\n-3\n+three\n four\n five\n", fixed},
		"a binary file's stub":     {stub + "diff --git a/dir/a b/dir/a\n" + header + hunk, fixed},
		"a trimmed end":            {header + "@@ -2,5 +2,5 @@\n 2\n-3\n+three\n 4\n 5", fixed},
		"a part that is applied":   {"--- a/b\n+++ b/b\n@@ -1 +1 @@\n-to do\n+done\n" + header + hunk, fixed},
		"a context diff":           {contextDiff, fixed},
		"a part that fails":        {header + hunk + "--- a/b\n+++ b/b\n@@ -1 +1 @@\n-other\n+thing\n", ""},
		"a line that is not there": {"diff --git a/b b/b\nindex 1234567..2345678 100644\n--- a/b\n+++ b/b\n@@ -1 +1 @@\n-other\n+thing\n", ""},
		"prose":                    {"I could not find the bug.", ""},
	} {
		tree, err := git.Repo(repo.Dir).Patched(t.Context(), base, c.patch)
		if errors.Is(err, git.ErrNotApplied) && c.want == "" {
			continue
		} else if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		files := strings.TrimSpace(strings.Replace(repo.Git("diff", "--name-only", base, tree), "c.db", "", 1))
		if got := repo.Git("show", tree+":dir/a"); got != c.want || files != "dir/a" {
			t.Errorf("%s: %q, in %q", name, got, files)
		}
	}
}

func TestAFullDiskIsNoRefusal(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer full.Close()
	source := testenv.NewRepo(t)
	source.Commit("One", map[string]string{"a": "1"})
	repo := git.Repo(source.Dir)
	if err := repo.Run(t.Context(), git.Cmd{Args: []string{"ls-files"}, Stdout: full}); err == nil || git.Refused(err) {
		t.Errorf("with no room: %v", err)
	}
	if _, err := git.Repo(filepath.Join(source.Dir, "gone")).Output(t.Context(), "status"); err == nil || git.Refused(err) {
		t.Errorf("with no folder: %v", err)
	}
	if _, err := repo.Output(t.Context(), "apply", "a"); !git.Refused(err) {
		t.Errorf("with no patch: %v", err)
	}
}

func TestParseIndexReadsWhatGitWrites(t *testing.T) {
	repo := testenv.NewRepo(t)
	want := []string{"a/" + strings.Repeat("long", 50), "a/z", "b\xe9\n", "intended"}
	repo.Commit("One", map[string]string{want[0]: "", want[1]: "", want[2]: ""})
	testenv.Write(t, repo.Dir, map[string]string{"intended": ""})
	repo.Git("add", "--intent-to-add", "intended")
	read := func(name string) *git.IndexFile {
		data, err := os.ReadFile(filepath.Join(repo.Dir, ".git", name))
		testenv.Check(t, err)
		if _, err := git.ParseIndex(data[:len(data)/3], 10); err == nil {
			t.Error("a third of an index is taken for whole")
		}
		index, err := git.ParseIndex(data, 10)
		testenv.Check(t, err)
		return index
	}
	for _, version := range []string{"3", "4"} {
		repo.Git("update-index", "--index-version", version)
		if got := read("index").Paths; !slices.Equal(got, want) {
			t.Errorf("version %s: %q", version, got)
		}
	}
	repo.Git("update-index", "--split-index")
	if got := read(read("index").Shared).Paths; !slices.Equal(got, want) {
		t.Errorf("split: %q", got)
	}
}

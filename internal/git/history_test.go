package git_test

import (
	"reflect"
	"strings"
	"testing"

	"assay/internal/git"
	"assay/internal/testenv"
)

func TestDiffsAreWhatEachDiffIs(t *testing.T) {
	repo, long := testenv.NewRepo(t), strings.Repeat("a line\n", 50)
	start := repo.Commit("Start", map[string]string{"A.cs": long, "M": "m"})
	repo.Git("mv", "A.cs", "B.cs")
	renamed := repo.Commit("Rename", map[string]string{"B.cs": long + "more\n", start: "a file that is named like a commit"})
	repo.Git("checkout", "-q", "-b", "side", start)
	repo.Git("rm", "-q", "M")
	repo.Commit("Remove", nil)
	repo.Git("merge", "-q", "--no-edit", renamed)
	merge := strings.TrimSpace(repo.Git("rev-parse", "HEAD"))

	r, pairs := git.Repo(repo.Dir), [][2]string{{start, renamed}, {renamed, renamed}, {renamed, merge}, {start, merge}, {merge, start}}
	got, err := r.Diffs(t.Context(), pairs)
	testenv.Check(t, err)
	for i, pair := range pairs {
		want, err := r.Diff(t.Context(), pair[0], pair[1])
		testenv.Check(t, err)
		if !reflect.DeepEqual(got[i], want) || len(want) != []int{2, 0, 1, 3, 3}[i] {
			t.Errorf("pair %d has %v, want %v", i, got[i], want)
		}
	}
	_, err = r.Diffs(t.Context(), [][2]string{{start, renamed}, {start, strings.Repeat("1", 40)}})
	if err == nil || !strings.Contains(err.Error(), "111111111111") {
		t.Errorf("a commit that is not there: %v", err)
	}
}

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/results"
	"assay/results/compare"
)

func TestVerdictsOnListsThatMissTheQuestion(t *testing.T) {
	t.Parallel()
	u, repo, files := testenv.NewUser(t), testenv.NewRepo(t), map[string]string{}
	for i := range 8 {
		files[fmt.Sprintf("src/%d.cs", i)] = "class C {}"
	}
	repo.Commit("Begin", files)
	var changes []string
	for i := range 8 {
		changes = append(changes, repo.Commit(fmt.Sprint("Mend part ", i), map[string]string{fmt.Sprintf("src/%d.cs", i): "class D {}"}))
	}
	u.Write(map[string]string{
		"corpus.yaml": fmt.Sprintf("repos: [{name: parts, url: %q, changes: [%s]}]", repo.Dir, strings.Join(changes, ", ")),
		"sweep.yaml": `corpus: corpus.yaml
arms:
  everything: {kind: command, run: [git, ls-files]}
  right: {kind: command, run: [sh, -c, 'echo "src/${0##* }.cs"', "{{query}}"]}
  prefixed: {kind: command, run: [sh, -c, 'echo "parts/src/${0##* }.cs"', "{{query}}"]}
suites: [{suite: localize, arms: [grep, everything, right, prefixed], candidates: 50}]`,
	})
	var card results.Scorecard
	u.Run(0, "run", "sweep.yaml", "--sandbox", "process", "--json").JSON(&card)
	for i, want := range []string{
		"The lead of everything does not count", "right is better than grep",
		"8 of 8 answers of prefixed named mostly paths that are no files",
	} {
		if got := card.Suites[0].Differences[i].Conclusion.Sentence; !strings.Contains(got, want) {
			t.Errorf("want %q: %s", want, got)
		}
	}
	var l compare.Leaderboard
	u.Run(0, "compare", "latest", "--leaderboard", "--json").JSON(&l)
	ranks := map[string]int{}
	for _, e := range l.Boards[0].Entries {
		ranks[e.Name] = e.Rank
	}
	if ranks["right"] != 1 || ranks["grep"] != 2 || !strings.Contains(strings.Join(l.Notes, " "), "The lead of everything does not count") {
		t.Errorf("ranks %v, with the notes %q", ranks, l.Notes)
	}
}

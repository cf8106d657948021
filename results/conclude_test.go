package results

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/score"
)

// inRepos puts each task, written as "rollouts rollouts", in a repository of its own.
func inRepos(tasks ...[]string) (all []string) {
	for i, task := range slices.Concat(tasks...) {
		all = append(all, fmt.Sprint("r", i, " ", task))
	}
	return all
}

func times(n int, task string) []string { return slices.Repeat([]string{task}, n) }

func TestConclusions(t *testing.T) {
	for _, c := range []struct {
		want     string
		tasks    []string
		verdict  string
		overturn bool
	}{
		{"new is better than base on ndcg_at_10: +60.0 points (+23.1 to +96.9, p = 0.031) over 10 tasks.",
			inRepos(times(6, "0 1"), times(4, "1 1")), Better, false},
		{"new is worse than base on ndcg_at_10: -60.0 points", inRepos(times(6, "1 0"), times(4, "1 1")), Worse, false},
		{"The 3 lost jobs could overturn this.", inRepos(times(6, "0 1"), times(4, "1 1"), times(3, "1 L")), Better, true},
		{"p < 0.001) over 24 tasks.", inRepos(times(20, "0 1"), times(4, "1 1"), times(1, "1 L")), Better, false},
		{"The 6 lost jobs could have decided it.", inRepos(times(1, "0 1"), times(5, "1 1"), times(6, "0 L")), NotDecided, true},
		{"about 71 more tasks, from 71 more repos, would", inRepos(times(3, "0 1"), times(1, "1 0"), times(6, "1 1")), NotDecided, false},
		{"no number of tasks would decide", inRepos(times(10, "1 1")), NotDecided, false},
		{"no task has an answer from both", inRepos(times(6, "1 S")), NotDecided, false},
		{"over 1 task. That shows no spread", inRepos(times(1, "0 1")), NotDecided, false},
		{"The 3 unanswered jobs could overturn this.", inRepos(times(6, "0 1"), times(4, "1 1"), times(3, "1 S")), Better, true},
		{"p = 0.031) over 6 tasks, in too few repos to speak for others. The interval includes 0", times(6, "r 0 1"), Better, false},
		{"p = 0.12) over 10 tasks. The interval excludes 0, but it is only approximate",
			inRepos(times(4, "0 1"), times(6, "1 1")), NotDecided, false},
		{"in too few repos to speak for others", times(12, "r 0 1"), Better, false},
	} {
		got := foldOf(ledger.RunDone, c.tasks...).Differences[0].Conclusion
		if got.Verdict != c.verdict || got.LostCouldOverturn != c.overturn || !strings.Contains(got.Sentence, c.want) {
			t.Errorf("got %+v, want %s, %v, %q", got, c.verdict, c.overturn, c.want)
		}
	}
}

func TestTheVerdictFollowsHolm(t *testing.T) {
	alone := foldOf(ledger.RunDone, inRepos(times(6, "0 1"), times(4, "1 1"))...).Differences[0]
	among := foldOf(ledger.RunDone, inRepos(times(6, "0 1 0"), times(4, "1 1 1"))...).Differences[0]
	if !strings.Contains(among.Conclusion.Sentence, "does not allow for the other comparisons") {
		t.Error(among.Conclusion.Sentence)
	}
	a, b := alone.Metrics["recall"], among.Metrics["recall"]
	if alone.Conclusion.Verdict != Better || among.Conclusion.Verdict != NotDecided || *a.Low != *b.Low || *b.PAdjusted != 2**a.P {
		t.Errorf("alone: %s\namong three: %s", alone.Conclusion.Sentence, among.Conclusion.Sentence)
	}
}

func TestOnlyWhatIsTestedIsDecided(t *testing.T) {
	s := foldOf(ledger.RunDone, times(12, "r 0 1")...)
	whole, group := s.Differences[0].Metrics["recall"], s.Breakdowns[0].Groups[0].Differences[0].Metrics["recall"]
	if !whole.Decided() || group.Decided() || *group.Low <= 0 {
		t.Errorf("the suite has %+v, and its only group %+v", whole, group)
	}
	// The arm takes twice the time on every task, give or take a little.
	for tasks, want := range map[int]bool{2: false, 8: true} {
		suite := &proto.Suite{Suite: "loop", Rollouts: 1, Arms: []*proto.Arm{{Name: "base"}, {Name: "new"}}}
		scorer, _ := score.For(suite)
		table := newTable(suite, scorer)
		for i := range tasks {
			row := &Row{Cells: make([]Cell, 2)}
			for arm := range row.Cells {
				row.Cells[arm].average(scorer, []score.Scores{{"solved_wall_ms": float64((arm+1)*(i+1)*1000 + i)}}, new(slab[float64]))
			}
			table.rows = append(table.rows, row)
		}
		metrics := table.fold().Differences[0].Metrics
		if saving := metrics["time_saving"]; *saving.High >= 0 || saving.Decided() != want || metrics["solved_wall_ms"].Decided() != want {
			t.Errorf("on %d tasks, time_saving has p = %v", tasks, *saving.P)
		}
	}
}

func TestBoundsRowsAndGroups(t *testing.T) {
	s := foldOf(ledger.RunDone, "a 1L 11", "a 00 LL", "b 10 SS", "b 00 10")
	if b := s.Differences[0].WithLost["recall"]; b != (Bounds{(0 + 0 - 0.5 + 0.5) / 4, (0.5 + 1 + 0.5 + 0.5) / 4}) {
		t.Errorf("bounds %+v", b)
	}
	cell := s.Rows[0].Cells[0]
	if mean, ok := cell.Mean("recall"); !ok || mean != 1 || cell.Jobs[1].Status != "lost" || cell.Jobs[1].Rollout != 2 ||
		cell.Means()["f1"] != 1 {
		t.Errorf("cell %+v", cell)
	}
	group := s.Breakdowns[0].Groups[1]
	if _, minor := group.Arms[0].Metrics["files"]; s.Breakdowns[0].By != "repo" || group.Value != "b" ||
		group.Arms[0].Metrics["recall"].Value != 0.25 || minor {
		t.Errorf("group %+v", group)
	}
}

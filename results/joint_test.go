package results

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"assay/proto"
	"assay/results/score"
)

// agents folds a suite of native and mine. A task is written as their rollouts, as for [foldOf], and the cost of one of each.
// Those that are written with a ~ vary.
func agents(suite *proto.Suite, reused int, tasks ...[]string) *Conclusion {
	suite.Arms = []*proto.Arm{{Name: "native", Agent: &proto.Agent{}}, {Name: "mine", Agent: &proto.Agent{}}}
	scorer, _ := score.For(suite)
	table := newTable(suite, scorer)
	for i, task := range slices.Concat(tasks...) {
		row, fields := &Row{Task: fmt.Sprint(i), Repo: fmt.Sprint(i), Cells: make([]Cell, 2)}, strings.Fields(task)
		for arm := range row.Cells {
			var usd float64
			var scores []score.Scores
			text, varies := strings.CutPrefix(fields[2+arm], "~")
			_, _ = fmt.Sscan(text, &usd)
			usd *= 1 + 0.2*score.Is(varies)*float64(i%2*2-1)
			for _, end := range fields[arm] {
				rollout := &Rollout{Status: "lost", Reused: reused > 0}
				if end != 'L' {
					rollout.Status = statusScored
					scores = append(scores, score.Scores{scorer.Deciding(): score.Is(end == '1'), score.CostUSD: usd})
				}
				row.Cells[arm].count(rollout)
			}
			row.Cells[arm].average(scorer, scores, new(slab[float64]))
		}
		table.rows = append(table.rows, row)
	}
	var s Suite
	s.Arms, s.Differences = table.compare(table.rows)
	table.conclude(&s)
	return s.Differences[0].Conclusion
}

func TestSuccessAndCost(t *testing.T) {
	loop := func(tasks ...[]string) *Conclusion {
		return agents(&proto.Suite{Suite: "loop", Rollouts: 1}, 0, tasks...)
	}
	for _, c := range []struct {
		got           *Conclusion
		success, cost string
		want          string
	}{
		{loop(times(100, "1 1 1 ~.82")), NoFewer, Less, "mine solves no fewer tasks than native (within 5 points), for 18% less (15 to 21)."},
		{loop(times(10, "0 1 1 ~2"), times(10, "1 1 1 ~2")), More, More, "solves more tasks than native (by 50.0 points), for 100% more ("},
		{loop(times(30, "1 0 1 ~1")), Fewer, Same, "fewer tasks than native (by 100.0 points), for about the same cost (7% less to 8% more)."},
		{loop(times(8, "1 0 0 0"), times(400, "1 1 0 0")), Fewer, Free, "(by 2.0 points, within the margin of 5), and neither costs anything."},
		{loop(times(2, "1 1 1 .5")), NotDecided, NotDecided,
			"(up to 98.8 points fewer, with a margin of 5), for 50% less on 2 tasks, which does not decide the cost."},
		{loop(times(1, "0 1 1 1")), NotDecided, NotDecided, "may solve more or fewer tasks than native (up to 100.0 points fewer"},
		// The interval is -1.8 to +5.2 points, but 20 tasks can miss a loss on one task in six.
		{loop(times(1, "110 111 1 .5"), times(19, "1 1 1 .5")), NotDecided, Less,
			"16.9 points fewer, with a margin of 5), for 50% less on every"},
		{loop(times(6, "1 1 1 ~1")), NotDecided, NotDecided, "and its cost is not decided (2"},
		{loop(times(6, "1 1 0 .25")), NotDecided, More, "for $0.250 a rollout, where native costs nothing."},
		{loop(times(6, "1 1 .25 0")), NotDecided, Less, "for nothing, where native costs $0.250 a rollout."},
		{loop(times(100, "1 1 1 1"), times(4, "1 L 1 1")), NoFewer, Same, "the same cost on every task. The 4 lost jobs could change that."},
		{agents(&proto.Suite{Suite: "loop", Rollouts: 1, Margin: 20}, 1, times(20, "1 1 1 1")), NoFewer, Same,
			"(within 20 points), for the same cost on every task. Both arms have rollouts from earlier runs"},
		{agents(&proto.Suite{Suite: "agent"}, 0, times(100, "1 1 1 2")), NoFewer, More, "scores no lower than native on ndcg_at_10 (within 5"},
	} {
		if c.got.Success.Verdict != c.success || c.got.Cost.Verdict != c.cost || !strings.Contains(c.got.Summary, c.want) {
			t.Errorf("got %s, %s, %q; want %s, %s, %q", c.got.Success.Verdict, c.got.Cost.Verdict, c.got.Summary, c.success, c.cost, c.want)
		}
	}
	if c := foldOf("done", times(6, "r 0 1")...).Differences[0].Conclusion; c.Success != nil || c.Text() != c.Sentence {
		t.Errorf("arms without a cost: %+v", c)
	}
}

func TestMoreTasksAllowsForBinomialNoise(t *testing.T) {
	for pairs, want := range map[int]int{1: 0, 5: 47 - 10} {
		c := agents(&proto.Suite{Suite: "loop", Rollouts: 3}, 0, times(pairs, "100 110 1 1"), times(pairs, "110 110 1 1"))
		if c.Verdict != NotDecided || c.MoreTasks != want || strings.Contains(c.Sentence, "would decide") != (want > 0) {
			t.Errorf("%d tasks: %+v", 2*pairs, c)
		}
	}
}

package results

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/score"
)

// foldOf folds tasks written as "repo rollouts rollouts", for the arms base, new and perhaps third.
// A rollout is 1 for a hit, 0 for a miss, L if lost, S if skipped and P if it has not ended.
func foldOf(state string, tasks ...string) Suite {
	suite := &proto.Suite{
		Suite: "localize", Arms: []*proto.Arm{{Name: "base"}, {Name: "new"}, {Name: "third"}}[:len(strings.Fields(tasks[0]))-1],
	}
	return foldSuite(suite, state, tasks...)
}

func foldSuite(suite *proto.Suite, state string, tasks ...string) Suite {
	scorer, _ := score.For(suite)
	outcomes := map[rune]*proto.Outcome{
		'1': {Class: proto.Class_CLASS_SCORED, Retrieval: &proto.Retrieval{Paths: []string{"a"}}},
		'0': {Class: proto.Class_CLASS_SCORED, Retrieval: &proto.Retrieval{}},
		'L': {Class: proto.Class_CLASS_LOST, Reason: proto.ReasonCrash},
		'S': {Class: proto.Class_CLASS_SKIPPED, Reason: proto.ReasonToolAbsent},
	}
	table := newTable(suite, scorer)
	for i, text := range tasks {
		fields := strings.Fields(text)
		task := &ledger.Task{Task: &proto.Task{Id: fmt.Sprint(i), Repo: &proto.Repo{Name: fields[0]}, Truth: &proto.Truth{Files: []string{"a"}}}}
		for arm, rollouts := range fields[1:] {
			for n, end := range rollouts {
				task.Jobs = append(task.Jobs, ledger.Job{Step: proto.StepRetrieve, Arm: suite.Arms[arm].Name, Rollout: n + 1, Outcome: outcomes[end]})
			}
		}
		table.add(ledger.Run{State: state}, task)
	}
	return table.fold()
}

func TestFoldAveragesWithinTasksAndPairsThoseBothAnswered(t *testing.T) {
	s := foldOf(ledger.RunActive, "r 111 110", "r 0LL 111", "r 100 SSP", "r LLL 000")
	for name, c := range map[string]struct {
		got  Value
		want float64
		n    int
	}{
		"base":       {s.Arms[0].Metrics["recall"], (1 + 0 + 1.0/3) / 3, 3},
		"new":        {s.Arms[1].Metrics["recall"], (2.0/3 + 1 + 0) / 3, 3},
		"difference": {s.Differences[0].Metrics["recall"], (-1.0/3 + 1) / 2, 2},
	} {
		if math.Abs(c.got.Value-c.want) > 1e-12 || c.got.N != c.n {
			t.Errorf("%s: %+v, want %v of %d", name, c.got, c.want, c.n)
		}
	}
	if s.Arms[0].Jobs != (Jobs{Planned: 12, Scored: 7, Lost: 5}) || s.Arms[1].Jobs != (Jobs{Planned: 12, Scored: 9, Skipped: 2, Pending: 1}) {
		t.Errorf("jobs %+v and %+v", s.Arms[0].Jobs, s.Arms[1].Jobs)
	}
	if b := s.Arms[0].WithLost["recall"]; math.Abs(b.Low-1.0/3) > 1e-12 || math.Abs(b.High-0.75) > 1e-12 {
		t.Errorf("bounds %+v", b)
	}
	if never := foldOf(ledger.RunDone, "r 1 S"); never.Arms[0].WithLost != nil || never.Arms[1].WithLost != nil {
		t.Errorf("bounds with no job lost, or none asked: %+v", never.Arms)
	}
	if s.Unit != "task" || !strings.Contains(s.Notes[0], "under 5 repos") {
		t.Errorf("unit %s, notes %q", s.Unit, s.Notes)
	}
	if jobs := foldOf("cancelled", "r 1 P").Arms[1].Jobs; jobs != (Jobs{Planned: 1, Skipped: 1}) {
		t.Errorf("a cancelled run's jobs: %+v", jobs)
	}
}

func TestEachToolIsComparedWithTheBaselineOfItsAgent(t *testing.T) {
	arm := func(name, kind, instructions string) *proto.Arm {
		return &proto.Arm{Name: name, Kind: kind, Agent: &proto.Agent{Model: "m", Instructions: instructions}}
	}
	suite := &proto.Suite{Suite: "localize", Arms: []*proto.Arm{
		arm("a", proto.KindClaude, ""), arm("b+", proto.KindCodex, "text"), arm("a+", proto.KindClaude, "text"), arm("b", proto.KindCodex, ""),
	}}
	s := foldSuite(suite, ledger.RunDone, append(slices.Repeat([]string{"r 1 1 1 0"}, 11), "r 1 1 1 L")...)
	var got []string
	for _, d := range s.Differences {
		v := d.Metrics["recall"]
		got = append(got, fmt.Sprintf("%s-%s %v of %d %s %.2f", d.Arm, d.Baseline, v.Value, v.N, d.Conclusion.Verdict, d.WithLost["recall"]))
	}
	want := "b+-b 1 of 11 better {0.92 1.00}, a+-a 0 of 12 not_decided {0.00 0.00}, b-a -1 of 11 worse {-1.00 -0.92}"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
	c := s.Differences[0].Conclusion
	if !strings.Contains(c.Sentence, "b+ is better than b ") || len(c.Setbacks) != 1 || c.Setbacks[0].Arm != "b" {
		t.Errorf("the conclusion: %+v", c)
	}
	if s.BaselineOf(1) != 3 || !s.IsBaseline(3) || s.IsBaseline(1) || s.Breakdowns[0].Groups[0].Differences[0].Baseline != "b" {
		t.Errorf("the baselines of %+v", s.Differences)
	}
}

func TestFoldSaysWhichArmHasTooFewRepos(t *testing.T) {
	s := foldOf(ledger.RunDone, "a 1 1", "b 0 1", "c 1 0", "d 1 S", "e 0 S")
	if s.Unit != "repo" || s.Arms[0].Metrics["recall"].ByTask ||
		!strings.HasSuffix(strings.Join(s.Notes, ""), "independent: new, new − base.") {
		t.Errorf("unit %s, notes %q", s.Unit, s.Notes)
	}
}

func TestFoldWithoutSpreadHasNoZeroWidthInterval(t *testing.T) {
	s := foldOf(ledger.RunDone, "a 1 1", "b 1 1", "c 1 1", "d 1 1", "e 1 1")
	for _, metrics := range []map[string]Value{s.Arms[0].Metrics, s.Differences[0].Metrics} {
		for name, v := range metrics {
			if (v.Low == nil && name == "recall") || (v.Low != nil && *v.Low >= *v.High) {
				t.Errorf("%s: %+v", name, v)
			}
		}
	}
}

package results

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/score"
)

// try is a rollout of an agent. Its end is "pass", "fail" or "lost".
type try struct {
	end     string
	usd     float64
	rollout *proto.Rollout
}

func drivenTable(suite *proto.Suite) *table {
	suite.Arms = []*proto.Arm{{Name: "base", Agent: &proto.Agent{Model: "m"}}, {Name: "new", Agent: &proto.Agent{Model: "m"}}}
	scorer, _ := score.For(suite)
	t := newTable(suite, scorer)
	t.evidence.costs = map[int64]ledger.Cost{}
	return t
}

func TestCostsAndTimesOfALoop(t *testing.T) {
	took := func(ms int64) *proto.Rollout { return &proto.Rollout{Model: "m", ElapsedMs: ms, UsdLimit: 2} }
	table := drivenTable(&proto.Suite{Suite: "loop"})
	for n, tries := range [][2]try{
		{{"pass", 1, took(100)}, {"pass", 1, took(50)}},
		{{"pass", 2, took(300)}, {"pass", 1, &proto.Rollout{Model: "m", ElapsedMs: 250, UsdLimit: 3, Resumes: 2}}},
		{{"fail", 3, took(900)}, {"pass", 1, took(7000)}},
		{{"pass", 6, took(10)}, {"lost", 5, nil}},
	} {
		task := &ledger.Task{Task: &proto.Task{Id: fmt.Sprint(n), Truth: &proto.Truth{}}}
		for arm, try := range tries {
			id, name, class := int64(10*n+arm+1), table.suite.Arms[arm].Name, proto.Class_CLASS_SCORED
			table.evidence.costs[id] = (ledger.Cost{USD: try.usd, Kept: try.usd})
			if try.end == "lost" {
				class = proto.Class_CLASS_LOST
			}
			task.Jobs = append(task.Jobs,
				ledger.Job{ID: id, Step: proto.StepEdit, Arm: name, Outcome: &proto.Outcome{Class: class, Rollout: try.rollout}},
				ledger.Job{Step: proto.StepGrade, Arm: name, Outcome: &proto.Outcome{Class: class, Grade: &proto.Grade{Passed: try.end == "pass"}}})
		}
		table.add(ledger.Run{}, task)
	}
	s := table.fold()
	base, arm, difference := s.Arms[0].Metrics, s.Arms[1].Metrics, s.Differences[0].Metrics
	for name, c := range map[string]struct {
		got  Value
		want float64
		n    int
	}{
		"cost":                    {base["cost_usd"], 3, 4},
		"cost without the lost":   {arm["cost_usd"], 1, 3},
		"cost of a pass":          {base["cost_per_solved_usd"], 12.0 / 3, 4},
		"its paired difference":   {difference["cost_per_solved_usd"], 3.0/3 - 6.0/2, 3},
		"time where both solved":  {difference["solved_wall_ms"], -50, 2},
		"saved where both solved": {difference["time_saving"], 1 - 300.0/400, 2},
	} {
		if math.Abs(c.got.Value-c.want) > 1e-9 || c.got.N != c.n {
			t.Errorf("%s: %+v, want %v of %d", name, c.got, c.want, c.n)
		}
	}
	if v := difference["time_saving"]; v.Low == nil || *v.Low >= v.Value || *v.High <= v.Value || *v.High >= 1 {
		t.Errorf("the saving's interval: %+v", v)
	}
	if got := *s.Arms[1].Driven; got != (Driven{Model: "m", Spent: 8, Resumed: 1}) || len(s.Arms[1].WithLost) != 1 {
		t.Errorf("got %+v, bounds %v", got, s.Arms[1].WithLost)
	}
	if notes := strings.Join(s.Notes, ""); !strings.Contains(notes, "different dollar limits (base $2, new $2, new $3)") {
		t.Errorf("notes: %s", notes)
	}
}

func TestOnlyTheAgentSuiteCountsTheModelsTokensAsTokens(t *testing.T) {
	for suite, want := range map[string]string{"agent": "1 9000 0 0.5", "localize": "1 40 9000 0.5"} {
		table := drivenTable(&proto.Suite{Suite: suite})
		table.evidence.costs[1] = ledger.Cost{USD: 0.5, Kept: 0.5}
		table.add(ledger.Run{}, &ledger.Task{Task: &proto.Task{Truth: &proto.Truth{Files: []string{"a"}}}, Jobs: []ledger.Job{{
			ID: 1, Step: proto.StepRetrieve, Arm: "base", Outcome: &proto.Outcome{
				Class: proto.Class_CLASS_SCORED, Retrieval: &proto.Retrieval{Paths: []string{"a"}, Tokens: 40}, Rollout: &proto.Rollout{Tokens: 9000},
			},
		}}})
		m := table.fold().Arms[0].Metrics
		if got := fmt.Sprint(m["recall"].Value, m["tokens"].Value, m["model_tokens"].Value, m["cost_usd"].Value); got != want {
			t.Errorf("%s: got %s, want %s", suite, got, want)
		}
	}
}

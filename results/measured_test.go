package results

import (
	"testing"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/score"
)

func TestTimesAreMediansOfRolloutsAndPrintedNumbersAreLearnt(t *testing.T) {
	suite := &proto.Suite{Suite: "performance", Arms: []*proto.Arm{{Name: "a", Operations: []*proto.Operation{{Name: "find"}}}}}
	scorer, _ := score.For(suite)
	table := newTable(suite, scorer)
	add := func(id string, numbers map[string]float64, scales ...float64) {
		task := &ledger.Task{Task: &proto.Task{Id: id, Repo: &proto.Repo{Name: id}}}
		for i, scale := range scales {
			timing := &proto.Timing{Name: "find", ElapsedMs: []float64{30 * scale, 10 * scale, 20 * scale}, Numbers: numbers}
			task.Jobs = append(task.Jobs, ledger.Job{Step: proto.StepMeasure, Arm: "a", Rollout: i + 1, Outcome: &proto.Outcome{
				Class: proto.Class_CLASS_SCORED, Measurement: &proto.Measurement{
					Timings: []*proto.Timing{timing}, Machine: &proto.Machine{Cores: 2, Load: &scale},
				},
			}})
		}
		table.add(ledger.Run{}, task)
	}
	add("first", nil, 1, 100, 2)
	add("second", map[string]float64{"hits": 7}, 2)
	s := table.fold()
	metrics := s.Arms[0].Metrics
	if metrics["find_p50_ms"].Value != 40 || metrics["find_p95_ms"].Value != 58 || metrics["find.hits"].Value != 7 ||
		metrics["find.hits"].N != 1 {
		t.Errorf("metrics %+v", metrics)
	}
	if _, has := metrics["find_peak_mb"]; has {
		t.Error("memory that is unknown has a value")
	}
	if len(s.Machines) != 1 || s.Machines[0].Jobs != 4 || *s.Machines[0].Load != 100 {
		t.Errorf("machines %+v", s.Machines)
	}
}

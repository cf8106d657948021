package forecast

import (
	"context"
	"fmt"
	"slices"

	"assay/internal/term"
	"assay/proto"
	"assay/results"
	"assay/results/score"
	"assay/results/stats"
)

// Detectable is the smallest true difference that a comparison would decide four times in five.
type Detectable struct {
	Suite    string `json:"suite"`
	Arm      string `json:"arm"`
	Baseline string `json:"baseline"`
	Metric   string `json:"metric"`
	// Difference is nil where no earlier run shows how the two arms differ from task to task.
	Difference *float64 `json:"difference"`
	Run        string   `json:"run,omitempty"`
}

// triedRuns bounds how many scorecards are computed in search of one that has a spread.
const triedRuns = 5

func (f *Forecast) addDetectable(ctx context.Context, h *history, s *proto.Suite) error {
	scorer, _ := score.For(s)
	m := scorer.Index(scorer.Deciding())
	for i := 1; i < len(s.Arms) && m >= 0; i++ {
		d := Detectable{Suite: s.Name, Arm: s.Arms[i].Name, Baseline: s.Arms[s.BaselineOf(i)].Name, Metric: scorer.Deciding()}
		spread, err := h.spread(ctx, s, &d)
		if err != nil {
			return err
		}
		tasks, repos := sample(s, d)
		size, known := spread.Detectable(tasks, repos, len(s.Arms)-1)
		if known {
			d.Difference = &size
		}
		amount := fmt.Sprintf("%.1f points", 100*size)
		if scorer.Metrics[m].Kind == score.Amount {
			amount = fmt.Sprintf("%.*f", results.Digits(results.Value{Value: size}), size)
		}
		switch what := fmt.Sprintf("Smallest detectable difference in %s, %s − %s", d.Suite, d.Arm, d.Baseline); {
		case tasks < 2:
			f.sayf("%s: none, with %s.", what, term.Count(tasks, "task"))
		case !known:
			f.sayf("%s: unknown, with no earlier run in which both answered and their difference varied.", what)
		case size > 1 && scorer.Metrics[m].Kind != score.Amount:
			f.sayf("%s: none, since %s are too few, going by %s.", what, term.Count(tasks, "task"), d.Run)
		default:
			f.sayf("%s: about %s of %s, going by %s of %s.", what, amount, d.Metric, term.Count(spread.N, "task"), d.Run)
		}
		f.Detectable = append(f.Detectable, d)
	}
	return nil
}

// sample counts the tasks that both arms will be asked, and their repositories.
func sample(s *proto.Suite, d Detectable) (tasks, repos int) {
	seen := map[string]bool{}
	for _, t := range s.Tasks {
		if t.Skip == nil && !slices.Contains(t.WithoutArms, d.Arm) && !slices.Contains(t.WithoutArms, d.Baseline) {
			tasks, seen[t.Repo.GetName()] = tasks+1, true
		}
	}
	return tasks, len(seen)
}

// spread finds, among the newest runs, the largest in which the two arms' difference varied, and names it in d.
func (h *history) spread(ctx context.Context, s *proto.Suite, d *Detectable) (best stats.Estimate, err error) {
	tried := 0
	for _, e := range h.runs {
		suites := e.alike(s, d.Arm, d.Baseline)
		if len(suites) == 0 {
			continue
		}
		tried++
		if tried > triedRuns {
			break
		}
		if e.card == nil {
			e.card, err = results.Load(ctx, h.ledger, e.Run)
			if err != nil {
				return best, err
			}
		}
		for _, i := range suites {
			if tasks := differences(e.card.Suites[i], d); len(tasks) > max(1, best.N) {
				if found := stats.AmountDifference(tasks); found.SE > 0 {
					best, d.Run = found, e.ID
				}
			}
		}
	}
	return best, nil
}

func differences(s results.Suite, d *Detectable) (tasks []stats.Task) {
	arm, baseline := s.ArmIndex(d.Arm), s.ArmIndex(d.Baseline)
	for _, r := range s.Rows {
		own, answered := r.Cells[arm].Mean(d.Metric)
		if base, both := r.Cells[baseline].Mean(d.Metric); answered && both {
			tasks = append(tasks, stats.Task{Repo: r.Repo, Value: own - base})
		}
	}
	return tasks
}

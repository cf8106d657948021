package forecast

import (
	"context"
	"slices"
	"strings"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results"
	"assay/suites"
)

// lookBack is how many of the newest runs are searched.
const lookBack = 200

// history is the earlier measurements, newest first.
type history struct {
	ledger *ledger.Ledger
	runs   []*earlier
}

// earlier is a run. Its efforts and card are read when first needed.
type earlier struct {
	ledger.Run
	plan    *proto.Plan
	efforts []ledger.Effort
	card    *results.Scorecard
}

// loadHistory leaves out the runs that called the model elsewhere than at the endpoints, if any are given.
func loadHistory(ctx context.Context, l *ledger.Ledger, endpoints []string) (*history, error) {
	runs, err := l.Runs(ctx, lookBack)
	if err != nil {
		return nil, err
	}
	h := &history{ledger: l}
	for _, run := range runs {
		if run.Rehearsal || strings.HasPrefix(run.Name, ledger.TryPrefix) {
			continue
		}
		plan, err := l.Plan(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		if len(endpoints) > 0 && plan.PaidArm() != nil {
			toolsets, err := l.Toolsets(ctx, run.ID)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(toolsets, func(t ledger.Toolset) bool {
				return t.Probe.GetEndpoint() != "" && !slices.Contains(endpoints, t.Probe.Endpoint)
			}) {
				continue
			}
		}
		h.runs = append(h.runs, &earlier{Run: run, plan: plan})
	}
	return h, nil
}

// alike lists the run's suites that ask the same question of arms with these names and the same models.
// An imported suite has no settings for its arms, so their names must do.
func (e *earlier) alike(s *proto.Suite, arms ...string) (found []int) {
	for i, old := range e.plan.Suites {
		differs := func(name string) bool {
			was, is := suites.ArmNamed(old, name), suites.ArmNamed(s, name)
			return (was == nil) != (is == nil) || (old.Imported == "" && was.GetAgent().GetModel() != is.GetAgent().GetModel())
		}
		if old.Suite == s.Suite && !slices.ContainsFunc(arms, differs) {
			found = append(found, i)
		}
	}
	return found
}

// effort returns what such jobs took in the newest run that has any, and that run's id.
func (h *history) effort(ctx context.Context, s *proto.Suite, step, arm string) (none ledger.Effort, run string, err error) {
	for _, e := range h.runs {
		alike := e.alike(s, arm)
		if len(alike) > 0 && e.efforts == nil {
			e.efforts, err = h.ledger.Efforts(ctx, e.ID)
			if err != nil {
				return none, "", err
			}
		}
		for _, effort := range e.efforts {
			if effort.Step == step && effort.Arm == arm && slices.Contains(alike, effort.Suite) {
				return effort, e.ID, nil
			}
		}
	}
	return none, "", nil
}

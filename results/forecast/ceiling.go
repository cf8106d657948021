package forecast

import (
	"cmp"
	"fmt"
	"math"

	"assay/internal/ledger"
	"assay/internal/term"
	"assay/proto"
	"assay/suites"
)

// Ceiling is the most that a plan's limits allow for the jobs that are left.
type Ceiling struct {
	// Seconds is for the arms' own answers, without checkouts, indexes, builds and grading.
	Seconds float64 `json:"seconds"`
	// USD is at most what is left of the budget. A request that is in flight when a limit is reached can exceed it.
	USD float64 `json:"usd"`
	// Rollouts are those that call the model, and Covered how many of them the budget pays for if each reaches its limit.
	Rollouts int `json:"rollouts"`
	Covered  int `json:"covered_rollouts"`
}

// limits sums the limits of jobs. The dollars of a job without one are infinite.
type limits struct {
	timed, paid, rollouts int
	seconds, longest      float64
	usd, dearest          float64
}

// add reports whether the jobs call the model.
func (l *limits) add(c ledger.Count, s *proto.Suite, budget *proto.Budget) (paid bool) {
	arm, n := suites.ArmNamed(s, c.Arm), float64(c.Jobs)
	if c.Step == proto.StepAssess {
		arm = s.Judge
	}
	if c.Step == proto.StepGrade || (arm.GetAgent() == nil && arm.GetRun() == nil) {
		return false
	}
	if c.Step != proto.StepAssess {
		runs := 0
		for _, operation := range arm.Operations {
			runs += 1 + int(operation.Runs) // with its warm-up
		}
		each := cmp.Or(float64(arm.TimeoutMs)/1000, proto.DefaultTimeout.Seconds()) * float64(max(1, runs))
		l.timed, l.seconds, l.longest = l.timed+c.Jobs, l.seconds+n*each, max(l.longest, each)
	}
	if arm.Agent == nil {
		return false
	}
	each := cmp.Or(arm.Agent.Usd, budget.GetPerRolloutUsd(), math.Inf(1))
	l.paid, l.usd, l.dearest = l.paid+c.Jobs, l.usd+n*each, max(l.dearest, each)
	if c.Step != proto.StepAssess {
		l.rollouts += c.Jobs
	}
	return true
}

// ceiling takes what is left of the budget.
func (l *limits) ceiling(slots int, left float64) Ceiling {
	// The last job starts before the others have filled all slots for longer than their sum allows.
	seconds := min(math.Ceil(float64(l.timed)/float64(slots))*l.longest, (l.seconds-l.longest)/float64(slots)+l.longest)
	c := Ceiling{Seconds: seconds, USD: min(l.usd, left), Rollouts: l.rollouts, Covered: l.rollouts}
	if l.usd > left+1e-9 {
		perRollout := l.dearest
		if l.paid > l.rollouts { // a judge grades some of them
			perRollout *= 2
		}
		c.Covered = min(l.rollouts, int(left/perRollout+1e-9))
	}
	return c
}

func (l *limits) sentence(c Ceiling) string {
	rollouts := term.Count(c.Rollouts, "rollout")
	switch {
	case math.IsInf(l.usd, 1):
		return fmt.Sprintf("Cost: at most the $%.2f that the budget has left. One of the %s could spend it all; set budget.per_rollout_usd.",
			c.USD, rollouts)
	case l.usd > c.USD+1e-9:
		return fmt.Sprintf("Cost: at most the $%.2f that the budget has left, which is sure to cover %d of the %s. "+
			"If each reached its limit, all would cost $%.2f.", c.USD, c.Covered, rollouts, l.usd)
	}
	return fmt.Sprintf("Cost: at most $%.2f, if each of the %s reaches its limit. The budget covers that.", c.USD, rollouts)
}

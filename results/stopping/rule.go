package stopping

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"assay/proto"
	"assay/results/stats"
)

// How a comparison stands at a look.
const (
	// Decided has crossed the look's bound, and Cheaper has shown as much success for less. Later looks change neither.
	Decided = "decided"
	Cheaper = "cheaper"
	// Futile is unlikely to be decided by the last look.
	Futile = "futile"
	// Unsure would be one of those, but its missing answers could overturn that.
	Unsure = "unsure"
	Open   = "open"
)

// leastPower is the chance of a verdict at the last look below which going on is futile.
const leastPower = 0.05

// Evidence is one comparison at one look.
type Evidence struct {
	// Difference is on the deciding metric. Its N is 0 if no task has an answer from both arms.
	Difference stats.Estimate
	// Missing says that answers are missing. Extremes are then the lowest and highest difference that they allow, if any bound them.
	Missing  bool
	Extremes []stats.Estimate
	// Unearned says that the lead does not count.
	Unearned bool
	// Saving is nil unless the suite also gives a verdict on success and cost together.
	Saving *Saving
}

// Saving is the claim that an arm solves no fewer tasks than its baseline, for less.
type Saving struct {
	// Shown says that it holds at the look's level.
	Shown bool
	// Margin is how far the difference may be below 0, and Cost the ratio of the arm's cost to the baseline's.
	Margin float64
	Cost   stats.Estimate
}

// Take returns a suite's next look as it is to be stored, given the evidence on each comparison and the gates that are still open.
func Take(s *proto.Stopping, comparisons []Evidence, openGates []string) *proto.Look {
	n, last := len(s.Taken()), s.Looks[len(s.Looks)-1]
	planned := s.Looks[n]
	look := &proto.Look{Units: planned.Units, Tasks: planned.Tasks, Alpha: planned.Alpha, OpenGates: openGates}
	b := bounds{look.Alpha, float64(look.Units) / float64(s.Units), normal.Quantile(1 - last.Alpha/2)}
	goesOn := len(openGates) > 0
	for i, e := range comparisons {
		standing := &proto.Standing{State: b.judge(e), Difference: e.Difference.Value}
		if p, tested := e.Difference.P(); tested && e.Difference.N > 0 {
			standing.P = &p
		}
		if earlier := CrossedAt(s, i); earlier >= 0 {
			standing = s.Looks[earlier].Standings[i]
		}
		look.Standings = append(look.Standings, standing)
		goesOn = goesOn || standing.State == Open || standing.State == Unsure
	}
	look.Final = !goesOn || planned == last
	return look
}

// CrossedAt returns the look, counted from 0, that gave a comparison its verdict, or -1.
func CrossedAt(s *proto.Stopping, comparison int) int {
	return slices.IndexFunc(s.Taken(), func(l *proto.Look) bool {
		return l.Standings[comparison].State == Decided || l.Standings[comparison].State == Cheaper
	})
}

// bounds are a look's level, the fraction of the units that it sees, and the z that the last look asks for.
type bounds struct{ alpha, fraction, lastZ float64 }

func (b bounds) judge(e Evidence) string {
	state := b.state(e.Difference, e)
	overturns := func(extreme stats.Estimate) bool {
		return b.state(extreme, e) != state || (state == Decided && extreme.Value*e.Difference.Value < 0)
	}
	switch {
	case state == Open || !e.Missing || b.fraction == 1:
		return state
	case state == Cheaper || len(e.Extremes) == 0 || slices.ContainsFunc(e.Extremes, overturns): // nothing bounds a missing cost
		return Unsure
	}
	return state
}

// state is how a comparison stands if its difference is d.
func (b bounds) state(d stats.Estimate, e Evidence) string {
	p, tested := d.P()
	switch {
	case !tested || d.N == 0 || (b.fraction < 1 && d.N < MinUnits):
		return Open
	case p < b.alpha && !e.Unearned:
		return Decided
	case e.Saving != nil && e.Saving.Shown:
		return Cheaper
	case b.fraction == 1 || max(b.power(d.Distance, d.DF), b.savingPower(d, e.Saving)) >= leastPower:
		return Open
	}
	return Futile
}

// power is the chance that a statistic which is now Student's t passes the last look's bound, if its trend goes on.
func (b bounds) power(t float64, df int) float64 {
	z := normal.Quantile(distuv.StudentsT{Sigma: 1, Nu: float64(df)}.CDF(t))
	return normal.Survival((b.lastZ - z/math.Sqrt(b.fraction)) / math.Sqrt(1-b.fraction))
}

// savingPower is the chance that both halves of the claim do. Arms that are alike in success are just those that it is for.
func (b bounds) savingPower(d stats.Estimate, s *Saving) float64 {
	if s == nil || s.Cost.N == 0 || s.Cost.Value >= 1 {
		return 0
	}
	chance := 1.0 // what has no spread may well be shown
	if d.SE > 0 {
		chance *= b.power((d.Value+s.Margin)/d.SE, d.DF)
	}
	if s.Cost.SE > 0 {
		chance *= b.power(s.Cost.Distance, s.Cost.DF)
	}
	return chance
}

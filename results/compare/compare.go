// Package compare compares one run with another, task by task, and ranks the arms of several.
package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"assay/internal/fault"
	"assay/internal/term"
	"assay/results"
	"assay/results/score"
)

// Comparison is how run B differs from run A.
type Comparison struct {
	Format    int    `json:"format"`
	A         string `json:"a"`
	B         string `json:"b"`
	Rehearsal bool   `json:"rehearsal,omitempty"`
	// Changes are what differs in how the runs were made.
	Changes []Change `json:"changes"`
	// SweepA and SweepB are the lines that only one of the sweeps has.
	SweepA []string `json:"sweep_only_in_a,omitempty"`
	SweepB []string `json:"sweep_only_in_b,omitempty"`
	Suites []Suite  `json:"suites"`
	Notes  []string `json:"notes"`

	a, b *results.Scorecard
}

// Change is a setting or version that differs.
type Change struct {
	What string `json:"what"`
	A    string `json:"a"`
	B    string `json:"b"`
}

// Suite is a suite that both runs have.
type Suite struct {
	Suite string `json:"suite"`
	Name  string `json:"name"`
	// Shared counts the tasks of both runs; the others are left out.
	Shared int `json:"shared_tasks"`
	OnlyA  int `json:"only_in_a"`
	OnlyB  int `json:"only_in_b"`
	// Metric is the one on which tasks flip.
	Metric string `json:"metric"`
	Arms   []Arm  `json:"arms"`

	scorer score.Scorer
}

// Arm is an arm that both runs have. Each metric is over the tasks that it answered in both.
type Arm struct {
	Arm        string                   `json:"arm"`
	A          map[string]results.Value `json:"a"`
	B          map[string]results.Value `json:"b"`
	Difference map[string]results.Value `json:"difference"`
	// Identical counts the tasks on which both runs have the very same outcomes, which differ by exactly 0.
	Identical int `json:"identical_tasks,omitempty"`
	// Flipped are the tasks whose deciding score changed, the largest fall first.
	Flipped []Flip `json:"flipped"`
}

// Flip is a task that an arm did better or worse.
type Flip struct {
	Task   string  `json:"task"`
	Title  string  `json:"title"`
	A      float64 `json:"a"`
	B      float64 `json:"b"`
	Better bool    `json:"better"`
	// JobsA and JobsB are its rollouts.
	JobsA []results.CellJob `json:"jobs_a"`
	JobsB []results.CellJob `json:"jobs_b"`
}

// Runs compares two scorecards. Suites and arms are matched by name, and tasks by id.
func Runs(a, b *results.Scorecard) (*Comparison, error) {
	if err := bothOrNeitherRehearsed(a, b); err != nil {
		return nil, err
	}
	c := &Comparison{Format: results.Format, A: a.Run, B: b.Run, Rehearsal: a.Rehearsal, Changes: []Change{}, Notes: []string{}}
	c.a, c.b = a, b
	c.note(a.Rehearsal, "%s", results.RehearsalNote)
	c.differ("corpus", a.CorpusHash, b.CorpusHash)
	c.differ("assay", a.Assay, b.Assay)
	c.differ("seed", a.Seed, b.Seed)
	c.SweepA, c.SweepB = linesOnlyIn(a.Sweep, b.Sweep), linesOnlyIn(b.Sweep, a.Sweep)
	for _, pair := range [][2]*results.Scorecard{{a, b}, {b, a}} {
		own, other := pair[0], pair[1]
		c.note(!own.Complete(), "Run %s is incomplete, and the jobs that it lacks are left out.", own.Run)
		for _, s := range own.Suites {
			counterpart := counterpartIn(other, &s)
			c.note(counterpart == nil, "Only run %s has the suite %s.", own.Run, s.Name)
			for _, arm := range s.Arms {
				c.note(counterpart != nil && counterpart.ArmIndex(arm.Arm) < 0, "Only run %s has the arm %s in %s.", own.Run, arm.Arm, s.Name)
			}
		}
	}
	for _, s := range b.Suites {
		if was := counterpartIn(a, &s); was != nil {
			c.addSuite(was, &s)
		}
	}
	if !slices.ContainsFunc(c.Suites, func(s Suite) bool { return s.Shared > 0 }) {
		return nil, fault.Inputf("runs %s and %s share no task in a suite and an arm of the same names, so there is nothing to compare",
			a.Run, b.Run)
	}
	return c, nil
}

func bothOrNeitherRehearsed(a, b *results.Scorecard) error {
	if a.Rehearsal == b.Rehearsal {
		return nil
	} else if b.Rehearsal {
		a, b = b, a
	}
	return fault.Inputf("run %s is a rehearsal and run %s a measurement, so they cannot be compared", a.Run, b.Run)
}

func linesOnlyIn(text, other string) (lines []string) {
	shared := map[string]bool{"": true}
	for line := range strings.Lines(other) {
		shared[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if !shared[line] && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return lines
}

func counterpartIn(card *results.Scorecard, s *results.Suite) *results.Suite {
	if counterpart := card.SuiteNamed(s.Name); counterpart != nil && counterpart.Suite == s.Suite {
		return counterpart
	}
	return nil
}

func (c *Comparison) note(applies bool, format string, args ...any) {
	if applies {
		c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
	}
}

func (c *Comparison) differ(what string, a, b any) {
	if a != b {
		c.Changes = append(c.Changes, Change{what, fmt.Sprint(a), fmt.Sprint(b)})
	}
}

func (c *Comparison) addSuite(a, b *results.Suite) {
	s := Suite{Suite: b.Suite, Name: b.Name, Metric: sharedMetric(b, a), scorer: b.Scorer}
	c.differ(b.Name+": tree", a.Tree, b.Tree)
	c.differ(b.Name+": rollouts", a.Rollouts, b.Rollouts)
	c.differ(b.Name+": new_api", a.NewAPI, b.NewAPI)
	for _, is := range b.Arms {
		i := a.ArmIndex(is.Arm)
		if i < 0 {
			continue
		}
		for _, change := range is.ChangesSince(a.Arms[i]) {
			c.differ(b.Name+": "+is.Arm+"'s "+change.Name, change.Was, change.Is)
		}
		across := results.Pair(a, b, is.Arm)
		s.Shared, s.OnlyA, s.OnlyB = len(across.Rows), len(a.Rows)-len(across.Rows), len(b.Rows)-len(across.Rows)
		s.Arms = append(s.Arms, Arm{Arm: is.Arm, A: across.A, B: across.B, Difference: across.Difference, Identical: across.Identical,
			Flipped: flips(across.Rows, b.Scorer, s.Metric)})
		c.note(across.Identical > 0, "In %s, %s has the very same outcomes in both runs on %s.",
			b.Name, is.Arm, term.Count(across.Identical, "task"))
		for run, setbacks := range []string{a.SetbackSentence(i), b.SetbackSentence(b.ArmIndex(is.Arm))} {
			c.note(setbacks != "", "In %s of run %c, %s", b.Name, "AB"[run], setbacks)
		}
		unpaired := s.Shared - across.Difference[s.Metric].N
		c.note(unpaired > 0, "In %s, %s has no answer in both runs to %s.", b.Name, is.Arm, term.Count(unpaired, "shared task"))
	}
	if len(s.Arms) > 0 {
		c.Suites = append(c.Suites, s)
	}
}

// sharedMetric is the first of the suites' deciding metrics that they have all measured, or else the first suite's.
func sharedMetric(suites ...*results.Suite) string {
	for _, s := range suites {
		lacks := func(other *results.Suite) bool {
			return !slices.ContainsFunc(other.Arms, func(a results.Arm) bool { return a.Metrics[s.Scorer.Deciding()].N > 0 })
		}
		if !slices.ContainsFunc(suites, lacks) {
			return s.Scorer.Deciding()
		}
	}
	return suites[0].Scorer.Deciding()
}

func flips(rows []*results.Row, scorer score.Scorer, metric string) []Flip {
	sign := 1.0
	if scorer.Metric(metric).Better == score.Lower {
		sign = -1
	}
	flipped := []Flip{}
	for _, r := range rows {
		a, _ := r.Cells[0].Mean(metric)
		if b, both := r.Cells[1].Mean(metric); both && math.Abs(b-a) > 1e-9 {
			flipped = append(flipped, Flip{r.Task, r.Title, a, b, sign*(b-a) > 0, r.Cells[0].Jobs, r.Cells[1].Jobs})
		}
	}
	slices.SortStableFunc(flipped, func(x, y Flip) int { return cmp.Compare(sign*(x.B-x.A), sign*(y.B-y.A)) })
	return flipped
}

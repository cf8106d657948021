package results

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/proto"
	"assay/results/score"
	"assay/results/stopping"
	"assay/suites"
)

// Stopping is the looks of a suite that may stop early.
type Stopping struct {
	// Unit is "repo" or "task", and Units how many of them the suite has.
	Unit  string `json:"unit"`
	Units int    `json:"units"`
	// Looks is empty if the units are too few.
	Looks []Look `json:"looks"`
	// Stopped says that it ended before its last look, which left SavedRollouts unrun.
	Stopped       bool `json:"stopped"`
	SavedRollouts int  `json:"saved_rollouts"`
	// SavedUSD is what they would have cost, at each arm's mean.
	SavedUSD float64 `json:"saved_usd,omitempty"`
}

// Look is one test of the comparisons, on the suite's first units.
type Look struct {
	Units int `json:"units"`
	// Alpha is the p-value below which it decides a comparison.
	Alpha float64 `json:"alpha"`
	// Comparisons are as they stood then. A look that was not taken has none.
	Comparisons []Standing `json:"comparisons,omitempty"`
	OpenGates   []string   `json:"open_gates,omitempty"`
}

// Standing is how a comparison stood on the deciding metric.
type Standing struct {
	Arm      string `json:"arm"`
	Baseline string `json:"baseline"`
	// State is "decided", "cheaper", "futile", "unsure" or "open". After the first two, later looks repeat the standing.
	State      string   `json:"state"`
	Difference float64  `json:"difference"`
	P          *float64 `json:"p,omitempty"`
}

// Confidence writes the level of an interval whose alpha is given, or is 0 for the usual one.
func Confidence(alpha float64) string {
	if alpha == 0 {
		return "95%"
	}
	return fmt.Sprintf("%.*f%%", 1-int(math.Floor(math.Log10(100*alpha))), 100*(1-alpha))
}

// presentLook is the look at which a suite ended, or else the one that it is working towards.
func presentLook(s *proto.Stopping) int {
	if s.Ended() {
		return len(s.Taken()) - 1
	}
	return len(s.Taken())
}

// levelOf returns the alpha of a suite's present look, or 0 if it has no looks.
func levelOf(s *proto.Stopping) float64 {
	if len(s.GetLooks()) == 0 {
		return 0
	}
	return s.Looks[presentLook(s)].Alpha
}

// concludeByLooks gives each comparison the verdict of the look at which it crossed, and none between looks.
func (t *table) concludeByLooks(s *Suite) {
	stored := t.suite.Stopping
	if len(stored.GetLooks()) == 0 {
		return
	}
	for i := range s.Differences {
		d, at := &s.Differences[i], stopping.CrossedAt(stored, i)
		if at >= 0 && at < presentLook(stored) {
			*d = t.atLook(at).Differences[i]
		} else if at = presentLook(stored); !stored.Ended() {
			withhold(d, at)
			continue
		}
		look, c := stored.Looks[at], d.Conclusion
		state := look.Standings[i].State
		c.Look = at + 1
		c.say(fmt.Sprintf("That is at look %d of %d, which takes p < %.2g and gives %s intervals.",
			c.Look, len(stored.Looks), look.Alpha, Confidence(look.Alpha)))
		if (state == stopping.Decided) != (c.Verdict != NotDecided) || (state == stopping.Cheaper && !c.cheaper()) {
			c.say(fmt.Sprintf("The look itself found it %s: answers or scores have changed since.", state))
		}
	}
}

// withhold takes the tests out of a difference, since testing between looks would be a further look.
func withhold(d *Difference, next int) {
	for name, v := range d.Metrics {
		v.P, v.PAdjusted = nil, nil
		d.Metrics[name] = v
	}
	d.Conclusion = &Conclusion{Metric: d.Conclusion.Metric, Verdict: NotDecided,
		Sentence: fmt.Sprintf("%s against %s has no verdict before look %d.", d.Arm, d.Baseline, next+1)}
}

// describeLooks adds the looks, why the suite stopped, and what that saved.
func (t *table) describeLooks(s *Suite) {
	stored := t.suite.Stopping
	if stored == nil {
		return
	}
	all := &Stopping{Unit: stored.Unit, Units: int(stored.Units), Looks: []Look{}}
	s.Stopping = all
	if len(stored.Looks) == 0 {
		s.notef("stop_early: %s.", stopping.TooSmall(stored))
		return
	}
	for _, l := range stored.Looks {
		look := Look{Units: int(l.Units), Alpha: l.Alpha, OpenGates: l.OpenGates}
		for i, c := range l.Standings {
			look.Comparisons = append(look.Comparisons, Standing{s.Differences[i].Arm, s.Differences[i].Baseline, c.State, c.Difference, c.P})
		}
		all.Looks = append(all.Looks, look)
	}
	s.Sections = append(s.Sections, all.section())
	at := presentLook(stored)
	all.Stopped = stored.Ended() && at < len(all.Looks)-1
	if all.Stopped {
		s.noteStop(at)
	}
	s.notef("To allow for the looks, its means and gates have %s intervals, and * marks a paired difference (Δ) with p < %.2g.",
		Confidence(s.Alpha), s.Alpha)
	early := false
	for _, d := range s.Differences {
		if look := d.Conclusion.Look; look > 0 && look <= at {
			s.notef("The differences of %s from %s are those of look %d, where it had its verdict, with %s intervals.",
				d.Arm, d.Baseline, look, Confidence(all.Looks[look-1].Alpha))
		}
		early = early || (d.Conclusion.Look > 0 && d.Conclusion.Look < len(all.Looks) && crossed(all.Looks[d.Conclusion.Look-1], d.Arm))
	}
	if early {
		s.notef("An estimate that wins a verdict early runs high: the true difference is likely smaller, so go by its interval.")
	}
}

func crossed(l Look, arm string) bool {
	return slices.ContainsFunc(l.Comparisons, func(c Standing) bool { return c.Arm == arm && c.State != stopping.Futile })
}

var standingWords = map[string]string{
	stopping.Decided: "is decided",
	stopping.Cheaper: "is no worse, for less",
	stopping.Futile:  "is unlikely to be decided by the rest, which does not mean that they are equal",
}

// noteStop says why the suite stopped at a look, and counts what that saved.
func (s *Suite) noteStop(at int) {
	all, asked := s.Stopping, 0
	for _, a := range s.Arms {
		asked += a.Jobs.Scored + a.Jobs.Pending + a.Missing()
		for _, r := range a.Reasons {
			if r.Reason == proto.ReasonStoppedEarly {
				all.SavedRollouts += r.Jobs
				all.SavedUSD += float64(r.Jobs) * a.Metrics[score.CostUSD].Value
			}
		}
	}
	var why []string
	for _, c := range all.Looks[at].Comparisons {
		why = append(why, fmt.Sprintf("%s against %s %s", c.Arm, c.Baseline, standingWords[c.State]))
	}
	saved := fmt.Sprintf("%d of %s", all.SavedRollouts, term.Count(asked+all.SavedRollouts, "rollout"))
	if all.SavedUSD >= 0.01 {
		saved += fmt.Sprintf(", about $%.2f", all.SavedUSD)
	}
	s.notef("Stopped early, after %d of %s: %s. That saved %s.",
		all.Looks[at].Units, term.Count(all.Units, all.Unit), strings.Join(why, "; "), saved)
}

func (s *Stopping) section() suites.Section {
	t := suites.Section{Title: "Looks", Rows: term.Table{{"look", s.Unit + "s", "bound", "comparison", "p", "standing"}}}
	for n, l := range s.Looks {
		bound := fmt.Sprintf("p < %.2g", l.Alpha)
		if len(l.Comparisons) == 0 {
			t.Rows.Add(n+1, l.Units, bound, "–", "–", "not taken")
		}
		for _, c := range l.Comparisons {
			p := "–"
			if c.P != nil {
				p = fmt.Sprintf("%.2g", *c.P)
			}
			t.Rows.Add(n+1, l.Units, bound, c.Arm+" − "+c.Baseline, p, strings.Replace(c.State, stopping.Unsure, "answers missing", 1))
		}
		for _, name := range l.OpenGates {
			t.Rows.Add(n+1, l.Units, bound, "gate: "+name, "–", stopping.Open)
		}
	}
	return t
}

package results

import (
	"fmt"
	"strings"

	"assay/results/score"
)

// Contribution is what one parameter adds to an arm: the full arm less its ablation, over the tasks that both answered.
type Contribution struct {
	Arm       string           `json:"arm"`
	Parameter string           `json:"parameter"`
	Ablated   string           `json:"ablated"`
	Metrics   map[string]Value `json:"metrics"`
	// WithLost bounds the effect of both arms' missing answers, if there are any.
	WithLost map[string]Bounds `json:"with_lost,omitempty"`
}

// describeAblations adds the contributions, and a note on each. Their p-values are a family of their own.
func (t *table) describeAblations(s *Suite) {
	var differences []Difference
	var missing []string
	for _, a := range t.suite.Ablations() {
		full, ablated := s.Arms[a.Full], s.Arms[a.Ablated]
		c := Contribution{Arm: full.Arm, Parameter: a.Param, Ablated: ablated.Arm, Metrics: t.difference(t.rows, a.Full, a.Ablated)}
		count := ""
		if full.bounded() || ablated.bounded() {
			c.WithLost, count = t.withLost(t.rows, a.Full, a.Ablated), countMissing(full, ablated)
		}
		missing = append(missing, count)
		s.Contributions, differences = append(s.Contributions, c), append(differences, Difference{Metrics: c.Metrics})
	}
	t.adjust(differences)
	if m := t.scorer.Index(t.scorer.Deciding()); m >= 0 {
		for i, c := range s.Contributions {
			s.Notes = append(s.Notes, c.sentence(t.scorer.Metrics[m], missing[i]))
		}
	}
}

// sentence takes the count of missing answers in words, which is empty if there are none.
func (c Contribution) sentence(m score.Metric, missing string) string {
	evidence := "unknown, since no task has an answer both with and without it"
	if v := c.Metrics[m.Name]; v.N > 0 {
		evidence = evidenceFor(m, v)
	}
	text := fmt.Sprintf("Contribution of %s to the %s of %s: %s.", c.Parameter, m.Name, c.Arm, evidence)
	text = strings.TrimSpace(text + " " + c.Metrics[m.Name].Disagreement())
	if b, ok := c.WithLost[m.Name]; ok {
		text += fmt.Sprintf(" Whatever the %s had scored, it is from %+.1f to %+.1f.", missing, 100*b.Low, 100*b.High)
	} else if missing != "" {
		text += fmt.Sprintf(" Nothing bounds the effect of the %s.", missing)
	}
	return text
}

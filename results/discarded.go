package results

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay/internal/ledger"
	"assay/internal/term"
	"assay/proto"
)

// Discarded is a scored outcome that a user threw out, to have its job done again.
type Discarded struct {
	// Job has the outcome that took its place.
	Job  int64  `json:"job"`
	Task string `json:"task"`
	Step string `json:"step"`
	Arm  string `json:"arm,omitempty"`
	// Was says how the outcome stood: "passed" or "failed" for a grading, its reason if it had one, and else "scored".
	Was string    `json:"was"`
	Why string    `json:"why,omitempty"`
	At  time.Time `json:"at"`
}

func (c *Scorecard) addDiscards(ctx context.Context, l *ledger.Ledger) error {
	discards, err := l.Discards(ctx, c.Run)
	if err != nil {
		return err
	}
	for _, d := range discards {
		o, err := proto.Decode[proto.Outcome](d.Was)
		if err != nil {
			return fmt.Errorf("read what was thrown out of job %d: %w", d.Job, err)
		}
		was := cmp.Or(o.Blocks.GetReason(), o.Reason, statusScored)
		if o.Grade != nil {
			was = map[bool]string{true: "passed", false: "failed"}[o.Grade.Passed]
		}
		s := &c.Suites[d.Suite]
		s.Discarded = append(s.Discarded, Discarded{d.Job, d.Task, d.Step, d.Arm, was, d.Why, d.At.UTC()})
	}
	for i := range c.Suites {
		c.Suites[i].noteDiscards()
	}
	return nil
}

// noteDiscards adds a note for each reason that a user gave.
func (s *Suite) noteDiscards() {
	var whys []string
	jobs := map[string][]string{}
	for _, d := range s.Discarded {
		if !slices.Contains(whys, d.Why) {
			whys = append(whys, d.Why)
		}
		jobs[d.Why] = append(jobs[d.Why], fmt.Sprintf("%d (%s, %s)", d.Job, strings.TrimSpace(d.Arm+" "+d.Step), d.Was))
	}
	for _, why := range whys {
		listed := jobs[why]
		if len(listed) > 10 {
			listed = append(listed[:10:10], "…")
		}
		s.notef("With `assay retry`, %s thrown out and redone (%s): job %s.",
			term.Count(len(jobs[why]), "scored outcome")+map[bool]string{true: " was", false: " were"}[len(jobs[why]) == 1],
			cmp.Or(why, "no reason given"), strings.Join(listed, ", "))
	}
}

package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/proto"
	"assay/results"
	"assay/results/gate"
	"assay/results/score"
	"assay/suites"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitRun struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Skipped    int             `xml:"skipped,attr"`
	Timestamp  string          `xml:"timestamp,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Class   string       `xml:"classname,attr"`
	Name    string       `xml:"name,attr"`
	Failure *junitReason `xml:"failure"`
	Error   *junitReason `xml:"error"`
	Skipped *junitReason `xml:"skipped"`
	Out     string       `xml:"system-out,omitempty"`
}

type junitReason struct {
	Message string `xml:"message,attr"`
}

func because(text string) *junitReason { return &junitReason{term.Brief(text, 1000)} }

// JUnit writes a scorecard as test results: a case for the run, for each gate, and for each task of each arm.
func JUnit(w io.Writer, card *results.Scorecard) error {
	run := &junitRun{junitCounts: junitCounts{Name: term.Line(Title(card))}}
	open := func(name string) *junitSuite {
		s := &junitSuite{junitCounts: junitCounts{Name: term.Line(name) + rehearsalMark(card.Rehearsal)},
			Timestamp:  card.CreatedAt.Format("2006-01-02T15:04:05"),
			Properties: []junitProperty{{"rehearsal", fmt.Sprint(card.Rehearsal)}}}
		run.Suites = append(run.Suites, s)
		return s
	}
	open("run").addRun(card)
	if len(card.Gates) > 0 {
		open("gates").addGates(card.Gates)
	}
	for _, s := range card.Suites {
		if layout(s) != suites.ByArm {
			open(s.Name).addFindings(s)
			continue
		}
		for i, a := range s.Arms {
			cases := open(s.Name + "." + a.Arm)
			for _, row := range s.Rows {
				cases.add(taskCase(s, row, &row.Cells[i]))
			}
		}
	}
	for _, s := range run.Suites {
		run.Tests, run.Failures, run.Errors = run.Tests+s.Tests, run.Failures+s.Failures, run.Errors+s.Errors
	}
	text, err := xml.MarshalIndent(run, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

func (s *junitSuite) add(c junitCase) {
	c.Class, c.Name, c.Out = s.Name, term.Line(c.Name), term.Block(c.Out)
	s.Tests++
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
	s.Cases = append(s.Cases, c)
}

// addRun keeps an incomplete run from showing as all green.
func (s *junitSuite) addRun(card *results.Scorecard) {
	for _, fact := range Facts(card) {
		s.Properties = append(s.Properties, junitProperty{term.Line(fact.Name), term.Line(fact.Value)})
	}
	s.Properties = append(s.Properties, junitProperty{"sweep", term.Block(card.Sweep)})
	var text strings.Builder
	Text(&text, card, false)
	c := junitCase{Name: "the run is complete", Out: text.String()}
	if !card.Complete() {
		cause := "The run is incomplete."
		for _, warning := range Warnings(card) {
			cause += " " + warning.Text
		}
		c.Error = because(cause)
	}
	s.add(c)
}

func (s *junitSuite) addGates(gates []gate.Result) {
	for _, g := range gates {
		c := junitCase{Name: fmt.Sprintf("%s (%s.%s)", g.Name, g.Suite, g.Arm), Out: GateTitle(g) + "\n" + g.Sentence}
		if g.Verdict == gate.Fail {
			c.Failure = because(g.Sentence)
		} else if g.Verdict != gate.Pass {
			c.Error = because(string(g.Verdict) + ": " + g.Sentence)
		}
		s.add(c)
	}
}

// addFindings adds the changes that were verified, or the repositories whose health was checked.
func (s *junitSuite) addFindings(suite results.Suite) {
	if suite.Verified != nil {
		for _, t := range suite.Verified.Tasks {
			c := junitCase{Name: t.Task, Out: t.Title}
			if t.Status == results.StatusRejected {
				c.Failure = because(t.Reason + ": " + t.Detail)
			} else if !t.Holds {
				c.unanswered(t.Job, t.Status, t.Reason)
			}
			s.add(c)
		}
	}
	for _, h := range suite.Health {
		c := junitCase{Name: h.Repo}
		if cells := healthCells(h); !h.Scored() {
			c.unanswered(h.Job, h.Status, h.Reason)
		} else {
			c.Out = fmt.Sprintf("restore: %s; build: %s; tests: %s", cells...)
			if !h.Built || h.TestsFailed > 0 {
				c.Failure = because(c.Out)
			}
		}
		s.add(c)
	}
}

func (c *junitCase) unanswered(job int64, status, reason string) {
	why := because(jobLine(job, status, reason))
	if status == proto.Class_CLASS_LOST.Word() {
		c.Error = why
	} else {
		c.Skipped = why
	}
}

func jobLine(job int64, status, reason string) string {
	return fmt.Sprintf("job %d: %s", job, withReason(status, reason))
}

// taskCase fails where a rollout scored the worst that it could on the deciding metric: an edit that
// does not pass, or an answer without a right file.
func taskCase(s results.Suite, row *results.Row, cell *results.Cell) junitCase {
	c := junitCase{Name: row.Task}
	lines := []string{term.Brief(row.Title, 300)}
	deciding := s.Scorer.Metric(s.Scorer.Deciding())
	for _, m := range s.Scorer.Metrics {
		if !slices.Contains(s.Scorer.Headline, m.Name) {
			continue
		}
		if mean, ok := cell.Mean(m.Name); ok {
			lines = append(lines, m.Name+" "+Number(m, mean, false))
		}
	}
	worst, judged := map[score.Direction]float64{score.Higher: 0, score.Lower: 1}[deciding.Better]
	for _, job := range cell.Jobs {
		line := jobLine(job.Job, job.Status, job.Reason)
		lines = append(lines, line)
		switch {
		case job.Status != proto.Class_CLASS_SCORED.Word():
			c.unanswered(job.Job, job.Status, job.Reason)
		case judged && deciding.Kind != score.Amount && job.Value != nil && *job.Value == worst:
			c.Failure = because(fmt.Sprintf("%s is %g in %s", deciding.Name, worst, line))
		}
	}
	if c.Failure != nil {
		c.Error = nil
	}
	if c.Error != nil || cell.Counts().Scored > 0 {
		c.Skipped = nil
	}
	c.Out = strings.Join(lines, "\n")
	return c
}

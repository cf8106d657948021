package audit

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/internal/ledger"
	"assay/internal/term"
	"assay/proto"
	"assay/results"
)

// Report is what an audit found.
type Report struct {
	Format int    `json:"format"`
	Run    string `json:"run"`
	Name   string `json:"name"`
	// Result is [Agrees], [Differs] or [Incomplete].
	Result string `json:"result"`
	// Jobs counts those that were checked, and Figures those of a published scorecard.
	Jobs     int       `json:"jobs"`
	Figures  int       `json:"figures,omitempty"`
	Spend    *Spend    `json:"spend,omitempty"`
	Problems []Problem `json:"problems"`

	// Tasks and Patches count the distinct ones that were verified and graded here.
	Tasks   int `json:"tasks_verified"`
	Patches int `json:"patches_graded"`
	// Rollouts counts those with a patch, and Agreed those of them whose verdict is the same here.
	Rollouts     int          `json:"rollouts"`
	Agreed       int          `json:"agreed"`
	WithoutPatch int          `json:"without_patch"`
	Differences  []Difference `json:"differences"`
	// FirstGraded are the patches that have no verdict in the archive.
	FirstGraded []Difference `json:"first_graded"`
	NotGraded   []NotGraded  `json:"not_graded"`
	// NotRegraded names the suites that have no patches.
	NotRegraded []string     `json:"not_regraded"`
	Environment []Change     `json:"environment"`
	Conclusions []Conclusion `json:"conclusions"`
	Unpacked    *Unpacked    `json:"unpacked,omitempty"`
	Notes       []string     `json:"notes"`
}

// The results of an audit.
const (
	Agrees     = "agrees"
	Differs    = "differs"
	Incomplete = "incomplete"
)

// The checks that can find a problem.
const (
	CheckJobs      = "jobs"
	CheckAttempt   = "attempt"
	CheckPatch     = "patch"
	CheckSpend     = "spend"
	CheckScorecard = "scorecard"
)

// Place is a run, a suite, a task or a rollout, by what is set.
type Place struct {
	Suite   string `json:"suite,omitempty"`
	Task    string `json:"task,omitempty"`
	Arm     string `json:"arm,omitempty"`
	Rollout int    `json:"rollout,omitempty"`
}

func (p Place) String() string {
	parts := slices.DeleteFunc([]string{p.Suite, p.Task, p.Arm}, func(part string) bool { return part == "" })
	if p.Rollout > 0 {
		parts = append(parts, fmt.Sprint("rollout ", p.Rollout))
	}
	return cmp.Or(strings.Join(parts, ", "), "the run")
}

// Problem is a record that another contradicts.
type Problem struct {
	Place
	Check  string `json:"check"`
	Detail string `json:"detail"`
}

// Spend is the dollars of the scored rollouts, by each of three records.
type Spend struct {
	Rollouts    int     `json:"rollouts"`
	Requests    float64 `json:"requests_usd"`
	Accounts    float64 `json:"accounts_usd"`
	Transcripts float64 `json:"transcripts_usd"`
}

// Difference is the verdict on a rollout, or without an arm on a task, that is another here.
type Difference struct {
	Place
	Stored string `json:"stored"`
	Now    string `json:"now"`
	Why    string `json:"why"`
}

// NotGraded is a rollout, or without an arm a whole task, that got no verdict here.
type NotGraded struct {
	Place
	Why string `json:"why"`
}

// Change is something that the gradings ran with.
type Change struct {
	What   string `json:"what"`
	Stored string `json:"stored"`
	Now    string `json:"now"`
}

// Conclusion is what a comparison comes to with the archive's verdicts, and with the new ones wherever there are any.
type Conclusion struct {
	Suite    string              `json:"suite"`
	Arm      string              `json:"arm"`
	Baseline string              `json:"baseline"`
	Changes  bool                `json:"changes"`
	Stored   *results.Conclusion `json:"stored"`
	Now      *results.Conclusion `json:"now"`
}

func newReport(run ledger.Run, plan *proto.Plan) Report {
	r := Report{
		Format: 1, Run: run.ID, Name: run.Name, Problems: []Problem{}, Differences: []Difference{}, FirstGraded: []Difference{},
		NotGraded: []NotGraded{}, NotRegraded: []string{}, Environment: []Change{}, Conclusions: []Conclusion{},
	}
	for _, s := range plan.Suites {
		if !hasPatches(s) {
			r.NotRegraded = append(r.NotRegraded, s.Name)
		}
	}
	r.note("An audit cannot prove that a patch came from the model and the tools that the archive names, that the spend was billed, " +
		"or that no other run was made and kept back. Only repeating the experiment tests that; --unpack writes its files.")
	if plan.Rehearsal {
		r.note(results.RehearsalNote)
	}
	if run.State != ledger.RunDone {
		r.note("The run is %s, so some of its jobs have no answer.", run.State)
	}
	return r
}

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Conclude sets the result.
func (r *Report) Conclude() {
	switch {
	case len(r.Problems)+len(r.Differences) > 0 || slices.ContainsFunc(r.Conclusions, func(c Conclusion) bool { return c.Changes }):
		r.Result = Differs
	case len(r.NotGraded) > 0:
		r.Result = Incomplete
	default:
		r.Result = Agrees
	}
}

// Print writes the report for a terminal.
func (r *Report) Print(w io.Writer) {
	say := func(format string, args ...any) { fmt.Fprintln(w, term.Line(fmt.Sprintf(format, args...))) }
	section := func(format string, args ...any) { fmt.Fprintln(w); say(format, args...) }
	say("Audit of run %s (%s)", r.Run, r.Name)
	section("Records: each blob has its address, and the checks of %s found %s.",
		term.Count(r.Jobs, "job"), term.Count(len(r.Problems), "problem"))
	for _, p := range r.Problems {
		say("  %s: %s", p.Place, term.Brief(p.Detail, 400))
	}
	if s := r.Spend; s != nil {
		say("The %s cost $%.2f by the requests, $%.2f by their own accounts and $%.2f by the usage that their transcripts note.",
			term.Count(s.Rollouts, "scored rollout"), s.Requests, s.Accounts, s.Transcripts)
	}
	if r.Figures > 0 {
		say("The scorecard's %s were computed again.", term.Count(r.Figures, "figure"))
	}
	if r.Tasks+r.Rollouts+r.WithoutPatch+len(r.NotGraded) > 0 {
		section("Verdicts: %d of %d agree. Tasks verified again: %d. Distinct patches graded again: %d. Rollouts without a patch: %d.",
			r.Agreed, r.Rollouts-len(r.FirstGraded), r.Tasks, r.Patches, r.WithoutPatch)
	}
	for i, differences := range [][]Difference{r.Differences, r.FirstGraded} {
		if len(differences) == 0 {
			continue
		}
		section("%s", []string{"These differ:", "These had no verdict in the archive:"}[i])
		var table term.Table
		table.Add("suite", "task", "arm", "rollout", "stored", "now", "why")
		for _, d := range differences {
			arm, rollout := d.Arm, fmt.Sprint(d.Rollout)
			if arm == "" {
				arm, rollout = "-", "-"
			}
			table.Add(d.Suite, d.Task, arm, rollout, d.Stored, d.Now, term.Brief(d.Why, 200))
		}
		table.Print(w, "  ")
	}
	if len(r.NotGraded) > 0 {
		section("These could not be graded here, which is no difference:")
	}
	for i, n := range r.NotGraded {
		if i > 0 && n.Why == r.NotGraded[i-1].Why {
			n.Why = "the same"
		}
		say("  %s: %s", n.Place, term.Brief(n.Why, 600))
	}
	for _, c := range r.Environment {
		say("The %s differs: %s in the archive, and %s here.", c.What, c.Stored, c.Now)
	}
	if len(r.NotRegraded) > 0 {
		section("Checked but not graded again, for lack of patches: %s.", strings.Join(r.NotRegraded, ", "))
	}
	for _, c := range r.Conclusions {
		fate := "stands"
		if c.Changes {
			fate = "changes"
		} else if len(r.NotGraded) > 0 {
			fate = "stands, as far as its patches could be graded"
		}
		section("%s: the conclusion on %s against %s %s.", c.Suite, c.Arm, c.Baseline, fate)
		say("  stored: %s", c.Stored.Text())
		if c.Now.Text() != c.Stored.Text() {
			say("  now:    %s", c.Now.Text())
		}
	}
	if u := r.Unpacked; u != nil {
		section("Unpacked: `assay run %s` repeats the experiment. It runs the archive's programs, so read them first.", u.Sweep)
		for _, secret := range u.Secrets {
			say("  Fill in the masked value of %s.", secret)
		}
		for _, gap := range u.Gaps {
			say("  %s", gap)
		}
	}
	fmt.Fprintln(w)
	for _, note := range r.Notes {
		say("%s", note)
	}
	section("Result: %s", map[string]string{
		Agrees: "all that was checked agrees.", Differs: "the archive does not hold up as it is.",
		Incomplete: "incomplete; nothing differs so far.",
	}[r.Result])
}

package results

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/internal/ledger"
	"assay/internal/term"
	"assay/proto"
	"assay/suites"
)

// Verified accounts for a suite's candidates.
type Verified struct {
	// Candidates is the sum of Hold, Rejected, Unverified and Untried.
	Candidates int `json:"candidates"`
	Hold       int `json:"hold"`
	// NewAPI counts those that are valid and whose tests call names that do not exist yet.
	NewAPI int `json:"new_api"`
	// Thin counts those that are valid and whose text is too thin, and SaysNothing those of them that a loop suite does not ask.
	Thin        int `json:"thin,omitempty"`
	SaysNothing int `json:"says_nothing,omitempty"`
	// ThinFix is what to do about them.
	ThinFix string `json:"thin_fix,omitempty"`
	// Rejected counts by reason, as does Unverified those whose job is lost, skipped or pending.
	Rejected   map[string]int `json:"rejected"`
	Unverified map[string]int `json:"unverified"`
	// Causes have the same counts, each with its likely fix.
	Causes []Cause `json:"causes,omitempty"`
	// Untried candidates have not been needed.
	Untried int `json:"untried"`
	// Quota is how many tasks are asked for, and Shortfall how many of them all candidates could not give.
	Quota     int `json:"quota,omitempty"`
	Shortfall int `json:"shortfall,omitempty"`
	// Tasks are listed by a suite that only verifies.
	Tasks []*Verification `json:"tasks,omitempty"`

	// narrowed has the jobs of those that are valid without some of the tests that they list.
	narrowed []int64
}

func newVerified(s *proto.Suite) *Verified {
	return &Verified{Candidates: len(s.Tasks), Untried: len(s.Tasks), Quota: int(s.Quota),
		Rejected: map[string]int{}, Unverified: map[string]int{}}
}

func (v *Verified) addTimes(ctx context.Context, l *ledger.Ledger) error {
	if v == nil {
		return nil
	}
	for _, task := range v.Tasks {
		if err := task.addTime(ctx, l); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) addVerification(v *Verification) {
	if t.verified == nil {
		t.verified = newVerified(t.suite)
	}
	all := t.verified
	all.Candidates++
	switch {
	case v.NewAPI:
		all.Hold, all.NewAPI = all.Hold+1, all.NewAPI+1
	case v.Holds:
		all.Hold++
	case v.Status == StatusRejected:
		all.Rejected[v.Reason]++
		all.addCause(StatusRejected, v.Reason, v)
	default:
		all.Unverified[cmp.Or(v.Reason, v.Status)]++
		all.addCause(StatusUnverified, cmp.Or(v.Reason, v.Status), v)
	}
	if v.Holds && v.Detail != "" { // a task that is valid has no other remark
		all.narrowed = append(all.narrowed, v.Job)
	}
	if v.Thin {
		all.Thin, all.ThinFix = all.Thin+1, ThinFix
	}
	if v.SaysNothing {
		all.SaysNothing++
	}
	if t.def.Layout == suites.ByTask {
		all.Tasks = append(all.Tasks, v)
	}
}

// describeTasks says how the suite came by its tasks.
func (t *table) describeTasks(s *Suite) {
	s.NewAPI, s.ReducedScope, s.Health = t.suite.NewApi, t.suite.ReducedScope != "", t.health
	slices.SortFunc(s.Health, func(a, b RepoHealth) int { return cmp.Compare(a.Repo, b.Repo) })
	if s.ReducedScope {
		s.Notes = append(s.Notes, "This run is reduced-scope: it has "+t.suite.ReducedScope+".")
	}
	if len(t.asked.With) > 0 {
		s.Asked, s.Notes = &t.asked, append(s.Notes, t.asked.Notes()...)
	}
	v := t.verified
	if v == nil && t.def.Layout == suites.ByTask { // it has no job yet
		v = newVerified(t.suite)
	}
	s.Verified = v
	if v == nil {
		return
	}
	slices.SortFunc(v.Tasks, func(a, b *Verification) int { return cmp.Or(cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Task, b.Task)) })
	v.sortCauses()
	s.Notes = append(s.Notes, v.summary())
	if len(v.narrowed) > 0 {
		s.notef("Grading leaves out some listed tests of %s. `assay show %d` says which, and why, for the first.",
			term.Count(len(v.narrowed), "instance"), slices.Min(v.narrowed))
	}
	usable := v.Hold - v.SaysNothing
	if s.NewAPI == proto.NewAPIExclude {
		usable -= v.NewAPI
	}
	if v.Untried == 0 && v.Unverified[ledger.StatusPending] == 0 && usable < v.Quota {
		v.Shortfall = v.Quota - usable
		s.notef("Shortfall: the candidates give %d of the %d tasks asked for.", usable, v.Quota)
	}
	if fate, ok := newAPIFates[s.NewAPI]; ok && (v.NewAPI > 0 || s.NewAPI != proto.NewAPIKeep) {
		s.notef("new_api: %s. Where the tests call names that do not exist yet (%s), %s.", s.NewAPI, term.Count(v.NewAPI, "task"), fate)
	}
}

var newAPIFates = map[string]string{
	proto.NewAPIKeep:    "an arm must guess them",
	proto.NewAPIExclude: "no arm is asked",
	proto.NewAPIHint:    "every arm is told them as a hint",
}

func (v *Verified) summary() string {
	text := fmt.Sprintf("Verification of %s: %d valid, %d of them new-api", term.Count(v.Candidates, "candidate"), v.Hold, v.NewAPI)
	text += byReason("rejected", v.Rejected) + byReason("unverified", v.Unverified)
	if v.Untried > 0 {
		text += fmt.Sprintf("; %d untried", v.Untried)
	}
	return text + "."
}

func byReason(what string, counts map[string]int) string {
	total, parts := 0, []string{}
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		total, parts = total+counts[reason], append(parts, fmt.Sprint(counts[reason], " ", reason))
	}
	if total == 0 {
		return ""
	}
	return fmt.Sprintf("; %d %s (%s)", total, what, strings.Join(parts, ", "))
}

// RepoHealth is how far a repository's pinned commit gets.
type RepoHealth struct {
	Repo   string `json:"repo"`
	Commit string `json:"commit"`
	Check
	Restored     bool `json:"restored"`
	Built        bool `json:"built"`
	TestProjects int  `json:"test_projects"`
	TestsPassed  int  `json:"tests_passed"`
	TestsFailed  int  `json:"tests_failed"`
	// Indexes are by tool.
	Indexes map[string]IndexHealth `json:"indexes"`
}

// Check is how the job behind a finding stands. The finding means something only if it is scored.
type Check struct {
	Job    int64  `json:"job"`
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// Scored reports whether the job has an answer.
func (c Check) Scored() bool { return c.Status == statusScored }

// IndexHealth is how a tool indexed a repository.
type IndexHealth struct {
	Check
	// Mode is "semantic", "partial" or "syntax", for a tool that states one.
	Mode string `json:"mode,omitempty"`
}

func healthOf(run ledger.Run, task *ledger.Task) RepoHealth {
	h := RepoHealth{Repo: task.Task.Repo.GetName(), Commit: task.Task.Commit, Indexes: map[string]IndexHealth{}}
	for _, job := range task.Jobs {
		check := standingOf(run, job)
		if job.Step == proto.StepIndex {
			h.Indexes[job.Arm] = IndexHealth{check, job.Outcome.GetLabels()[proto.LabelIndexMode]}
			continue
		}
		found := job.Outcome.GetHealth()
		h.Check, h.Restored, h.Built = check, found.GetRestored(), found.GetBuilt()
		h.TestProjects, h.TestsPassed, h.TestsFailed = int(found.GetTestProjects()), int(found.GetTestsPassed()), int(found.GetTestsFailed())
	}
	return h
}

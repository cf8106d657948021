package plan

import (
	"maps"
	"slices"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/suites"
)

// Validate checks a plan that was compiled elsewhere: that its jobs can be drafted, and that it keeps to the stated limits.
func Validate(p *proto.Plan) (err error) {
	// The planners trust a compiled plan. One that trips them is refused here, and never reaches a dispatcher.
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.Inputf("the plan is incomplete (%v); let `assay run` compile it", cause)
		}
	}()
	switch {
	case p.GetName() == "" || p.Name != proto.Text(p.Name) || len(p.Suites) == 0:
		return fault.Inputf("a plan needs a name and a suite; `assay run` compiles one from a sweep")
	case len(p.Sweep) > sweep.MaxSize:
		return fault.Inputf("the plan's sweep exceeds the limit of 1 MB")
	case p.Attempts < 1:
		return fault.Inputf("the plan's attempts must be above 0, not %d", p.Attempts)
	case !slices.Contains([]string{"", "docker", "process"}, p.Sandbox):
		return fault.Inputf("the plan's sandbox must be docker or process, not %q", p.Sandbox)
	case p.PaidArm() != nil && !(p.Budget.GetUsd() > 0):
		return fault.Inputf("arm %q calls the model, so the plan needs a budget", p.PaidArm().Name)
	case slices.Contains(p.Gates, nil):
		return fault.Inputf("the plan has an empty gate")
	}
	for i, s := range p.Suites {
		if err := validateSuite(s, p.Suites[:i]); err != nil {
			return err
		}
	}
	jobs := 0
	_, work, _ := Start(Outline(p), nil)
	work.Tasks(func(t ledger.TaskDraft) bool { jobs += len(t.Jobs); return jobs <= sweep.MaxJobs })
	if jobs > sweep.MaxJobs {
		return errTooManyJobs
	}
	return nil
}

var errTooManyJobs = fault.Inputf("the plan exceeds the limit of 1,000,000 jobs a run; lower rollouts, or set per_repo or sample")

func validateSuite(s *proto.Suite, earlier []*proto.Suite) error {
	switch {
	case suites.Named(s.Suite).Jobs == nil:
		return fault.Inputf("this server knows no suite %q; upgrade it", s.Suite)
	case s.Name == "" || s.Name != proto.Text(s.Name) || slices.ContainsFunc(earlier, func(e *proto.Suite) bool { return e.Name == s.Name }):
		return fault.Inputf("each suite needs a name of its own, and one has %q", s.Name)
	case s.Rollouts < 0 || s.Quota < 0:
		return fault.Inputf("suite %s has rollouts or a quota below 0", s.Name)
	case s.StopEarly && whyNoLooks(s) != "":
		return fault.Inputf("suite %s cannot stop early: %s", s.Name, whyNoLooks(s))
	case s.Minimums.GetSemanticRepos() > 0 && s.Minimums.Tool == nil:
		return fault.Inputf("suite %s asks for semantic indexes, and names no tool to build them", s.Name)
	case slices.ContainsFunc(s.Arms, func(a *proto.Arm) bool { return a.GetName() == "" }):
		return fault.Inputf("suite %s has an arm without a name", s.Name)
	case slices.ContainsFunc(s.Tasks, func(t *proto.Task) bool { return t.GetId() == "" || t.Repo == nil }):
		return fault.Inputf("suite %s has a task without an id or a repo", s.Name)
	}
	// Counted without drafting, so that a plan far over the limit is refused at once, also where its suite grows later.
	cells := 0
	for _, t := range s.Tasks[:suites.AtMost(len(s.Tasks), int(s.Quota))] {
		cells += max(len(s.Arms)-len(t.WithoutArms), 0) * int(s.Rollouts)
		if cells > sweep.MaxJobs {
			return errTooManyJobs
		}
	}
	return nil
}

// Blobs returns the addresses of the arms' files and the bundles that a plan names.
func Blobs(p *proto.Plan) []string {
	named := map[string]bool{}
	for _, s := range p.Suites {
		for _, arm := range s.Arms {
			named[arm.Files] = true
		}
		named[s.Minimums.GetTool().GetFiles()] = true
		for _, t := range s.Tasks {
			t.Repo.AddBundles(named)
		}
	}
	delete(named, "")
	return slices.Sorted(maps.Keys(named))
}

package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"assay/corpus"
	"assay/internal/ledger"
	"assay/internal/strict"
	"assay/internal/term"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/suites"
)

// verifiesFirst reports whether a plan must know its verifications before it asks for any edit.
// One such suite delays the edits of all, so that nothing is spent on a run that then stops.
func verifiesFirst(p *proto.Plan, _ *proto.Suite) bool {
	return slices.ContainsFunc(p.Suites, func(s *proto.Suite) bool {
		return s.Quota > 0 || s.NewApi == proto.NewAPIExclude || s.Minimums != nil || s.StopEarly
	})
}

// waits reports whether the suite must not grow yet, because another is still verifying.
func waits(p *proto.Plan, s *proto.Suite) bool {
	return s.Settled && slices.ContainsFunc(p.Suites, func(other *proto.Suite) bool { return other.Suite == s.Suite && !other.Settled })
}

// growLoop verifies, then decides whether the run goes on, and only then adds the edits.
func growLoop(g *suites.Growth) (more bool) {
	if g.Suite.Settled {
		addEdits(g)
		return false
	}
	if !verifyMore(g) && !indexMore(g) {
		settle(g)
	}
	return true
}

func excludes(g *suites.Growth, t *ledger.Task) bool {
	return g.Suite.NewApi == proto.NewAPIExclude && t.Jobs[verifyJob].Outcome.GetVerification().GetNewApi()
}

// validTasks returns the tasks that can be asked, in seeded order.
func validTasks(g *suites.Growth) []*ledger.Task {
	return slices.DeleteFunc(slices.Clone(g.Done), func(t *ledger.Task) bool {
		verified := t.Jobs[verifyJob].Outcome
		return verified.GetClass() != proto.Class_CLASS_SCORED || verified.Blocks != nil || excludes(g, t) || corpus.AsksNothing(t.Task)
	})
}

// wave returns the first candidates, of which as many can be verified as are wanted.
func wave(candidates []*proto.Task, wanted int) []*proto.Task {
	n := 0
	for ; n < len(candidates) && wanted > 0; n++ {
		if candidates[n].Skip == nil {
			wanted--
		}
	}
	return candidates[:n]
}

// verifyMore verifies as many candidates as tasks are missing, so those asked are always the first that are valid.
func verifyMore(g *suites.Growth) bool {
	next := g.Suite.Tasks
	if g.Suite.Quota > 0 {
		next = wave(next, int(g.Suite.Quota)-len(validTasks(g)))
	}
	g.Suite.Tasks = g.Suite.Tasks[len(next):]
	for _, t := range next {
		addVerify(g.Begin(t))
	}
	return len(next) > 0
}

// indexMore has the tool of the minimums index each repository, on the tree of its first valid task.
func indexMore(g *suites.Growth) bool {
	tool := g.Suite.Minimums.GetTool()
	if tool == nil {
		return false
	}
	indexed := indexModes(g)
	for _, t := range validTasks(g) {
		if _, ok := indexed[t.Task.Repo.Name]; !ok {
			indexed[t.Task.Repo.Name] = ""
			addIndex(g.Extend(t), nil, tool)
		}
	}
	return len(g.Drafts) > 0
}

// indexModes says how each repository was indexed, or why it was not.
func indexModes(g *suites.Growth) map[string]string {
	modes := map[string]string{}
	for _, t := range g.Done {
		for _, j := range t.Jobs {
			if j.Step == proto.StepIndex {
				modes[t.Task.Repo.Name] = cmp.Or(j.Outcome.GetLabels()[proto.LabelIndexMode], j.Outcome.GetReason(), "no mode")
			}
		}
	}
	return modes
}

// settle stops the run if too few tasks are valid. A suite that is left unsettled stops it again after a resume.
func settle(g *suites.Growth) {
	s, valid := g.Suite, len(validTasks(g))
	below := belowMinimums(g, valid)
	short := fmt.Sprintf("suite %s asks for %s, but %d of its %s are valid",
		s.Name, term.Count(int(s.Quota), "task"), valid, term.Count(len(g.Done), "candidate"))
	if s.NewApi == proto.NewAPIExclude {
		short += " without being new-api"
	}
	short += unverified(g)
	switch {
	case below != "" && !s.Minimums.ReducedScope:
		g.Stop(ledger.RunCancelled, proto.ReasonBelowMinimums, fmt.Sprintf("suite %s is below its minimums, so no edit was started: %s; "+
			"fix the corpus, lower them, or set below: reduced-scope", s.Name, below))
		return
	case s.Quota > 0 && valid == 0:
		g.Stop(ledger.RunPaused, proto.ReasonShortfall, short)
		return
	case valid < int(s.Quota):
		g.Stop(ledger.RunPaused, proto.ReasonShortfall, short+"; no edit has started, and the same command or `assay resume` goes on with those")
	}
	s.Settled, s.ReducedScope = true, below
}

// unverified describes the candidates whose verification has no answer, if there are any.
func unverified(g *suites.Growth) string {
	n, cause := 0, ""
	for _, t := range g.Done {
		if o := t.Jobs[verifyJob].Outcome; o.GetClass() != proto.Class_CLASS_SCORED && t.Task.Skip == nil {
			n, cause = n+1, o.GetReason()
		}
	}
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(" (%d could not be verified: %s)", n, cause)
}

func belowMinimums(g *suites.Growth, valid int) string {
	least := g.Suite.Minimums
	var below []string
	if valid < int(least.GetVerifiedTasks()) {
		below = append(below, fmt.Sprintf("%s of the %d required%s", term.Count(valid, "verified task"), least.VerifiedTasks, unverified(g)))
	}
	semantic, others := 0, []string{}
	for _, mode := range indexModes(g) {
		if mode == proto.IndexSemantic {
			semantic++
		} else if !slices.Contains(others, mode) {
			others = append(others, mode)
		}
	}
	if semantic < int(least.GetSemanticRepos()) {
		text := fmt.Sprintf("%s with a semantic %s index of the %d required", term.Count(semantic, "repo"), least.Tool.Name, least.SemanticRepos)
		slices.Sort(others)
		if len(others) > 0 {
			text += " (the others: " + strings.Join(others, ", ") + ")"
		}
		below = append(below, text)
	}
	return strings.Join(below, ", and ")
}

// addEdits asks the tasks of the quota. Without one, every task gets its jobs, skipped where it cannot be asked.
func addEdits(g *suites.Growth) {
	asked := g.Done
	if quota := int(g.Suite.Quota); quota > 0 {
		asked = validTasks(g)
		asked = asked[:min(quota, len(asked))]
	}
	for _, t := range asked {
		d, verified := g.Extend(t), t.Jobs[verifyJob].Outcome
		switch {
		case t.Task.Skip != nil || verified.GetBlocks() != nil:
		case excludes(g, t):
			d.Task.Skip = &proto.Skip{
				Reason: proto.ReasonNewAPI, Detail: "its tests call names that do not exist yet, and the sweep has new_api: exclude",
			}
		case g.Suite.NewApi == proto.NewAPIExclude && verified.GetClass() != proto.Class_CLASS_SCORED:
			// A resume may yet verify it, but could no longer exclude it.
			d.Task.Skip = &proto.Skip{Reason: proto.ReasonUnverified,
				Detail: fmt.Sprintf("its verification has no answer (%s: %s); run the sweep again", verified.GetReason(), verified.GetDetail())}
		}
		addRollouts(d)
	}
}

// outline takes every candidate to be valid, and every minimum to be met.
func outline(s *proto.Suite) {
	if s.Quota > 0 {
		s.Tasks = slices.DeleteFunc(slices.Clone(wave(s.Tasks, int(s.Quota))), func(t *proto.Task) bool { return t.Skip != nil })
	}
	s.Quota, s.Minimums = 0, nil
	if s.NewApi == proto.NewAPIExclude {
		s.NewApi = proto.NewAPIKeep
	}
}

func addMinimums(sw *sweep.Sweep, s *proto.Suite, resolve suites.ArmResolver) (err error) {
	given, at := sw.Minimums, strict.Place{"minimums"}
	s.Minimums = &proto.Minimums{
		VerifiedTasks: given.VerifiedTasks, SemanticRepos: given.SemanticRepos, ReducedScope: given.Below == sweep.BelowReducedScope,
	}
	if given.SemanticRepos > 0 {
		s.Minimums.Tool, err = resolve(cmp.Or(given.Tool, "fuse"), &health, at.In("tool"))
	}
	if err == nil && s.Quota > 0 && s.Quota < max(given.VerifiedTasks, given.SemanticRepos) {
		return sw.Doc.Errorf(at, "suite %s stops verifying at tasks: %d, so it could never meet these minimums; raise tasks, or lower them",
			s.Name, s.Quota)
	}
	return err
}

package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"assay/corpus"
	"assay/internal/ledger"
	"assay/internal/term"
	"assay/proto"
)

// gated reports whether a plan must know its verifications before it asks for any edit.
// One such suite holds back the edits of all, so that nothing is spent on a run that then stops.
func gated(p *proto.Plan) bool {
	return slices.ContainsFunc(p.Suites, func(s *proto.Suite) bool {
		return s.Quota > 0 || s.NewApi == proto.NewAPIExclude || s.Minimums != nil
	})
}

// Waits reports whether an open suite must not grow yet, because another is still verifying.
func Waits(p *proto.Plan, suite int) bool {
	return p.Suites[suite].Settled && slices.ContainsFunc(p.Suites, func(s *proto.Suite) bool { return s.NewApi != "" && !s.Settled })
}

// growLoop verifies, then decides whether the run goes on, and only then adds the edits.
func growLoop(g *growth) (more bool) {
	if g.suite.Settled {
		g.addEdits()
		return false
	}
	if !g.verifyMore() && !g.indexMore() {
		g.settle()
	}
	return true
}

func (g *growth) excludes(t *ledger.Task) bool {
	return g.suite.NewApi == proto.NewAPIExclude && t.Jobs[verifyJob].Outcome.GetVerification().GetNewApi()
}

// holding returns the tasks that can be asked, in seeded order.
func (g *growth) holding() []*ledger.Task {
	return slices.DeleteFunc(slices.Clone(g.done), func(t *ledger.Task) bool {
		verified := t.Jobs[verifyJob].Outcome
		return verified.GetClass() != proto.Class_CLASS_SCORED || verified.Blocks != nil || g.excludes(t) || corpus.AsksNothing(t.Task)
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

// verifyMore verifies as many candidates as tasks are missing, so those asked are always the first that hold.
func (g *growth) verifyMore() bool {
	next := g.suite.Tasks
	if g.suite.Quota > 0 {
		next = wave(next, int(g.suite.Quota)-len(g.holding()))
	}
	g.suite.Tasks = g.suite.Tasks[len(next):]
	for _, t := range next {
		g.task(t).addVerify()
	}
	return len(next) > 0
}

// indexMore has the tool of the minimums index each repository, on the tree of its first task that holds.
func (g *growth) indexMore() bool {
	tool := g.suite.Minimums.GetTool()
	if tool == nil {
		return false
	}
	indexed := g.indexModes()
	for _, t := range g.holding() {
		if _, ok := indexed[t.Task.Repo.Name]; !ok {
			indexed[t.Task.Repo.Name] = ""
			g.extend(t).addIndex(nil, tool)
		}
	}
	return len(g.drafts) > 0
}

// indexModes says how each repository was indexed, or why it was not.
func (g *growth) indexModes() map[string]string {
	modes := map[string]string{}
	for _, t := range g.done {
		for _, j := range t.Jobs {
			if j.Step == proto.StepIndex {
				modes[t.Task.Repo.Name] = cmp.Or(j.Outcome.GetLabels()[proto.LabelIndexMode], j.Outcome.GetReason(), "no mode")
			}
		}
	}
	return modes
}

// settle stops the run if too few tasks hold. A suite that is left unsettled stops it again after a resume.
func (g *growth) settle() {
	s, held := g.suite, len(g.holding())
	below := g.belowMinimums(held)
	short := fmt.Sprintf("suite %s asks for %s, but %d of its %s hold", s.Name, term.Count(int(s.Quota), "task"), held, term.Count(len(g.done), "candidate"))
	if s.NewApi == proto.NewAPIExclude {
		short += " without being new-api"
	}
	short += g.unverified()
	switch {
	case below != "" && !s.Minimums.ReducedScope:
		g.stop(ledger.RunCancelled, proto.ReasonBelowMinimums, fmt.Sprintf("suite %s is below its minimums, so no edit was started: %s; "+
			"mend the corpus, lower them, or set below: reduced-scope", s.Name, below))
		return
	case s.Quota > 0 && held == 0:
		g.stop(ledger.RunPaused, proto.ReasonShortfall, short)
		return
	case held < int(s.Quota):
		g.stop(ledger.RunPaused, proto.ReasonShortfall, short+"; no edit has started, and the same command or `assay resume` goes on with those")
	}
	s.Settled, s.ReducedScope = true, below
}

// unverified describes the candidates whose verification has no answer, if there are any.
func (g *growth) unverified() string {
	n, cause := 0, ""
	for _, t := range g.done {
		if o := t.Jobs[verifyJob].Outcome; o.GetClass() != proto.Class_CLASS_SCORED && t.Task.Skip == nil {
			n, cause = n+1, o.GetReason()
		}
	}
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(" (%d could not be verified: %s)", n, cause)
}

func (g *growth) belowMinimums(held int) string {
	least := g.suite.Minimums
	var below []string
	if held < int(least.GetVerifiedTasks()) {
		below = append(below, fmt.Sprintf("%s of the %d required%s", term.Count(held, "verified task"), least.VerifiedTasks, g.unverified()))
	}
	semantic, others := 0, []string{}
	for _, mode := range g.indexModes() {
		if mode == proto.IndexSemantic {
			semantic++
		} else if !slices.Contains(others, mode) {
			others = append(others, mode)
		}
	}
	if semantic < int(least.GetSemanticRepos()) {
		text := fmt.Sprintf("%s with a semantic %s index of the %d required", term.Count(semantic, "repo"), least.Tool.Name, least.SemanticRepos)
		if slices.Sort(others); len(others) > 0 {
			text += " (the others: " + strings.Join(others, ", ") + ")"
		}
		below = append(below, text)
	}
	return strings.Join(below, ", and ")
}

// addEdits asks the tasks of the quota. Without one, every task gets its jobs, skipped where it cannot be asked.
func (g *growth) addEdits() {
	asked := g.done
	if quota := int(g.suite.Quota); quota > 0 {
		asked = g.holding()
		asked = asked[:min(quota, len(asked))]
	}
	for _, t := range asked {
		d, verified := g.extend(t), t.Jobs[verifyJob].Outcome
		switch {
		case t.Task.Skip != nil || verified.GetBlocks() != nil:
		case g.excludes(t):
			d.Task.Skip = &proto.Skip{Reason: proto.ReasonNewAPI, Detail: "its tests call names that do not exist yet, and the sweep has new_api: exclude"}
		case g.suite.NewApi == proto.NewAPIExclude && verified.GetClass() != proto.Class_CLASS_SCORED:
			// A resume may yet verify it, but could no longer exclude it.
			d.Task.Skip = &proto.Skip{Reason: proto.ReasonUnverified,
				Detail: fmt.Sprintf("its verification has no answer (%s: %s); run the sweep again", verified.GetReason(), verified.GetDetail())}
		}
		d.addRollouts()
	}
}

// Outline returns the plan as it would go if every candidate held and no minimum were missed,
// so that all its jobs can be counted beforehand.
func Outline(p *proto.Plan) *proto.Plan {
	outline := withoutTasks(p)
	for i, s := range outline.Suites {
		if s.Tasks = p.Suites[i].Tasks; s.Quota > 0 {
			s.Tasks = slices.DeleteFunc(slices.Clone(wave(s.Tasks, int(s.Quota))), func(t *proto.Task) bool { return t.Skip != nil })
		}
		if s.Quota, s.Minimums = 0, nil; s.NewApi == proto.NewAPIExclude {
			s.NewApi = proto.NewAPIKeep
		}
		if s.Sampling != nil {
			s.Tasks, s.Sampling = withFullYield(s), nil
		}
	}
	return outline
}

package oracle

import (
	"cmp"
	"slices"

	"assay/proto"
	"assay/worker/trx"
)

// expectation is what every run on the real change passed.
func (s *side) expectation() *proto.TestProject {
	p := &proto.TestProject{Path: s.Project, Framework: s.Framework, Sources: s.sources,
		HasFailing: s.only != nil || slices.ContainsFunc(s.runs, func(r trx.Run) bool { return r.HasFailing() })}
	for _, name := range s.names() {
		if runs, cases := s.passes(name); runs == len(s.runs) {
			p.Expected = append(p.Expected, &proto.ExpectedTest{Name: name, Cases: int32(cases)})
		}
	}
	return p
}

// unusable says why a project cannot grade an edit: the real change itself would not pass it every time.
func (s *side) unusable() *proto.Skip {
	switch broken, how := s.broken(); {
	case s.Failure == proto.FailureRestore:
		return reject(proto.RejectNoRestore, "%s does not restore offline on the real change: %s", s.Project, s.Detail)
	case s.Failure != "":
		return reject(proto.RejectRedOnGold, "%s does not build on the real change: %s", s.Project, s.Detail)
	case len(s.runs) == 0:
		return nil
	case broken == len(s.runs):
		return reject(proto.RejectRedOnGold, "%s on the real change: %s", s.Project, how)
	case broken > 0:
		return reject(proto.RejectFlaky, "%s in %d of %d runs on the real change: %s", s.Project, broken, len(s.runs), how)
	case len(s.names()) == 0:
		return reject(proto.RejectNoTests, "%s ran no tests on the real change", s.Project)
	}
	want := s.expectation()
	if len(want.Expected) == 0 && !slices.ContainsFunc(s.runs, func(r trx.Run) bool { return len(r.Passing()) > 0 }) {
		return reject(proto.RejectRedOnGold, "no test of %s passes on the real change", s.Project)
	}
	if slices.ContainsFunc(s.runs, func(run trx.Run) bool { return !run.Grade(want).Passed }) {
		return reject(proto.RejectRedOnGold, "the run of %s fails on the real change, though none of its tests does", s.Project)
	}
	return nil
}

// pair is one project at base, with the gold tests laid over it, and on the real change.
type pair struct{ base, gold *side }

// compare finds what must pass and which of it is red at base, or why the change is no task.
func compare(pairs []pair) (*proto.Verification, *proto.Skip) {
	v := new(proto.Verification)
	var unsteady *proto.Skip
	var red, unnamed bool
	for _, p := range pairs {
		want := p.gold.expectation()
		if blocks := p.markRed(want); blocks != nil {
			return nil, blocks
		}
		for _, name := range p.gold.names() {
			if runs, _ := p.gold.passes(name); runs > 0 && runs < len(p.gold.runs) {
				unsteady = reject(proto.RejectFlaky, "%s passed in %d of %d runs on the real change", name, runs, len(p.gold.runs))
				if before, _ := p.base.passes(name); before == 0 { // it may be the very test of the change
					return nil, unsteady
				}
			}
		}
		if slices.ContainsFunc(want.Expected, (*proto.ExpectedTest).GetFailToPass) {
			red, unnamed = true, unnamed || len(p.base.Missing) == 0
		}
		v.Projects, v.MissingNames = append(v.Projects, want), append(v.MissingNames, p.base.Missing...)
	}
	if !red {
		return nil, cmp.Or(unsteady, reject(proto.RejectGreenAtBase, "every test that passes on the real change passes without it too"))
	}
	slices.Sort(v.MissingNames)
	v.NewApi, v.MissingNames = !unnamed, slices.Compact(v.MissingNames)
	return v, nil
}

// markRed marks the expected tests that never pass at base, or says why the base decides nothing.
func (p pair) markRed(want *proto.TestProject) *proto.Skip {
	base := p.base
	crashes, how := base.broken()
	switch {
	case base.Failure == proto.FailureRestore:
		return reject(proto.RejectNoRestore, "%s does not restore at base with the gold tests: %s", base.Project, base.Detail)
	case base.Failure == proto.FailureTimeout:
		return reject(proto.RejectFlaky, "%s builds in time on the real change, but not at base: %s", base.Project, base.Detail)
	case base.Failure == "" && len(base.runs) == 0:
		return reject(proto.RejectNoTests, "%s has no tests that can run here at base", base.Project)
	case crashes > 0 && crashes < len(base.runs):
		return reject(proto.RejectFlaky, "%s in %d of %d runs at base: %s", base.Project, crashes, len(base.runs), how)
	}
	for _, test := range want.Expected {
		runs, cases := base.passes(test.Name)
		// Which tests get their turn before a crash is chance.
		if runs > 0 && runs < len(base.runs) && crashes == 0 {
			return reject(proto.RejectFlaky, "%s passed in %d of %d runs at base", test.Name, runs, len(base.runs))
		}
		test.FailToPass = crashes > 0 || runs == 0 || cases < int(test.Cases)
	}
	return nil
}

package oracle

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"assay/proto"
	"assay/worker/trx"
)

// keepListed narrows what a project is judged by to an instance's tests, and notes which of those it has.
func (s *side) keepListed(instance *proto.Instance, python docstrings) {
	if instance == nil {
		return
	}
	reported := s.reported()
	tests := newCatalog(reported, s.origins, python)
	s.listed, s.only, s.dropped = map[string][]string{}, map[string]bool{}, map[string][]string{}
	for _, name := range instance.Listed() {
		if _, twice := s.listed[name]; twice {
			continue
		}
		var required, never []string
		for _, test := range tests.find(name) {
			if parts := s.standard(test, slices.Contains(instance.FailToPass, name)); parts != nil {
				required = append(required, parts...)
			} else {
				never = append(never, test)
			}
		}
		// A name that stands for several tests was listed because one of them passes.
		if len(required) > 0 && len(never) > 0 {
			s.dropped[name], never = never, nil
		}
		s.listed[name] = slices.Concat(required, never)
		for _, test := range s.listed[name] {
			s.only[test] = true
		}
	}
}

// standard returns what an edit must pass for a listed test, or nil if the real change never meets that.
// As in SWE-bench, an expected failure is a pass, and a skip is no regression. Unlike there, that applies only
// where the real change has them too, or an edit could pass by making tests skip.
func (s *side) standard(test string, failToPass bool) []string {
	meets := func(name string) bool { runs, _ := s.passes(name); return runs == len(s.runs) }
	switch runs, _ := s.passes(test); {
	case runs > 0:
		return []string{test}
	case meets(test + trx.OrExpectedFailure):
		return []string{test + trx.OrExpectedFailure}
	case failToPass || !meets(test+trx.OrSkipped):
		return nil
	case meets(test + trx.PassingCases):
		return []string{test + trx.OrSkipped, test + trx.PassingCases}
	}
	return []string{test + trx.OrSkipped}
}

// unreported returns an instance's tests that none of the projects has.
func unreported(instance *proto.Instance, gold []*side) []string {
	return slices.DeleteFunc(instance.Listed(), func(name string) bool {
		return slices.ContainsFunc(gold, func(s *side) bool { return len(s.listed[name]) > 0 })
	})
}

// isStray reports whether a name that no project has can be left out: it is no test's name, and the fix does not rest on it.
func isStray(instance *proto.Instance, name string) bool {
	return !namesCode(name) && !slices.Contains(instance.FailToPass, name)
}

// unmet says why the real change does not pass all of an instance's tests.
// unusable is what was wrong with a project that might have had the absent ones.
func unmet(instance *proto.Instance, gold []*side, unusable *proto.Skip) *proto.Skip {
	for _, s := range gold {
		if why := unmetBy(s); why != nil {
			return why
		}
	}
	absent := unreported(instance, gold)
	if len(absent) > 0 && unusable != nil {
		return unusable
	}
	absent = slices.DeleteFunc(absent, func(name string) bool { return isStray(instance, name) })
	if len(absent) == 0 {
		return nil
	}
	return reject(proto.RejectRedOnGold,
		"%d of the instance's %d tests did not run on the real change, and without them a wrong edit could pass: %.2000s",
		len(absent), len(instance.Listed()), strings.Join(absent, "; "))
}

func unmetBy(gold *side) *proto.Skip {
	for _, name := range gold.names() {
		if runs, _ := gold.passes(name); runs == 0 {
			return reject(proto.RejectRedOnGold, "%s does not pass on the real change: %s",
				name, cmp.Or(gold.parts[0][name].Message, "it was skipped, or gave no message"))
		} else if runs < len(gold.runs) {
			return reject(proto.RejectFlaky, "%s passed in %d of %d runs on the real change", name, runs, len(gold.runs))
		}
	}
	return nil
}

// unproven rejects an instance where a fail-to-pass name stands for several tests, and the one that shows the bug
// may be among those that never pass here.
func unproven(instance *proto.Instance, gold []*side, found *proto.Verification) *proto.Skip {
	var expected []*proto.ExpectedTest
	for _, project := range found.GetProjects() {
		expected = append(expected, project.Expected...)
	}
	for _, s := range gold {
		for _, name := range instance.GetFailToPass() {
			shows := func(t *proto.ExpectedTest) bool { return t.FailToPass && slices.Contains(s.listed[name], t.Name) }
			if never := s.dropped[name]; len(never) > 0 && !slices.ContainsFunc(expected, shows) {
				return reject(proto.RejectRedOnGold, "%s does not pass on the real change, and the other tests that %q stands for pass without it",
					never[0], name)
			}
		}
	}
	return nil
}

// leftOut says which of the names of a valid instance, or of the tests that they stand for, no edit must pass.
func leftOut(instance *proto.Instance, gold []*side) (all []*proto.Omission) {
	for _, name := range unreported(instance, gold) {
		all = append(all, &proto.Omission{Name: name, Reason: "it is neither the name nor the docstring of a test that ran"})
	}
	for _, s := range gold {
		for _, name := range slices.Sorted(maps.Keys(s.dropped)) {
			for _, test := range s.dropped[name] {
				why := "it never passes on the real change, and others that are listed as " + name + " do"
				all = append(all, &proto.Omission{Name: test, Reason: why})
			}
		}
	}
	return all
}

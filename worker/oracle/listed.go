package oracle

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"assay/proto"
)

var (
	// unittestName is "test_x (module.Class)". Since Python 3.11 the method stands in the brackets too.
	unittestName = regexp.MustCompile(`^(\w+) \(([\w.]+)\)$`)
	separators   = strings.NewReplacer(".py::", ".", "::", ".", "/", ".", "#", ".", "+", ".", "$", ".")
)

// spelling splits a test's name, as a runner or an instance writes it, into its dotted path and its arguments.
func spelling(name string) (dotted, arguments string) {
	if m := unittestName.FindStringSubmatch(name); m != nil {
		return strings.TrimSuffix(m[2], "."+m[1]) + "." + m[1], ""
	}
	if i := strings.IndexAny(name, "(["); i > 0 {
		name, arguments = name[:i], name[i:]
	}
	return separators.Replace(strings.TrimSpace(strings.TrimPrefix(name, "./"))), arguments
}

// reportedTest is a test that a run reported.
type reportedTest struct {
	name, arguments string
	// whole says that it is filed under all of its path, and not under an end of it.
	whole bool
}

// resolve finds the reported tests that each listed name stands for. A name without arguments stands for all
// its cases, and one that is only the end of a path, for every test that ends so.
func resolve(listed, reported []string) map[string][]string {
	byEnd := map[string][]reportedTest{}
	for _, name := range reported {
		dotted, arguments := spelling(name)
		for end, more := dotted, true; more; _, end, more = strings.Cut(end, ".") {
			byEnd[end] = append(byEnd[end], reportedTest{name, arguments, end == dotted})
		}
	}
	found := map[string][]string{}
	for _, name := range listed {
		dotted, arguments := spelling(name)
		candidates := byEnd[dotted]
		whole := slices.ContainsFunc(candidates, func(t reportedTest) bool { return t.whole })
		for _, t := range candidates {
			if t.whole == whole && sameCase(arguments, t.arguments) {
				found[name] = append(found[name], t.name)
			}
		}
	}
	return found
}

func sameCase(listed, reported string) bool {
	switch {
	case listed == "" || listed == reported:
		return true
	case reported == "": // TRX names a theory without its rows, all of which must then pass
		return listed[0] == '('
	}
	// SWE-bench cuts a name at its first space.
	return strings.HasPrefix(reported, listed+" ")
}

// keepListed narrows what a project is judged by to an instance's tests, and notes which of those it has.
func (s *side) keepListed(instance *proto.Instance) {
	if instance == nil {
		return
	}
	s.listed = resolve(instance.Listed(), s.names())
	s.only = map[string]bool{}
	for _, names := range s.listed {
		for _, name := range names {
			s.only[name] = true
		}
	}
}

// unreported returns an instance's tests that none of the projects has.
func unreported(instance *proto.Instance, gold []*side) []string {
	return slices.DeleteFunc(instance.Listed(), func(name string) bool {
		return slices.ContainsFunc(gold, func(s *side) bool { return len(s.listed[name]) > 0 })
	})
}

// unmet says why the real change does not pass all of an instance's tests. None is ever dropped to make it hold.
// leftOut is what was wrong with a project that might have had the absent ones.
func unmet(instance *proto.Instance, gold []*side, leftOut *proto.Skip) *proto.Skip {
	for _, s := range gold {
		if why := unmetBy(s); why != nil {
			return why
		}
	}
	if absent := unreported(instance, gold); len(absent) > 0 {
		return cmp.Or(leftOut, reject(proto.RejectRedOnGold, "%d of the instance's %d tests did not run on the real change, such as %s", len(absent), len(instance.Listed()), absent[0]))
	}
	return nil
}

func unmetBy(gold *side) *proto.Skip {
	for _, name := range gold.names() {
		if runs, _ := gold.passes(name); runs == 0 {
			return reject(proto.RejectRedOnGold, "%s does not pass on the real change: %s", name, cmp.Or(gold.runs[0].ByName()[name].Message, "it was skipped, or gave no message"))
		} else if runs < len(gold.runs) {
			return reject(proto.RejectFlaky, "%s passed in %d of %d runs on the real change", name, runs, len(gold.runs))
		}
	}
	return nil
}

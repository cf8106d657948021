package oracle

import (
	"cmp"
	"maps"
	"slices"

	"assay/worker/dotnet"
	"assay/worker/trx"
)

// side is what one project did, at base or on the real change.
type side struct {
	*dotnet.Build
	runs []trx.Run
	// sources has the test sources that were compiled as they stand in the real change.
	sources []string
	// parts has, for each run, its tests by all the names that they may be expected by.
	parts   []map[string]trx.Test
	origins map[string]trx.Origin
	// listed has the tests that each of an instance's names stands for, and only all of those. dropped has the others
	// that a name stands for, which never pass. All are nil for other tasks.
	listed, dropped map[string][]string
	only            map[string]bool
}

func (s *side) add(run trx.Run) {
	s.runs, s.parts = append(s.runs, run), append(s.parts, run.Parts())
	if s.origins == nil {
		s.origins = map[string]trx.Origin{}
	}
	for name, o := range run.Origins {
		s.origins[name], s.origins[trx.AnySuite+o.Plain()] = o, trx.Origin{Class: o.Class, Name: o.Name}
	}
}

// stable reports whether every run has a test, and agrees on some count of it.
func (s *side) stable(name string, count func(trx.Test) int) bool {
	return !slices.ContainsFunc(s.parts, func(run map[string]trx.Test) bool {
		return run[name].Cases() == 0 || count(run[name]) != count(s.parts[0][name])
	})
}

// reported lists the tests of all runs. One that every run has, but under other suites, is named without them.
func (s *side) reported() []string {
	all := map[string]bool{}
	for _, run := range s.runs {
		for name := range run.ByName() {
			anywhere := trx.AnySuite + s.origins[name].Plain()
			if !s.stable(name, trx.Test.Cases) && s.stable(anywhere, trx.Test.Cases) {
				name = anywhere
			}
			all[name] = true
		}
	}
	return slices.Sorted(maps.Keys(all))
}

// names lists the tests that count.
func (s *side) names() (names []string) {
	if s.only != nil {
		return slices.Sorted(maps.Keys(s.only))
	}
	if len(s.runs) == 0 {
		return nil
	}
	namesakes := s.runs[0].Namesakes()
	for _, name := range s.reported() {
		names = append(names, s.split(name, namesakes[name])...)
	}
	return names
}

// split tells apart the tests of one name of which some always pass and others never do.
// As one test they would never pass, and so no edit would have to pass any of them.
func (s *side) split(name string, namesakes int) (parts []string) {
	switch runs, _ := s.passes(name); {
	case runs > 0:
	case s.stable(trx.Nth(name, 1, namesakes), trx.Test.Cases):
		for i := range namesakes {
			parts = append(parts, trx.Nth(name, i+1, namesakes))
		}
		return parts
	case s.stable(name+trx.PassingCases, trx.Test.Cases):
		return []string{name, name + trx.PassingCases}
	}
	return []string{name}
}

// passes counts the runs in which a test passed, and gives its least number of cases in those.
func (s *side) passes(name string) (runs, cases int) {
	for _, run := range s.parts {
		if t := run[name]; t.Passed > 0 && t.Passed == t.Cases() {
			runs, cases = runs+1, min(cmp.Or(cases, t.Passed), t.Passed)
		}
	}
	return runs, cases
}

// broken counts the runs that did not reach their end, and says how one of them ended.
func (s *side) broken() (runs int, how string) {
	for _, run := range s.runs {
		if failure := run.Broken(); failure != "" {
			runs, how = runs+1, describe(failure, run)
		}
	}
	return runs, how
}

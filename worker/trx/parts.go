package trx

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// An expected test is as a rule all the cases of one name. These mark a name that stands for something else.
const (
	// AnySuite, before a plain name, is all its tests. It serves where the suites' names change from run to run.
	AnySuite = "*" + suiteSeparator
	// PassingCases, after a name, is those of its cases that pass. It serves where others never do, and have no steady order.
	PassingCases = " (passing cases)"
	// OrSkipped, after a name, takes a skip for a pass.
	OrSkipped = " (or skipped)"
	// OrExpectedFailure, after a name, takes pytest's xfail for a pass.
	OrExpectedFailure = " (or expected failure)"
)

// Nth names one of the tests that share a name, by its place from 1: in JUnit XML among the cases, and in TRX among the assemblies.
// With another number of them, none has that name.
func Nth(name string, place, of int) string { return fmt.Sprintf("%s (%d of %d)", name, place, of) }

var partMark = regexp.MustCompile(` \((passing cases|or skipped|or expected failure|\d+ of \d+)\)$`)

// Whole returns the name of the test that a name is a part of, or else the name itself.
func Whole(name string) string { return partMark.ReplaceAllString(name, "") }

// execution is one case of JUnit XML, or all that an assembly has of a method.
type execution struct {
	name string
	Test
	expectedFailure bool
}

func (t *Test) add(other Test) {
	t.Passed, t.Failed, t.Skipped = t.Passed+other.Passed, t.Failed+other.Failed, t.Skipped+other.Skipped
	t.Message = cmp.Or(t.Message, other.Message)
}

// bySharedName returns the tests of each name, in an order that is stable across runs.
func (r *Report) bySharedName() map[string][]execution {
	shared := map[string][]execution{}
	for _, e := range r.executions {
		for _, name := range []string{e.name, AnySuite + r.Origins[e.name].Plain()} {
			shared[name] = append(shared[name], e)
		}
	}
	byAssembly := func(a, b ID) int {
		return cmp.Or(cmp.Compare(a.Assembly, b.Assembly), cmp.Compare(a.Framework, b.Framework))
	}
	for _, id := range slices.SortedFunc(maps.Keys(r.Tests), byAssembly) {
		if id.Assembly != "" {
			shared[id.Name] = append(shared[id.Name], execution{name: id.Name, Test: *r.Tests[id]})
		}
	}
	return shared
}

// Namesakes counts the tests of each name.
func (r *Report) Namesakes() map[string]int {
	counts := map[string]int{}
	for name, executions := range r.bySharedName() {
		counts[name] = len(executions)
	}
	return counts
}

// Parts is [Report.ByName] with every other name by which a test may be expected.
func (r *Report) Parts() map[string]Test {
	whole, parts := r.ByName(), map[string]Test{}
	for name, executions := range r.bySharedName() {
		var all, lenient Test
		for i, e := range executions {
			all.add(e.Test)
			if len(executions) > 1 {
				parts[Nth(name, i+1, len(executions))] = e.Test
			}
			if e.expectedFailure {
				e.Test = Test{Passed: 1}
			}
			lenient.add(e.Test)
		}
		parts[name+OrExpectedFailure] = lenient
		if strings.HasPrefix(name, AnySuite) {
			whole[name] = all
		}
	}
	for name, t := range whole {
		parts[name+PassingCases] = Test{Passed: t.Passed}
		parts[name+OrSkipped] = Test{Passed: t.Passed + t.Skipped, Failed: t.Failed, Message: t.Message}
	}
	maps.Copy(parts, whole)
	return parts
}

// Cases counts a test's cases, whatever became of them.
func (t Test) Cases() int { return t.Passed + t.Failed + t.Skipped }

package trx

import (
	"fmt"
	"maps"
	"regexp"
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

// Nth names one of the JUnit tests that share a name, by its place from 1. With another number of them, none has that name.
func Nth(name string, place, of int) string { return fmt.Sprintf("%s (%d of %d)", name, place, of) }

var partMark = regexp.MustCompile(` \((passing cases|or skipped|or expected failure|\d+ of \d+)\)$`)

// Whole returns the name of the test that a name is a part of, or else the name itself.
func Whole(name string) string { return partMark.ReplaceAllString(name, "") }

// execution is one case of JUnit XML.
type execution struct {
	name string
	Test
	expectedFailure bool
}

func (t *Test) add(other Test) {
	t.Passed, t.Failed, t.Skipped = t.Passed+other.Passed, t.Failed+other.Failed, t.Skipped+other.Skipped
	if t.Message == "" {
		t.Message = other.Message
	}
}

// Parts is [Report.ByName] with every other name by which a test may be expected.
func (r *Report) Parts() map[string]Test {
	whole, shared := r.ByName(), map[string][]execution{}
	for _, e := range r.executions {
		for _, name := range []string{e.name, AnySuite + r.Origins[e.name].Plain()} {
			shared[name] = append(shared[name], e)
		}
	}
	parts := map[string]Test{}
	for name, executions := range shared {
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
		if parts[name+OrExpectedFailure] = lenient; strings.HasPrefix(name, AnySuite) {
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

package results

import (
	"strings"
	"testing"

	"assay/proto"
)

func TestAVerdictNamesWhatDroveIt(t *testing.T) {
	// first sets the arm back on its first n tasks, and has it answer the others rightly.
	first := func(n int, change func(*proto.Outcome)) answerer {
		return func(i int, tree []string, truth string) *proto.Outcome {
			if i >= n {
				return listing(tree, truth)
			}
			o := listing(tree)
			change(o)
			return o
		}
	}
	timeout := func(o *proto.Outcome) { o.TimedOut = true }
	truncate := func(o *proto.Outcome) { o.Truncated = true }
	limit := func(name string) func(*proto.Outcome) {
		return func(o *proto.Outcome) { o.Rollout = &proto.Rollout{Limit: name} }
	}
	prefixed := func(_ int, tree []string, truth string) *proto.Outcome { return listing(tree, "repo/"+truth) }
	w := world{suite: "agent", files: 100, tasks: 40, repos: 1}
	for want, arms := range map[string][2]answerer{
		"40 of 40 answers of new timed out.":                                       {right, first(40, timeout)},
		"7 of 40 answers of base timed out.":                                       {first(7, timeout), right},
		"40 of 40 answers of new timed out. 40 of 40 answers of base timed out.":   {first(40, timeout), first(40, timeout)},
		"9 of 40 answers of new reached the limit on turns.":                       {right, first(9, limit(proto.LimitTurns))},
		"9 of 40 answers of new reached the limit on dollars.":                     {right, first(9, limit(proto.LimitUSD))},
		"9 of 40 answers of new reached the limit on output.":                      {right, first(9, truncate)},
		"9 of 40 answers of new came back empty.":                                  {right, first(9, func(*proto.Outcome) {})},
		"40 of 40 answers of new named mostly paths that are no files of the tree": {right, prefixed},
	} {
		if c := w.conclude(arms[0], arms[1]); !strings.Contains(c.Sentence, want) || len(c.Setbacks) != strings.Count(want, "answers") {
			t.Errorf("want %q: %+v", want, c)
		}
	}
	mostlyWrong := func(i int, tree []string, _ string) *proto.Outcome {
		o := listing(tree, tree[99])
		o.TimedOut = i == 0
		return o
	}
	storedEarlier := func(int, []string, string) *proto.Outcome {
		return &proto.Outcome{Class: proto.Class_CLASS_SCORED, Retrieval: &proto.Retrieval{Paths: []string{"elsewhere"}}}
	}
	for _, arm := range []answerer{mostlyWrong, storedEarlier} {
		if c := w.conclude(right, arm); c.Verdict != Worse || c.Setbacks != nil {
			t.Errorf("wrong answers are blamed on something else: %+v", c)
		}
	}
}

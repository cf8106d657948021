package score

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"assay/proto"
)

func TestSearchCutsAtItsDepths(t *testing.T) {
	for rank, want := range map[int]string{2: "0.5 0.387 0.1 0.5", 10: "0.1 0.177 0.1 0.5", 11: "0 0 0 0.5", 21: "0 0 0 0"} {
		var paths []string
		for i := range rank {
			paths = append(paths, fmt.Sprint(i+1))
		}
		s := search(nil).Score(Rollout{
			Task:  &proto.Task{Truth: &proto.Truth{Files: []string{fmt.Sprint(rank), "other"}}},
			Steps: map[string]*proto.Outcome{proto.StepRetrieve: {Retrieval: &proto.Retrieval{Paths: paths}}},
		})
		if got := fmt.Sprintf("%.3g %.3g %.3g %.3g", s["mrr_at_10"], s["ndcg_at_10"], s["precision_at_10"], s["recall_at_20"]); got != want {
			t.Errorf("a hit at %d gives %s, want %s", rank, got, want)
		}
	}
}

func TestNeedleIsDecidedAtALimit(t *testing.T) {
	var tree []string
	for i := range 30 {
		tree = append(tree, fmt.Sprint(i+1))
	}
	for name, c := range map[string]struct {
		rule *proto.Needle
		text string
		want float64
	}{
		"the twentieth file":      {&proto.Needle{Wanted: []string{"20"}}, "", 1},
		"the next":                {&proto.Needle{Wanted: []string{"21"}}, "", 0},
		"a task that wants more":  {&proto.Needle{Wanted: []string{"21"}, MinFiles: 25}, "", 1},
		"a task without a truth":  {&proto.Needle{}, "", math.NaN()},
		"a number beside a few":   {&proto.Needle{Number: new(int64(7))}, "1 2 3 7", 1},
		"a number among too many": {&proto.Needle{Number: new(int64(7))}, "1 2 3 4 7", 0},
	} {
		truth := &proto.Truth{Needle: c.rule, Files: c.rule.Wanted}
		task := &proto.Task{Labels: map[string]string{proto.LabelType: proto.NeedleImpact}, Truth: truth}
		steps := map[string]*proto.Outcome{proto.StepAnswer: {Answer: c.text, Retrieval: &proto.Retrieval{Paths: tree}}}
		wantScores(t, name, scoreNeedle(Rollout{Task: task, Steps: steps}), Scores{passAt1: 1, passAtLimit: c.want})
	}
}

func TestNeedleRules(t *testing.T) {
	three, twenty := []string{"a.cs", "b.cs", "c.cs"}, &proto.Needle{Number: new(int64(20)), Tolerance: 5}
	for _, c := range []struct {
		kind              string
		rule              *proto.Needle
		files, text, want string
	}{
		{proto.NeedleCallChain, &proto.Needle{Wanted: three}, "a.cs", "", "0 1"},
		{proto.NeedleCallChain, &proto.Needle{Wanted: three[:2]}, "a.cs x.cs", "", "1 0.5"},
		{proto.NeedleCallChain, &proto.Needle{}, "", "", "1 0"},
		{proto.NeedleDeadCode, &proto.Needle{}, "", "notify", "1 0"},
		{proto.NeedleDeadCode, &proto.Needle{}, "", "No dead code.", "0 0"},
		{proto.NeedleDeadCode, &proto.Needle{}, "", "[]", "0 0"},
		{proto.NeedleImpact, &proto.Needle{Wanted: three[:1], MinFiles: 2}, "a.cs", "", "0 1"},
		{proto.NeedleImpact, &proto.Needle{Wanted: three[:1], MinFiles: 2}, "a.cs x.md", "", "1 0.5"},
		{proto.NeedleQuiz, &proto.Needle{Wanted: three}, "c.cs", "", "1 1"},
		{proto.NeedleQuiz, &proto.Needle{Wanted: three}, "x.cs", "", "0 0"},
		{proto.NeedleQuiz, twenty, "", "There are 25.", "1 1"},
		{proto.NeedleQuiz, twenty, "", "26, -20, 0.20, 1,020 or v20/a.cs", "0 0"},
		{proto.NeedleQuiz, twenty, "", "1 20 40 80", "1 0.25"},
		{proto.NeedleSymbol, &proto.Needle{Wanted: three[:2]}, "a.cs", "", "0 1"},
		{proto.NeedleSymbol, &proto.Needle{Wanted: three[:1], MinFiles: 2}, "a.cs x.md", "", "0 0.5"},
		{proto.NeedleSymbol, &proto.Needle{Wanted: three[:1], MinFiles: 2}, "a.cs x.cs", "", "1 0.5"},
	} {
		s := scoreNeedle(Rollout{
			Task: &proto.Task{
				Repo: &proto.Repo{Extensions: []string{".cs"}}, Labels: map[string]string{proto.LabelType: c.kind}, Truth: &proto.Truth{Needle: c.rule, Files: c.rule.Wanted},
			},
			Steps: map[string]*proto.Outcome{proto.StepAnswer: {Answer: c.text, Retrieval: &proto.Retrieval{Paths: strings.Fields(c.files)}}},
		})
		if got := fmt.Sprint(s[passAt1], s["precision"]); got != c.want {
			t.Errorf("%s %v: %q gives %s, want %s", c.kind, c.rule, c.files+c.text, got, c.want)
		}
	}
}

package question

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"assay/proto"
	"assay/results/score"
)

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
		wantScores(t, name, scoreNeedle(score.Rollout{Task: task, Steps: steps}), score.Scores{score.PassAt1: 1, passAtLimit: c.want})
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
		s := scoreNeedle(score.Rollout{
			Task: &proto.Task{
				Repo: &proto.Repo{Extensions: []string{".cs"}}, Labels: map[string]string{proto.LabelType: c.kind},
				Truth: &proto.Truth{Needle: c.rule, Files: c.rule.Wanted},
			},
			Steps: map[string]*proto.Outcome{proto.StepAnswer: {Answer: c.text, Retrieval: &proto.Retrieval{Paths: strings.Fields(c.files)}}},
		})
		if got := fmt.Sprint(s[score.PassAt1], s["precision"]); got != c.want {
			t.Errorf("%s %v: %q gives %s, want %s", c.kind, c.rule, c.files+c.text, got, c.want)
		}
	}
}

// wantScores compares some scores. NaN stands for one that must be left out.
func wantScores(t *testing.T, name string, got, want score.Scores) {
	t.Helper()
	for metric, value := range want {
		if have, ok := got[metric]; ok == math.IsNaN(value) || math.Abs(have-value) > 1e-4 {
			t.Errorf("%s: %s is %v (present: %t), want %v", name, metric, have, ok, value)
		}
	}
}

package score

import (
	"fmt"
	"testing"

	"assay/proto"
)

func TestFindingsAgainstABugAndItsDecoy(t *testing.T) {
	type rules = *proto.FindingTruth
	strict := func(r rules) { r.Strict = true }
	at := func(line int32, change ...func(*proto.Finding)) *proto.Finding {
		f := &proto.Finding{Path: "app/run.js", Line: line, Cwes: []int32{78}}
		for _, fn := range change {
			fn(f)
		}
		return f
	}
	proven, noise := func(f *proto.Finding) { f.Proven = true }, func(f *proto.Finding) { f.Inactive = true }
	cwes := func(all ...int32) func(*proto.Finding) { return func(f *proto.Finding) { f.Cwes = all } }
	in := func(path string) func(*proto.Finding) { return func(f *proto.Finding) { f.Path = path } }
	list := func(all ...*proto.Finding) []*proto.Finding { return all }
	for i, c := range []struct {
		findings []*proto.Finding
		rule     func(rules)
		want     string
	}{
		{list(at(9, proven)), nil, "1 1 0 found correctly-ignored"},
		{list(at(4)), nil, "1 1 null found correctly-ignored"},
		{list(at(3)), nil, "0 null null missed correctly-ignored"},
		{list(at(3)), strict, "0 0 null missed correctly-ignored"},
		{list(at(12, proven)), nil, "1 0.5 1 found false-positive"},
		{list(at(9, noise)), strict, "0 null null missed correctly-ignored"},
		{list(at(9, cwes(79))), nil, "0 null null missed correctly-ignored"},
		{list(at(9, cwes())), nil, "1 1 null found correctly-ignored"},
		{list(at(9), at(9)), strict, "1 1 null found correctly-ignored"},
		{list(at(9, cwes(79))), func(r rules) { r.IgnoreCwe = true }, "1 1 null found correctly-ignored"},
		{list(at(9, cwes(77, 78))), nil, "1 1 null found correctly-ignored"},
		{list(at(10)), func(r rules) { r.LineTolerance = 0 }, "0 null null missed correctly-ignored"},
		{list(at(99)), func(r rules) { r.Expectations[0].Line = 0 }, "1 1 null found correctly-ignored"},
		{list(at(16, proven), at(16, proven, noise), at(99, proven)), nil, "0 0 0.3333 missed false-positive"},
		{list(at(9, in("run.js")), at(16, in("/w/app/run.js"))), nil, "1 0.5 null found false-positive"},
		{list(at(9, in("myapp/run.js")), at(9, in("app/Run.js")), at(9, in(""))), nil, "0 null null missed correctly-ignored"},
	} {
		truth := &proto.FindingTruth{LineTolerance: 5, Expectations: []*proto.Expectation{
			{Path: "app/run.js", Line: 9, Cwe: 78}, {Path: "app/run.js", Line: 16, Cwe: 78, Safe: true},
		}}
		if c.rule != nil {
			c.rule(truth)
		}
		m := MatchFindings(c.findings, truth)
		if got := shares(m.Scores(), "recall", "precision", "false_proof_rate") + " " + m.Expectations[0].Outcome + " " +
			m.Expectations[1].Outcome; got != c.want {
			t.Errorf("case %d: %s, want %s", i, got, c.want)
		}
	}
}

func shares(s Scores, names ...string) (text string) {
	for _, name := range names {
		if value, ok := s[name]; ok {
			text += fmt.Sprintf("%.4g ", value)
		} else {
			text += "null "
		}
	}
	return text[:len(text)-1]
}

package oracle

import (
	"strings"
	"testing"

	"assay/proto"
	"assay/worker/dotnet"
	"assay/worker/trx"
)

// observed makes a side of runs that are written as "A b": A passed and B failed. "!" is a crash.
func observed(runs ...string) *side {
	s := &side{Build: &dotnet.Build{Project: "T.csproj", Framework: "net10.0"}}
	for _, written := range runs {
		run := trx.Run{Platform: trx.VSTest, Report: &trx.Report{Files: 1, Tests: map[trx.ID]*trx.Test{}}}
		for name := range strings.FieldsSeq(written) {
			switch id := (trx.ID{Name: strings.ToUpper(name)}); name {
			case "!":
				run.Exit, run.Aborted = 1, "Test host process crashed"
			case id.Name:
				run.Tests[id] = &trx.Test{Passed: 1}
			default:
				run.Exit, run.Tests[id] = 1, &trx.Test{Failed: 1}
			}
		}
		s.add(run)
	}
	return s
}

func thrice(run string) *side { return observed(run, run, run) }

func unbuilt(failure string, missing ...string) *side {
	return &side{Build: &dotnet.Build{Failure: failure, Missing: missing}}
}

func TestWhatMakesATask(t *testing.T) {
	for name, c := range map[string]struct {
		base, gold *side
		// want is a reject's reason, or the expected tests with * after those that are red at base.
		want string
	}{
		"red to green":               {thrice("A b"), thrice("A B"), "A B*"},
		"a test that fails anyway":   {thrice("a b"), thrice("a B"), "B*"},
		"another test is flaky":      {thrice("A b"), observed("A B", "a B", "A B"), "B*"},
		"a crash at base":            {observed("A !", "!", "!"), thrice("A B"), "A* B*"},
		"a name that does not exist": {unbuilt(proto.FailureCompile, "Cart.Total"), thrice("A"), "A* new-api"},
		"another compile error":      {unbuilt(proto.FailureCompile), thrice("A"), "A*"},
		"green at base":              {thrice("A b"), thrice("A b"), proto.RejectGreenAtBase},
		"flaky at base":              {observed("a b", "a B", "a b"), thrice("A B"), proto.RejectFlaky},
		"flaky on the real change":   {thrice("a b"), observed("A B", "A b", "A B"), proto.RejectFlaky},
		"the only test is flaky":     {thrice("A"), observed("A", "a", "A"), proto.RejectFlaky},
		"a crash now and then":       {observed("a", "!", "a"), thrice("A"), proto.RejectFlaky},
		"the real change crashes":    {thrice("a"), thrice("A !"), proto.RejectRedOnGold},
		"nothing passes":             {thrice("a"), thrice("a"), proto.RejectRedOnGold},
		"the real change is unbuilt": {thrice("a"), unbuilt(proto.FailureCompile), proto.RejectRedOnGold},
		"the base does not restore":  {unbuilt(proto.FailureRestore), thrice("A"), proto.RejectNoRestore},
		"no test is found":           {thrice(""), thrice(""), proto.RejectNoTests},
	} {
		var got []string
		v, blocks := new(proto.Verification), c.gold.unusable()
		if blocks == nil {
			v, blocks = compare([]pair{{c.base, c.gold}})
		}
		for _, project := range v.GetProjects() {
			for _, test := range project.Expected {
				got = append(got, test.Name+map[bool]string{true: "*"}[test.FailToPass])
			}
		}
		if v.GetNewApi() {
			got = append(got, "new-api")
		}
		if said := strings.Join(got, " ") + blocks.GetReason(); said != c.want {
			t.Errorf("%s: %q (%s), want %q", name, said, blocks.GetDetail(), c.want)
		}
	}
}

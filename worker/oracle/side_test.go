package oracle

import (
	"fmt"
	"testing"

	"assay/proto"
	"assay/worker/dotnet"
	"assay/worker/trx"
)

func TestTestsOfOneNameAreToldApart(t *testing.T) {
	for name, layout := range map[string]string{
		"in two suites":    `<testsuite name="half"> works=%s </testsuite><testsuite name="download"> works=%s </testsuite>`,
		"in one suite":     `<testsuite name="all"> works=%s works=%s </testsuite>`,
		"in random suites": `<testsuite name="RUN"><testsuite name="a"> works=%s </testsuite> works=%s </testsuite>`,
	} {
		run := func(other, first, second string) string {
			return "other=" + other + " " + fmt.Sprintf(layout, first, second)
		}
		found, blocks := compare([]pair{{ranThrice(t, run("fail", "fail", "fail")), ranThrice(t, run("pass", "pass", "fail"))}})
		if blocks != nil {
			t.Fatalf("%s: %v", name, blocks)
		}
		wantVerdicts(t, name, found, map[string]bool{run("pass", "pass", "fail"): true, run("pass", "pass", "pass"): true,
			run("pass", "fail", "fail"): false, run("pass", "fail", "pass"): false, "other=pass works=pass": false})
	}
}

func TestABrokenNamesakeInTRXHidesNoTest(t *testing.T) {
	for name, tests := range map[string]func(passed int) map[trx.ID]*trx.Test{
		"a row of a theory": func(passed int) map[trx.ID]*trx.Test {
			return map[trx.ID]*trx.Test{{Assembly: "A.dll", Name: "C.Adds"}: {Passed: passed, Failed: 3 - passed}}
		},
		"another assembly": func(passed int) map[trx.ID]*trx.Test {
			return map[trx.ID]*trx.Test{{Assembly: "A.dll", Name: "C.Adds"}: {Passed: passed, Failed: 2 - passed},
				{Assembly: "B.dll", Name: "C.Adds"}: {Failed: 1}, {Assembly: "B.dll", Name: "C.Other"}: {Passed: 1}}
		},
	} {
		run := func(passed int) trx.Run { return trx.Run{Exit: 1, Report: &trx.Report{Files: 1, Tests: tests(passed)}} }
		base, gold := &side{Build: new(dotnet.Build)}, &side{Build: new(dotnet.Build)}
		base.add(run(1))
		gold.add(run(2))
		found, blocks := compare([]pair{{base, gold}})
		if blocks != nil {
			t.Fatalf("%s: %v", name, blocks)
		}
		if want := found.Projects[0]; !run(2).Grade(want).Passed || run(1).Grade(want).Failure != proto.FailureTests {
			t.Errorf("%s: expected %v", name, want)
		}
	}
}

func TestSuitesAreNotInTheDigest(t *testing.T) {
	digest := func(layout string) string {
		gold := ranThrice(t, layout)
		v := &verifier{change: &change{base: new(dotnet.Tree), head: new(dotnet.Tree)}, gold: []*side{gold}}
		return v.digest(&proto.Verification{Projects: []*proto.TestProject{gold.expectation()}})
	}
	plain := digest("a=pass a=pass b=pass")
	if plain != digest(`<testsuite name="z"> a=pass </testsuite> b=pass a=pass`) || plain == digest("a=pass b=pass") {
		t.Error("the digest must follow the tests and not their suites")
	}
}

package oracle

import (
	"slices"
	"testing"

	"assay/proto"
	"assay/worker/dotnet"
	"assay/worker/trx"
)

func TestListedNamesFindTheirTests(t *testing.T) {
	reported := []string{"tests.test_a.TestC.test_x[1]", "tests.test_a.TestC.test_x[a b]", "tests.test_a.test_y", "more.tests.test_a.test_y",
		"example.com/m.TestGo", "example.com/m.TestGo/sub", "N.Outer+Inner.Theory", "app.tests.Case.test_z", "com.x.CTest.adds()"}
	for listed, want := range map[string][]int{
		"tests/test_a.py::TestC::test_x[1]": {0}, "tests/test_a.py::TestC::test_x[a": {1}, "tests/test_a.py::TestC::test_x": {0, 1},
		"tests/test_a.py::TestC::test_x[2]": nil, "tests/test_a.py::test_y": {2}, "tests/test_a.py::test_y[1]": nil, "test_y": {2, 3}, "y": nil,
		"TestGo": {4}, "TestGo/sub": {5}, "N.Outer.Inner.Theory(x: 1.5)": {6}, "Other.Inner.Theory": nil,
		"test_z (app.tests.Case)": {7}, "test_z (app.tests.Case.test_z)": {7}, "com.x.CTest#adds": {8},
	} {
		var got []int
		for _, name := range resolve([]string{listed}, reported)[listed] {
			got = append(got, slices.Index(reported, name))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s stands for %v, want %v", listed, got, want)
		}
	}
}

func TestAnInstanceHoldsOnlyIfAllItsTestsPass(t *testing.T) {
	report := &trx.Report{Files: 1, Tests: map[trx.ID]*trx.Test{
		{Name: "C.Fact"}: {Passed: 1}, {Name: "C.Theory"}: {Passed: 2, Failed: 1}, {Name: "C.Off"}: {Skipped: 1}, {Name: "C.Unlisted"}: {Passed: 1}}}
	for other, want := range map[string]string{"C.Fact": "", "C.Theory": proto.RejectRedOnGold, "C.Off": proto.RejectRedOnGold, "C.Absent": proto.RejectRedOnGold} {
		instance, gold := &proto.Instance{FailToPass: []string{"C.Fact"}, PassToPass: []string{other}}, &side{Build: new(dotnet.Build)}
		gold.add(trx.Run{Exit: 1, Report: report})
		gold.keepListed(instance)
		if got := unmet(instance, []*side{gold}, nil); got.GetReason() != want || len(gold.expectation().Expected) != 1 {
			t.Errorf("with %s: %v, expecting %v", other, got, gold.expectation())
		}
	}
}

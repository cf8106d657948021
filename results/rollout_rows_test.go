package results

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/score"
	"assay/results/use"
)

// edited is a rollout on a task whose real change is to src/A.cs. Its failure is "" if it passed, and "lost" if its grading was.
type edited struct {
	files, failure, limit string
	usd                   float64
	usedTool              bool
}

// foldEdits folds a task for each pair of a baseline's rollout and an arm's. Their jobs are 10n and 10n+2.
func foldEdits(changed []string, tasks ...[2]edited) Suite {
	table := drivenTable(&proto.Suite{Suite: "loop"})
	table.evidence = evidence{costs: map[int64]ledger.Cost{}, uses: map[*proto.Outcome]readUse{}}
	for n, pair := range tasks {
		task := &ledger.Task{Task: &proto.Task{Id: fmt.Sprint(n), ChangedFiles: changed}}
		for i, e := range pair {
			id, arm, scored := int64(10*n+2*i), table.suite.Arms[i].Name, proto.Class_CLASS_SCORED
			edit := &proto.Outcome{Class: scored, Edit: &proto.Edit{Files: strings.Fields(e.files)}, Rollout: &proto.Rollout{Limit: e.limit}}
			grade := &proto.Outcome{Class: scored, Grade: &proto.Grade{Passed: e.failure == "", Failure: e.failure}}
			if e.failure == "lost" {
				grade = &proto.Outcome{Class: proto.Class_CLASS_LOST, Reason: proto.ReasonCrash}
			}
			if e.usedTool {
				table.evidence.uses[edit] = readUse{called: &use.Rollout{Called: map[use.Tool]use.Counts{
					{Kind: use.MCP, Server: "s", Name: "find"}: {Calls: 1}, {Kind: use.MCP, Server: "s", Name: "broken"}: {Calls: 1, Errors: 1},
				}}}
			}
			table.evidence.costs[id] = ledger.Cost{Kept: e.usd}
			task.Jobs = append(task.Jobs, ledger.Job{ID: id, Step: proto.StepEdit, Arm: arm, Rollout: 1, Outcome: edit},
				ledger.Job{ID: id + 1, Step: proto.StepGrade, Arm: arm, Rollout: 1, Outcome: grade})
		}
		table.add(ledger.Run{}, task)
	}
	return table.fold()
}

func TestAFailureHasTheFirstClassThatApplies(t *testing.T) {
	for rollout, want := range map[edited]string{
		{limit: "turns", files: "src/B.cs"}:                 "passed  ",
		{limit: "turns", failure: "tests"}:                  "failed limit turns",
		{limit: "usd", files: "B.cs", failure: "compile"}:   "failed limit usd",
		{failure: "patch"}:                                  "failed patch ",
		{failure: "compile"}:                                "failed no_edit ",
		{files: "A.cs tests/T.cs", failure: "compile"}:      "failed other_files compile",
		{files: "src/B.cs src/A.cs", failure: "compile"}:    "failed compile ",
		{files: "src/A.cs", failure: "tests"}:               "failed tests ",
		{files: "src/A.cs", failure: proto.FailureNoReport}: "failed no_report ",
		{files: "src/A.cs", failure: "lost"}:                "lost crash ",
	} {
		rollout.usd = 2
		s := foldEdits([]string{"src/A.cs"}, [2]edited{1: rollout})
		r, metrics := s.Rows[0].Cells[1].Jobs[0].Result(), s.Arms[1].Metrics
		if got := r.Verdict + " " + r.Reason + " " + r.Detail; got != want || *r.USD != 2 {
			t.Errorf("%+v is %q for $%v, want %q", rollout, got, *r.USD, want)
		}
		if r.Verdict != Failed {
			continue
		}
		own, declared := metrics[score.FailedByPrefix+r.Reason]
		if metrics[score.FailurePrefix+rollout.failure].Value != 1 || declared && own.Value != 1 ||
			!slices.Equal(s.Arms[1].Failures, []Failure{{r.Reason, 1}}) {
			t.Errorf("%+v has the failures %v and the metrics %v", rollout, s.Arms[1].Failures, metrics)
		}
	}
	unknown := foldEdits(nil, [2]edited{1: {files: "B.cs", failure: "tests"}}).Arms[1]
	if _, measured := unknown.Metrics["failed_by_other_files"]; measured || unknown.Failures[0].Reason != "tests" {
		t.Errorf("without the real change's files: %+v", unknown)
	}
}

func TestThePairsWorthReadingAreFewAndPreferThoseThatUsedATool(t *testing.T) {
	pass, fail := edited{usd: 1}, edited{usd: 1, failure: "tests"}
	s := foldEdits(nil, [2]edited{fail, pass}, [2]edited{fail, pass}, [2]edited{fail, {usedTool: true}}, [2]edited{pass, fail},
		[2]edited{pass, {usd: 1.9}}, [2]edited{pass, {usd: 0.25}}, [2]edited{fail, {usd: 9, failure: "tests"}},
		[2]edited{pass, {failure: "lost"}})
	var got []string
	for _, r := range s.WorthReading {
		got = append(got, fmt.Sprintln(r.Why, r.Job, r.BaselineJob, r.Sentence))
	}
	if want := `better 22 20 new passed using s/find, and base failed (no_edit).
better 2 0 new passed, and base failed (no_edit).
worse 32 30 new failed (no_edit), and base passed.
cost 52 50 new passed for $0.25, and base passed for $1.00.
`; strings.Join(got, "") != want {
		t.Errorf("got:\n%s", strings.Join(got, ""))
	}
}

func TestASuiteWithoutAPassMarkHasRowsToo(t *testing.T) {
	var got []string
	for r := range (&Scorecard{Suites: []Suite{foldOf(ledger.RunActive, "r 10L SP")}}).RolloutRows() {
		got = append(got, fmt.Sprint(r.Arm, r.Rollout, " ", r.Verdict, " ", r.Reason))
	}
	want := []string{"base1 scored ", "base2 scored empty", "base3 lost crash", "new1 skipped " + proto.ReasonToolAbsent, "new2 pending "}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

package trx

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
)

func TestRecordingsPassExactlyWhereTheirIndexSays(t *testing.T) {
	dir := testenv.Shared(t, "trx")
	index, err := os.ReadFile(filepath.Join(dir, "INDEX.tsv"))
	testenv.Check(t, err)
	lines := strings.Split(strings.TrimSpace(string(index)), "\n")[1:]
	if len(lines) == 0 {
		t.Fatal("the index is empty")
	}
	for _, line := range lines {
		field := strings.Split(line, "\t")
		t.Run(field[0], func(t *testing.T) {
			number := func(i int) int { n, _ := strconv.Atoi(field[i]); return n }
			report, err := Read(dir, field[0])
			testenv.Check(t, err)
			var rows Test
			for _, test := range report.Tests {
				rows.Passed, rows.Failed, rows.Skipped = rows.Passed+test.Passed, rows.Failed+test.Failed, rows.Skipped+test.Skipped
			}
			if want := (Test{number(5), number(6), number(7), ""}); rows != want || report.Unreadable != "" {
				t.Errorf("rows %+v, want %+v %s", rows, want, report.Unreadable)
			}
			run, want := Run{Platform(field[2]), number(4), false, report}, recordedExpectation(t, filepath.Join(dir, field[0]), report)
			grade := run.Grade(want)
			if grade.Passed != (field[8] == "pass") {
				t.Errorf("%v, but the index says %s: %s", grade, field[8], field[9])
			}
			// Tests that fail on the real change too must excuse none of these.
			want.HasFailing = true
			if lenient := run.Grade(want); lenient.Passed != grade.Passed {
				t.Errorf("with failing tests tolerated: %v", lenient)
			}
			crashed := strings.Contains(field[0], "-crash-") || strings.HasSuffix(field[0], "-hang")
			if report.Files > 0 && (crashed && grade.Failure != proto.FailureCrash || rows.Failed > 0 && grade.Failure != proto.FailureTests) {
				t.Errorf("failure %q: %s", grade.Failure, field[9])
			}
		})
	}
}

// recordedExpectation expects the tests that a recording lists, or else all that it ran.
func recordedExpectation(t *testing.T, dir string, report *Report) *proto.TestProject {
	want := new(proto.TestProject)
	listed, err := os.ReadFile(filepath.Join(dir, "expected.txt"))
	if os.IsNotExist(err) {
		for name := range report.ByName() {
			listed = append(listed, name+"\n"...)
		}
	} else {
		testenv.Check(t, err)
	}
	for name := range strings.Lines(string(listed)) {
		want.Expected = append(want.Expected, &proto.ExpectedTest{Name: strings.TrimSpace(name), Cases: 1})
	}
	return want
}

package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"assay/internal/term"
	"assay/results"
)

// verdictRows adds how the job's task was verified and its edit graded.
func verdictRows(table *term.Table, j *results.Job) {
	if v := j.Verification; v != nil {
		table.Add("verified", standing(v))
	}
	v := j.Verdict
	if v == nil {
		return
	}
	verdict := "pass"
	if !v.Passed {
		verdict = "fail (" + v.Failure + ")"
	}
	table.Add("verdict", fmt.Sprintf("%s: %d of %s passed, graded by job %d",
		verdict, v.ExpectedPassed, term.Count(v.Expected, "expected test"), v.Job))
}

// standing says in a few words whether a task is valid.
func standing(v *results.Verification) string {
	if v.Reason != "" && !v.Holds {
		return withReason(v.Status, v.Reason)
	}
	text := v.Status
	if v.Holds {
		text = "valid"
	}
	if v.NewAPI {
		text += ", new-api"
	}
	if v.Language != "" {
		text += ", as C# " + v.Language
	}
	if v.Thin {
		text += ", text too thin"
	}
	return text
}

func verdictSections(w io.Writer, j *results.Job, full bool) {
	if v := j.Verdict; v != nil {
		if v.Job != j.Job {
			section(w, "Grading", v.Detail, full)
		}
		section(w, "Expected tests that did not pass", listOf(v.Failed, func(test results.FailedTest) string {
			return strings.TrimSuffix(fmt.Sprintf("%s %s: %s", test.Status, test.Name, term.Brief(test.Message, 300)), ": ")
		}), full)
		section(w, "Flagged: edits to tests or runner settings, which grading replaced", list(v.EditedTests), full)
		section(w, "Flagged: edits to build files, which grading kept", list(v.EditedBuildFiles), full)
	}
	if v := j.Verification; v != nil {
		if v.Status == results.StatusRejected && v.Detail != j.Detail {
			section(w, "Why it is rejected", v.Detail, full)
		}
		section(w, "Names that the tests miss at base", list(v.MissingNames), full)
		testSections(w, v, "", full)
	}
	if j.Patch != "" || j.Verdict != nil {
		section(w, "Patch: "+term.Count(len(j.Edited), "file"), cmp.Or(j.Patch, "(empty)"), full)
	}
}

// briefTests is how many of the tests that must keep passing are named unless all is asked for.
const briefTests = 5

// testSections lists the change's own tests, and then those that must keep passing.
func testSections(w io.Writer, v *results.Verification, of string, full bool) {
	own, kept := testLines("fail-to-pass", v.FailToPass()), testLines("pass-to-pass", v.PassToPass())
	section(w, fmt.Sprintf("Own tests%s, which fail without the change: %d", of, len(own)), list(own), full)
	title := fmt.Sprintf("Other tests%s, which must keep passing: %d", of, len(kept))
	if !full && len(kept) > briefTests {
		kept = append(kept[:briefTests], fmt.Sprintf("… %d more; --full prints them", len(kept)-briefTests))
	}
	section(w, title, list(kept), full)
}

func testLines(mark string, tests []results.ExpectedTest) []string {
	lines := make([]string, len(tests))
	for i, test := range tests {
		lines[i] = mark + " " + test.Name
		if test.Cases > 1 {
			lines[i] += fmt.Sprintf(" (%d cases)", test.Cases)
		}
	}
	return lines
}

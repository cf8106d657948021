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
	table.Add("verdict", fmt.Sprintf("%s: %d of %s passed, graded by job %d", verdict, v.ExpectedPassed, term.Count(v.Expected, "expected test"), v.Job))
}

// standing says in a few words whether a task holds.
func standing(v *results.Verification) string {
	switch {
	case v.NewAPI:
		return v.Status + ", new-api"
	case v.Reason != "" && !v.Holds:
		return v.Status + " (" + v.Reason + ")"
	}
	return v.Status
}

func verdictSections(w io.Writer, j *results.Job, full bool) {
	if v := j.Verdict; v != nil {
		if v.Job != j.Job {
			section(w, "Grading", v.Detail, full)
		}
		var failed []string
		for _, test := range v.Failed {
			failed = append(failed, strings.TrimSuffix(fmt.Sprintf("%s %s: %s", test.Status, test.Name, term.Brief(test.Message, 300)), ": "))
		}
		section(w, "Expected tests that did not pass", list(failed), full)
		section(w, "Flagged: edits to tests or runner settings, which grading replaced", list(v.EditedTests), full)
		section(w, "Flagged: edits to build files, which grading kept", list(v.EditedBuildFiles), full)
	}
	if v := j.Verification; v != nil {
		if v.Status == results.StatusRejected && v.Detail != j.Detail {
			section(w, "Why it is rejected", v.Detail, full)
		}
		section(w, "Names that the tests miss at base", list(v.MissingNames), full)
		section(w, "Expected tests", expectedTests(v), full)
	}
	if j.Patch != "" || j.Verdict != nil {
		section(w, "Patch: "+term.Count(len(j.Edited), "file"), cmp.Or(j.Patch, "(empty)"), full)
	}
}

// expectedTests lists those that the change turns green first.
func expectedTests(v *results.Verification) string {
	var turned, kept []string
	for _, test := range v.Expected {
		name := test.Name
		if test.Cases > 1 {
			name += fmt.Sprintf(" (%d cases)", test.Cases)
		}
		if test.FailToPass {
			turned = append(turned, "fail-to-pass "+name)
		} else {
			kept = append(kept, "pass-to-pass "+name)
		}
	}
	return list(append(turned, kept...))
}

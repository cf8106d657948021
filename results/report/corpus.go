package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"assay/internal/term"
	"assay/proto"
	"assay/results"
)

// verifiedSection has a row for each task, and the cause for each that is not valid.
func verifiedSection(v *results.Verified) Section {
	var causes []string
	table := term.Table{{"task", "job", "status", "fail-to-pass", "pass-to-pass", "title"}}
	for _, t := range v.Tasks {
		var own, kept any = "", ""
		if t.Holds {
			own, kept = len(t.FailToPass()), len(t.PassToPass())
		}
		table.Add(t.Task, t.Job, standing(t), own, kept, term.Brief(t.Title, 70))
		if !t.Holds && t.Detail != "" {
			causes = append(causes, t.Task+": "+term.Brief(t.Detail, 200))
		}
	}
	return Section{Title: "Tasks", Rows: table, Remarks: causes}
}

func textVerified(w io.Writer, v *results.Verified, full bool) {
	found := verifiedSection(v)
	found.Rows.Print(w, "  ")
	if full {
		for _, t := range v.Tasks {
			testSections(w, t, " of "+t.Task, full)
		}
	}
	section(w, "Why not", list(found.Remarks), full)
	var thin []string
	for _, t := range v.Tasks {
		if !t.Thin {
			continue
		}
		line := fmt.Sprintf("%s: the %s is \"%s\"", t.Task, t.AskedWith, term.Brief(cmp.Or(t.Query, t.Title), 100))
		if t.SaysNothing {
			line += ", so a loop suite does not ask it"
		}
		thin = append(thin, line)
	}
	section(w, "Valid, but the text is too thin. "+v.ThinFix, list(thin), full)
}

// textCauses counts a suite's rejected and unverified candidates by cause, each with its likely fix.
func textCauses(w io.Writer, s results.Suite, named bool) {
	where := ""
	if named {
		where = " in " + term.Line(s.Name)
	}
	if len(s.Verified.Causes) == 0 {
		fmt.Fprintf(w, "\nNo change%s was rejected or left unverified.\n", where)
		return
	}
	fmt.Fprintf(w, "\nRejected and unverified%s, by cause\n", where)
	for _, c := range s.Verified.Causes {
		fmt.Fprintf(w, "  %d %s (%s)", c.Tasks, c.Status, term.Line(c.Reason))
		if c.Status == results.StatusUnverified && c.Detail != "" {
			fmt.Fprintf(w, ", as job %d: %s", c.Job, term.Brief(c.Detail, 200))
		}
		fmt.Fprintf(w, "\n    %s\n", c.Fix)
	}
}

// healthSection has a row for each repository, and the causes of what failed.
func healthSection(s results.Suite) Section {
	table := term.Table{{"repo", "job", "restore", "build", "tests"}}
	for _, a := range s.Arms {
		table[0] = append(table[0], a.Arm+" index")
	}
	var causes []string
	explain := func(what string, c results.Check) {
		if cause := what + ": " + term.Brief(c.Detail, 200); c.Detail != "" && !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	for _, h := range s.Health {
		row := append([]any{h.Repo, h.Job}, healthCells(h)...)
		explain(h.Repo, h.Check)
		for _, a := range s.Arms {
			index := h.Indexes[a.Arm]
			if index.Scored() {
				row = append(row, cmp.Or(index.Mode, index.Reason, "built"))
			} else {
				row = append(row, cmp.Or(index.Reason, index.Status))
			}
			if index.Reason == proto.ReasonToolAbsent {
				explain(a.Arm, index.Check)
			} else {
				explain(h.Repo+", "+a.Arm, index.Check)
			}
		}
		table.Add(row...)
	}
	return Section{Title: "Repos", Rows: table, Remarks: causes}
}

func healthCells(h results.RepoHealth) []any {
	switch {
	case !h.Scored():
		return []any{cmp.Or(h.Reason, h.Status), "–", "–"}
	case !h.Restored:
		return []any{"failed", "–", "–"}
	case !h.Built:
		return []any{"ok", "failed", "–"}
	}
	return []any{"ok", "ok", fmt.Sprintf("%d passed, %d failed in %s", h.TestsPassed, h.TestsFailed, term.Count(h.TestProjects, "project"))}
}

package report

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/term"
	"assay/proto"
	"assay/results"
)

// briefLines is how much of an artifact or a list is printed unless all is asked for.
const briefLines = 60

// Job writes a job for a terminal: the question, the answer against the truth, the scores, and each
// attempt with its evidence.
func Job(w io.Writer, j *results.Job, full bool) {
	status := withReason(j.Status, j.Reason)
	if j.ReusedFrom != 0 {
		status += fmt.Sprintf(", reused from job %d", j.ReusedFrom)
	}
	if j.Truncated {
		status += ", output cut at 64 MB"
	}
	table := term.Table{{"job", fmt.Sprintf("%d of run %s", j.Job, j.Run)}, {"suite", j.Suite + ", step " + j.Step}}
	if j.Arm != "" {
		table.Add("arm", fmt.Sprintf("%s, rollout %d", j.Arm, j.Rollout))
	}
	table.Add("task", fmt.Sprintf("%s, on the tree of %.12s", j.Task, j.Commit))
	if j.Wording != "" {
		table.Add("title", j.Title)
	} else if j.Edges == nil && j.Findings == nil {
		table.Add("query", j.Query)
	}
	table.Add("status", status)
	if j.LowSignal {
		table.Add("grade", j.Grade+", low signal")
	} else if j.Grade != "" {
		table.Add("grade", j.Grade)
	}
	for _, label := range slices.Sorted(maps.Keys(j.Labels)) {
		table.Add(label, j.Labels[label])
	}
	sessionRows(&table, j)
	verdictRows(&table, j)
	proposalRows(&table, j.Proposal)
	table.Print(w, "")
	if j.Wording != "" {
		section(w, "Asked with "+j.Wording, j.Query, full)
	}
	section(w, "Detail", j.Detail, full)
	told := ""
	if j.Session != nil {
		told = j.Session.Transcript
		section(w, "Transcript", told, true)
	}
	verdictSections(w, j, full)
	section(w, "Left out of the edit", omitted(j.FilesLeftOut), full)
	section(w, "Listed by the instance, but left out of grading", omitted(j.TestsLeftOut), full)
	setSections(w, j, full)
	if j.Match != nil {
		section(w, fmt.Sprintf("Answer: %s, %s", term.Count(len(j.Answer), "file"), term.Count(len(j.Hits), "hit")), answer(j), full)
		section(w, "Hint", j.Hint, full)
		section(w, "Misses", list(j.Misses), full)
		section(w, "Not in the tree, so left out of the truth", list(j.Absent), full)
	}
	var scores term.Table
	for _, name := range slices.Sorted(maps.Keys(j.Scores)) {
		scores.Add(name, strconv.FormatFloat(math.Round(j.Scores[name]*1e4)/1e4, 'f', -1, 64))
	}
	if len(scores) > 0 {
		fmt.Fprintln(w, "\nScores")
		scores.Print(w, "  ")
	}
	for _, a := range j.Attempts {
		fmt.Fprintf(w, "\nAttempt %d: %s after %s on %s\n", a.Fence, a.Result, time.Duration(a.ElapsedMS)*time.Millisecond, a.Worker)
		if a.Reason != "" {
			fmt.Fprintf(w, "  %s: %s\n", a.Reason, term.Brief(a.Detail, 600))
		}
		for _, name := range slices.Sorted(maps.Keys(a.Artifacts)) {
			text := a.Artifacts[name]
			if name == proto.ArtifactTranscript {
				text = results.ReadableAs(a.TranscriptFormat, []byte(text))
			}
			printed := name == proto.ArtifactPatch && text == j.Patch || name == proto.ArtifactTranscript && text == told
			if !printed && name != proto.ArtifactPortablePatch {
				section(w, fmt.Sprintf("Attempt %d, %s", a.Fence, name), text, full)
			}
		}
	}
}

func proposalRows(table *term.Table, c *results.Proposal) {
	if c == nil {
		return
	}
	table.Add("edit", strings.TrimSuffix(c.Family+", "+c.Class, ", "))
	table.Add("compiler", c.Compiler.String())
	if c.Said != nil {
		table.Add("arm says", c.Said.String())
	}
	if c.Repaired != nil {
		table.Add("repaired", c.Repaired.String())
	}
}

func answer(j *results.Job) string {
	if len(j.Answer) == 0 {
		return "(empty)"
	}
	lines := make([]string, len(j.Answer))
	for i, path := range j.Answer {
		mark := "    "
		if slices.Contains(j.Hits, path) {
			mark = "hit "
		}
		lines[i] = fmt.Sprintf("%3d %s%s", i+1, mark, path)
	}
	return list(lines)
}

func omitted(all []results.Omission) string {
	return listOf(all, func(o results.Omission) string { return o.Name + ": " + o.Reason })
}

func withReason(status, reason string) string {
	if reason == "" {
		return status
	}
	return status + " (" + reason + ")"
}

func list(items []string) string { return listOf(items, func(item string) string { return item }) }

// listOf gives each item a line.
func listOf[T any](items []T, line func(T) string) string {
	var b strings.Builder
	for _, item := range items {
		b.WriteString(term.Line(line(item)) + "\n")
	}
	return b.String()
}

// section prints a titled text, or nothing for an empty one.
func section(w io.Writer, title, text string, full bool) {
	text = strings.TrimRight(text, "\n")
	if text == "" {
		return
	}
	fmt.Fprintf(w, "\n%s\n", term.Line(title))
	printed := 0
	for line := range strings.Lines(text) {
		if !full && printed == briefLines {
			fmt.Fprintf(w, "  … %d more lines; --full prints them\n", strings.Count(text, "\n")+1-printed)
			return
		}
		if !full && len(line) > 1000 {
			line = fmt.Sprintf("%.1000s…", line)
		}
		fmt.Fprintln(w, "  "+strings.TrimSuffix(term.Block(line), "\n"))
		printed++
	}
}

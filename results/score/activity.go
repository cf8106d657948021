package score

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"assay/internal/transcript"
	"assay/proto"
)

// Activity is what scores need of a transcript.
type Activity struct {
	turns, toolCalls      int
	builds, tests, checks int
	// verdicts says of each verification since the first edit whether it was green, and latest of the very last one.
	verdicts []bool
	latest   bool
	// edited says that an edit was seen, and stale that one followed the last verification.
	edited, stale bool
	// proposed is the file whose new text fuse_check was last given, until the next edit or verification.
	proposed string
	closing  Closing
}

var (
	// An exit status may be hidden or wrong, so the output must show no failure either.
	red = regexp.MustCompile(`\berror [A-Z]+\d+|Build FAILED|Build failed|\b[1-9]\d* Error\(s\)|Failed!|\b[Ff]ailed: +[1-9]|Test Run (Aborted|Failed)|` +
		`Tests failed|^Command (is )?running in (the )?background|moved to the background`)
	built      = regexp.MustCompile(`Build succeeded|\b0 Error\(s\)`)
	passed     = regexp.MustCompile(`\b(Passed|succeeded): +[1-9]`)
	fuseClean  = regexp.MustCompile(`(?m)^clean: no errors`)
	fusePassed = regexp.MustCompile(`\b[1-9]\d* passed, 0 failed`)
	editTool   = regexp.MustCompile(`^(Edit|MultiEdit|Write|NotebookEdit)$|^mcp__.*__(edit|write|replace|insert|rename|delete|create_text)_`)
)

// ActivityOf reads what an agent did. A verification is a call that builds, tests or asks fuse_check.
func ActivityOf(t *transcript.Transcript) *Activity {
	a := &Activity{closing: ClosingOf(t.Final())}
	for _, turn := range t.Turns {
		if !turn.Subagent {
			a.turns++
		}
	}
	for _, c := range t.Calls() {
		// A call without a result was cut off by a limit, and told the agent nothing.
		if c.Answered && !c.Refused() {
			a.add(c)
		}
	}
	return a
}

func (a *Activity) add(c *transcript.Call) {
	if c.MCP() {
		a.toolCalls++
	}
	switch {
	case c.Tool == "Bash":
		a.script(c)
	case strings.HasSuffix(c.Tool, "__fuse_check"):
		a.checks++
		a.verify(!c.Failed && fuseClean.MatchString(c.Result))
		if c.Arg("content") != "" {
			a.proposed = c.Arg("file")
		}
	case strings.HasSuffix(c.Tool, "__fuse_test"):
		if strings.Contains(c.Result, "test(s) run") {
			a.tests++
		}
		a.verify(!c.Failed && fusePassed.MatchString(c.Result))
	case c.Failed:
	case editTool.MatchString(c.Tool), strings.HasSuffix(c.Tool, "__fuse_workspace") && c.Arg("action") == "apply":
		a.edit(cmp.Or(c.Arg("file_path"), c.Arg("file")))
	}
}

// script counts each build and test of a Bash call, and takes them together as one verification.
func (a *Activity) script(c *transcript.Call) {
	actions := actionsOf(c.Arg("command"), true)
	if c.Failed && len(actions) == 1 && actions[0] == (action{edits, true}) {
		return // such as a patch that does not apply
	}
	verifies, green, editsAfter := false, !red.MatchString(c.Result), false
	for _, action := range actions {
		switch action.kind {
		case edits:
			if editsAfter = verifies; !verifies {
				a.edit("")
			}
			continue
		case builds:
			a.builds++
			green = green && (action.ownStatus || built.MatchString(c.Result) || passed.MatchString(c.Result))
		case tests:
			a.tests++
			green = green && passed.MatchString(c.Result)
		}
		if editsAfter {
			a.edit("")
		}
		verifies, editsAfter, green = true, false, green && !(action.ownStatus && c.Failed)
	}
	if verifies {
		a.verify(green)
	}
	if editsAfter {
		a.edit("")
	}
}

func (a *Activity) verify(green bool) {
	if a.edited {
		a.verdicts = append(a.verdicts, green)
	}
	a.latest, a.stale, a.proposed = green, false, ""
}

// edit notes a change. fuse_check judges a text before it is written, so writing that file keeps its verdict.
func (a *Activity) edit(file string) {
	checked := a.proposed != "" && strings.HasSuffix("/"+proto.CleanPath(file), path.Join("/", proto.CleanPath(a.proposed)))
	if checked && !a.edited {
		a.verdicts = append(a.verdicts, a.latest)
	}
	a.edited, a.stale, a.proposed = true, !checked, ""
}

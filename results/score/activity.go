package score

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strings"

	"assay/internal/transcript"
	"assay/proto"
)

// Activity is what scores need of a transcript.
type Activity struct {
	turns, toolCalls, busy int
	// watchesBusy says that the arm declares which answers mean busy.
	watchesBusy           bool
	builds, tests, checks int
	// verdicts says of each verification since the first edit whether it was green, and latest of the very last one.
	verdicts []bool
	latest   bool
	// edited says that an edit was seen, and stale that one followed the last verification.
	edited, stale bool
	// proposed is the file whose new text a tool was last asked to verify, until the next edit or verification.
	proposed string
	closing  Closing
}

var (
	// An exit status may be hidden or wrong, so the output must show no failure either.
	red = regexp.MustCompile(`\berror [A-Z]+\d+|Build FAILED|Build failed|\b[1-9]\d* Error\(s\)|Failed!|\b[Ff]ailed: +[1-9]|` +
		`Test Run (Aborted|Failed)|Tests failed|^Command (is )?running in (the )?background|moved to the background`)
	built  = regexp.MustCompile(`Build succeeded|\b0 Error\(s\)`)
	passed = regexp.MustCompile(`\b(Passed|succeeded): +[1-9]`)
)

// ActivityOf reads what an agent did, by the rules of an arm that declares none.
func ActivityOf(t *transcript.Transcript) *Activity { return ActivityOfAgent(t, nil) }

// ActivityOfAgent reads what an agent did. A verification is a call that builds, tests, or asks a tool that the arm says verifies.
func ActivityOfAgent(t *transcript.Transcript, agent *proto.Agent) *Activity {
	a, rules := &Activity{closing: ClosingOf(t.Final()), watchesBusy: agent.GetBusy() != ""}, agent.RulesOrDefault()
	for _, turn := range t.Turns {
		if !turn.Subagent {
			a.turns++
		}
	}
	for _, c := range t.Calls() {
		switch {
		case !c.Answered || c.Refused: // cut off by a limit, or never run
		case c.Kind == transcript.Shell:
			a.script(c)
		case c.Kind == transcript.MCP:
			a.serverCall(c, rules, c.Matches(agent.GetBusy()))
		case c.Kind == transcript.Edit && !c.Failed:
			a.edit(c.Target)
		}
	}
	return a
}

// serverCall takes a call that both edits and verifies to have verified its own edit.
func (a *Activity) serverCall(c *transcript.Call, rules *proto.ToolRules, busy bool) {
	a.toolCalls++
	a.busy += int(Is(busy))
	failed := c.Failed || c.Matches(rules.Error)
	if rule := ruleFor(c, rules.Edits); rule != nil && !failed {
		a.edit(fileOf(c, rule))
	}
	rule := ruleFor(c, rules.Verifies)
	if rule == nil {
		return
	}
	a.checks += int(Is(rule.CountAs != ""))
	a.tests += int(Is(c.Matches(rule.RanTests)))
	a.verify(!failed && !busy && !c.Matches(rule.Red) && (rule.Green == "" || c.Matches(rule.Green)))
	if rule.Content != "" && c.Arg(rule.Content) != "" {
		a.proposed = fileOf(c, rule)
	}
}

func ruleFor(c *transcript.Call, rules []*proto.ToolRule) *proto.ToolRule {
	var args map[string]any
	_ = json.Unmarshal(c.Input, &args) // input that is no object has no arguments
	for _, rule := range rules {
		fits := rule.Names(c.ServerTool)
		for name, value := range rule.When {
			fits = fits && fmt.Sprint(args[name]) == value
		}
		if fits {
			return rule
		}
	}
	return nil
}

func fileOf(c *transcript.Call, rule *proto.ToolRule) string {
	return cmp.Or(c.Arg(rule.File), c.Arg("file"), c.Arg("file_path"))
}

// script counts each build and test of a shell call, and takes them together as one verification.
func (a *Activity) script(c *transcript.Call) {
	actions := actionsOf(c.Target, true)
	if c.Failed && len(actions) == 1 && actions[0] == (action{edits, true}) {
		return // such as a patch that does not apply
	}
	verifies, green, editsAfter := false, !red.MatchString(c.Result), false
	for _, action := range actions {
		switch action.kind {
		case edits:
			editsAfter = verifies
			if !verifies {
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

// edit notes a change. A tool may verify a text before it is written, so writing that file keeps the verdict.
func (a *Activity) edit(file string) {
	checked := a.proposed != "" && strings.HasSuffix("/"+proto.CleanPath(file), path.Join("/", proto.CleanPath(a.proposed)))
	if checked && !a.edited {
		a.verdicts = append(a.verdicts, a.latest)
	}
	a.edited, a.stale, a.proposed = true, !checked, ""
}

package sweep

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"assay/internal/strict"
	"assay/proto"
)

// Editor is an entry of an arm's edits.
type Editor struct {
	Tool string            `yaml:"tool"`
	When map[string]string `yaml:"when"`
	File string            `yaml:"file"`
}

// Verifier is an entry of an arm's verifies.
type Verifier struct {
	Editor   `yaml:",inline"`
	Green    string `yaml:"green"`
	Red      string `yaml:"red"`
	RanTests string `yaml:"ran_tests"`
	Content  string `yaml:"content"`
	CountAs  string `yaml:"count_as"`
}

// ToolRules returns what the arm declares about its servers' tools, or nil.
func (a Arm) ToolRules() *proto.ToolRules {
	if len(a.Verifies)+len(a.Edits) == 0 && a.Error == "" {
		return nil
	}
	rules := &proto.ToolRules{Error: a.Error}
	for _, v := range a.Verifies {
		rules.Verifies = append(rules.Verifies, &proto.ToolRule{
			Tool: v.Tool, When: v.When, File: v.File, Green: v.Green, Red: v.Red, RanTests: v.RanTests, Content: v.Content, CountAs: v.CountAs,
		})
	}
	for _, e := range a.Edits {
		rules.Edits = append(rules.Edits, &proto.ToolRule{Tool: e.Tool, When: e.When, File: e.File})
	}
	return rules
}

// checkToolRules looks only at what the sweep itself declares: an arm may inherit rules for tools that it leaves out.
func (s *Sweep) checkToolRules(a Arm, at strict.Place) error {
	rules := a.ToolRules()
	errs := []error{s.checkPattern(at, "busy", a.Busy), s.checkPattern(at, "error", a.Error)}
	check := func(key string, list []*proto.ToolRule) {
		if !s.Doc.Has(at.In(key)) {
			return
		}
		if len(list) == 0 {
			errs = append(errs, s.Doc.Errorf(at.In(key), "%s names no tool; add one, or leave it out", key))
		}
		for i, r := range list {
			in := at.In(key, i)
			errs = append(errs, s.checkToolRule(a, r, key == "verifies", in),
				s.checkPattern(in, "green", r.Green), s.checkPattern(in, "red", r.Red), s.checkPattern(in, "ran_tests", r.RanTests))
		}
	}
	check("verifies", rules.GetVerifies())
	check("edits", rules.GetEdits())
	return cmp.Or(errs...)
}

var toolPattern = regexp.MustCompile(`^[A-Za-z0-9*][A-Za-z0-9_*-]*$`)

func (s *Sweep) checkToolRule(a Arm, r *proto.ToolRule, verifies bool, at strict.Place) error {
	var listed []string
	offered := len(a.Plugins) > 0 // whose servers are not yet known
	for _, server := range a.Servers {
		listed, offered = append(listed, server.Tools...), offered || len(server.Tools) == 0 || slices.ContainsFunc(server.Tools, r.Names)
	}
	switch {
	case !toolPattern.MatchString(r.Tool) || strings.HasPrefix(r.Tool, "mcp__"):
		return s.Doc.Errorf(at, "this entry needs tool: with the server's own name for the tool, such as check_file, not %q", r.Tool)
	case len(a.Servers)+len(a.Plugins) == 0:
		return s.Doc.Errorf(at, "the arm has no mcp_servers:, so it has no tool %s; add the server", r.Tool)
	case !offered:
		return s.Doc.Errorf(at.In("tool"), "%s is not among the tools of the arm's servers; %s", r.Tool, strict.Suggest(r.Tool, listed))
	case verifies && r.Green == "" && r.Red == "":
		return s.Doc.Errorf(at, "%s needs green: or red:, a pattern for the answers that mean success or failure", r.Tool)
	case r.CountAs != "" && r.CountAs != proto.CountedChecks:
		return s.Doc.Errorf(at.In("count_as"), "there is no metric %q that counts a tool's calls; remove count_as", r.CountAs)
	}
	return nil
}

func (s *Sweep) checkPattern(at strict.Place, key, pattern string) error {
	if _, err := regexp.Compile(pattern); err != nil {
		return s.Doc.Errorf(at.In(key), "%s is not a pattern in Go's syntax: %w", key, err)
	}
	return nil
}

package proto

import (
	_ "embed"
	"path"

	"google.golang.org/protobuf/encoding/prototext"
)

// CountedChecks is the one metric that a [ToolRule] can count its tool's calls as.
const CountedChecks = "fuse_checks"

//go:embed undeclared.txtpb
var undeclared []byte

// RulesOrDefault returns the agent's rules, with the default for a list that it does not declare.
func (a *Agent) RulesOrDefault() *ToolRules {
	rules, own := new(ToolRules), a.GetRules()
	if err := prototext.Unmarshal(undeclared, rules); err != nil {
		panic(err)
	}
	rules.Error = own.GetError()
	if len(own.GetVerifies()) > 0 {
		rules.Verifies = own.Verifies
	}
	if len(own.GetEdits()) > 0 {
		rules.Edits = own.Edits
	}
	return rules
}

// Names reports whether the rule is about a server's tool.
func (r *ToolRule) Names(tool string) bool {
	matches, _ := path.Match(r.Tool, tool)
	return matches
}

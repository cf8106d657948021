package proto

import "time"

// DefaultTimeout limits one answer of an arm that sets no timeout.
const DefaultTimeout = 5 * time.Minute

// The kinds of arm.
const (
	KindCommand = "command"
	KindMCP     = "mcp"
	KindGrep    = "grep"
	KindBM25    = "bm25"
	// The agents' CLIs.
	KindClaude   = "claude"
	KindCodex    = "codex"
	KindOpencode = "opencode"
	KindCopilot  = "copilot"
	// Gold answers with the real change, and noop with no edit.
	KindGold = "gold"
	KindNoop = "noop"
	// Oracle is no user's arm: it stands for the .NET SDK in the jobs that verify and grade.
	KindOracle = "oracle"
)

// AgentKinds are the kinds that a model drives through a CLI.
var AgentKinds = []string{KindClaude, KindCodex, KindOpencode, KindCopilot}

// The built-in readers of a tool's output.
const (
	FormatAstGrep   = "ast-grep"
	FormatCodeGraph = "codegraph"
	FormatFuse      = "fuse"
)

// Formats lists the built-in readers.
var Formats = []string{FormatAstGrep, FormatCodeGraph, FormatFuse}

// BM25Defaults are the parameters of a bm25 arm, with their defaults.
var BM25Defaults = map[string]float64{"k1": 1.2, "b": 0.75, "path_weight": 3}

// Versioned reports whether the tool's version is known, so that its outcomes can be reused.
func (a *Arm) Versioned() bool {
	return a.Run == nil || a.Version != "" || a.VersionCommand != nil
}

// Package cli is what Assay must know of an agent's command-line program. The watchdog, the limits and
// the checkpoints are the worker's, and the same for every agent.
package cli

import (
	"time"

	"assay/internal/transcript"
	"assay/proto"
)

// CLI is one agent's program.
type CLI interface {
	transcript.Format
	// Program is its name on the PATH, with the command that installs it. The first word that --version prints is its version.
	Program() (name, install string)
	// CheckTool says why an arm cannot list this built-in tool, or is nil.
	CheckTool(name string) error
	// Command returns how to start it without a terminal, printing its events on standard output.
	Command(Launch) (argv []string, env map[string]string)
	// Input returns what to write to its standard input, so that it takes the prompt as plain text.
	Input(prompt string) string
	// SessionDir is the folder in HOME with the files from which it resumes. Those of a session have its id in their path.
	SessionDir() string
	// SessionHas reports whether these files, by their path in HOME, contain the results of the tool calls.
	SessionHas(files map[string][]byte, calls []string) bool
}

// Launch is what one process is started with.
type Launch struct {
	// Agent has its servers' placeholders filled in, and as MaxTurns the turns that are left.
	Agent *proto.Agent
	// Session is a UUID, and Resume says that its files are in HOME.
	Session string
	Resume  bool
	// Env is the arm's own. It cannot replace a variable that the measurement depends on.
	Env map[string]string
	// URL and Token lead to the gateway.
	URL, Token string
}

// ServerStart is how long an MCP server may take to connect.
const ServerStart = 3 * time.Minute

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
	// Program is its name on the PATH, with the command that installs it. The first number that --version prints is its version.
	Program() (name, install string)
	Traits() Traits
	// Check returns a setting that it cannot carry out, or nil.
	Check(*proto.Agent) *Unsupported
	// Command returns how to start it without a terminal, printing its events on standard output.
	Command(Launch) Process
	// Input returns what to write to its standard input, so that it takes the prompt as plain text.
	Input(prompt string) string
	// Offered reads a first request, from the names of its tools and from its text without the task.
	Offered(tools []string, text string) Offer
	// Session is given the files of the SessionDir by their path in HOME. It returns what a checkpoint needs of
	// them to resume a session, and whether that contains the results of the tool calls.
	Session(files map[string][]byte, id string, calls []string) (kept map[string][]byte, whole bool)
}

// Traits are the ways in which CLIs differ.
type Traits struct {
	// APIs are those that it speaks.
	APIs []string
	// SessionDir is the folder in HOME with the files from which it resumes.
	SessionDir string
	// Instructions are the paths of a repository's instruction files, and SkillDirs the folders of its skills.
	Instructions, SkillDirs []string
	// Announces says that it prints its start, with tools and servers, and the runs of its hooks. Otherwise the worker notes them.
	Announces bool
	// Terse says that its events have neither times nor the API's ids for calls.
	Terse bool
	// NoServer is what it writes to standard error when it exits because an MCP server did not start.
	NoServer string
	// Noise, if set, tells the lines that are left out of its transcripts.
	Noise func(line []byte) bool
}

// Launch is what one process is started with. Its paths are the box's.
type Launch struct {
	// Agent has its placeholders filled in, whole paths for its skills and plugins, and as MaxTurns the turns that are left.
	Agent *proto.Agent
	// Hooks are the ones to configure, if any.
	Hooks proto.Hooks
	// Session is a UUID, or the id that the CLI chose. Resume says that its files are in HOME, and Moved that it had another workspace.
	Session         string
	Resume, Moved   bool
	Home, Workspace string
	Repo            Repo
	// Env is the arm's own. It cannot replace a variable that the measurement depends on.
	Env map[string]string
	// URL and Token lead to the gateway.
	URL, Token string
}

// Repo is what a workspace has at the places that the [Traits] name, by path in the workspace.
type Repo struct {
	Instructions []string
	Skills       []*proto.Skill
}

// Process is a command, and what its HOME must contain: Files with their text, and Links with their targets.
type Process struct {
	Argv              []string
	Env, Files, Links map[string]string
}

// Offer is what a request tells the model that it has.
type Offer struct {
	// Tools are described to it, and it must search for the Deferred ones. A server whose tools are not even named has its prefix there.
	Tools, Deferred []string
	// Skills are named as the CLI lists them.
	Skills []string
	// Instructions says that an instruction file is there.
	Instructions bool
}

// ServerStart is how long an MCP server may take to connect.
const ServerStart = 3 * time.Minute

// Forever stands for no limit in a CLI's own timers. A request may wait at the gateway for hours, and only the watchdog
// can tell that from a stall.
const Forever = 2_000_000 * time.Second

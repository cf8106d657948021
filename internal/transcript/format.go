package transcript

import (
	"bytes"
	"time"
)

// Format is how one CLI prints a rollout.
type Format interface {
	// Title is the CLI's name in messages and versions.
	Title() string
	// ToolName returns what the CLI calls a server's tool. With no tool, it is how the names of all that server's tools begin.
	ToolName(server, tool string) string
	NewReader() Reader
}

// Reader turns the lines of one transcript into events. It passes over torn and unknown lines, and is also given the worker's notes.
type Reader interface {
	Read(line []byte, emit func(Event))
}

// Event is a [Start], [Session], [Message], [Answer], [Working], [Hook], [Denial], [Retry], [Note] or [End].
type Event any

// Start is the start of a process, with the Version of the CLI and its working directory.
type Start struct {
	Version string   `json:"version"`
	Model   string   `json:"model"`
	Dir     string   `json:"dir"`
	Tools   []string `json:"tools,omitempty"`
	Servers []Server `json:"servers,omitempty"`
	// Plugins are those that were loaded, and PluginErrors what the CLI said of the others.
	Plugins      []string `json:"-"`
	PluginErrors string   `json:"-"`
}

// Server is an MCP server, whose Status is [Connected] if it works.
type Server struct {
	Name   string `json:"name"`
	Status string `json:"status"`
}

// Connected is the status of a server that works.
const Connected = "connected"

// Session is the id that the CLI has chosen for its session.
type Session string

// Working says whether tools are running, where the calls do not show it: a CLI may print one only when it has ended,
// or let a command outlast its call.
type Working bool

// Message is a turn, or a part of one: the parts have the same ID.
type Message struct {
	ID string
	Turn
}

// Answer is the Result of a Call, as the model was given it.
type Answer struct {
	Call, Result string
	// A call that Failed may have been Refused unrun by the CLI, as for bad arguments, or have found its ServerGone.
	Failed, Refused, ServerGone bool
	// Ended is zero if the transcript does not say.
	Ended time.Time
}

// Denial is a call for which the CLI lacked the permission.
type Denial struct{ Tool string }

// Retry is a request that the CLI sends again.
type Retry struct{ Cause string }

// End is the CLI's last event, unless a background subagent goes on after it.
type End struct {
	Decision
	Failed bool
	Text   string
}

// stream turns output that arrives in pieces of any size into events.
type stream struct {
	format Format
	reader Reader
	emit   func(Event)
	rest   []byte
}

// Write takes the next piece, cut anywhere. It never fails.
func (s *stream) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		s.rest = append(s.rest, piece...)
		if piece[len(piece)-1] == '\n' {
			s.Flush()
		}
	}
	return len(data), nil
}

// Flush takes in a last line that has no newline. Call it when a process has ended.
func (s *stream) Flush() {
	note := ReadNote(s.rest)
	if note.Start != nil {
		s.emit(*note.Start)
	}
	if note.Hook != nil {
		s.emit(*note.Hook)
	}
	s.emit(note)
	s.reader.Read(s.rest, s.emit)
	s.rest = nil
}

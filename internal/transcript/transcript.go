// Package transcript is a rollout in one form, whichever CLI printed it: read live, for the watchdog, or whole, for scores.
package transcript

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Transcript is a rollout as far as it has been read, which may be the output of several processes,
// each resuming the one before. It is not safe for concurrent use.
type Transcript struct {
	stream
	// Start is the latest.
	Start
	Turns []*Turn
	// Session is empty unless the CLI chooses the id itself.
	Session string
	// Offer is empty in a transcript from before that was noted.
	Offer Offer
	Hooks []Hook
	// HooksLoaded says that the CLI has read the arm's hooks.
	HooksLoaded bool

	// usage is that of the next turn.
	usage    *Usage
	working  bool
	starts   []Start
	turns    map[string]*Turn // since the latest start, by message id
	running  map[string]bool
	calls    map[string]*Call
	answered map[string]bool
	denied   []string
	end      *End
}

// Turn is one answer of the model.
type Turn struct {
	Text     string
	Calls    []*Call
	Subagent bool
	// Parent is the call that started the subagent.
	Parent string
	// Model is the one that answered, as the API names it.
	Model string
	// At is zero, and Usage nil, if the transcript does not say. A subagent's turn has no usage.
	At    time.Time
	Usage *Usage
}

// Kind is what a tool is for, where that matters to a score.
type Kind int

// The kinds.
const (
	Other Kind = iota
	Shell
	Read
	Edit
	MCP
)

// Call is one use of a tool.
type Call struct {
	// Tool is the CLI's name for it, and ServerTool its MCP server's.
	ID, Tool, ServerTool string
	Kind                 Kind
	Input                json.RawMessage
	// Target is the script that it runs, or the file that it reads or edits.
	Target string
	// Skill is the one that it loads, and Subagent the one that it starts, both without their plugin's name.
	Skill, Subagent string
	// Began is zero if the transcript does not say.
	Began    time.Time
	Answered bool
	Answer
}

// New returns an empty transcript, to which a CLI's output is written.
func New(f Format) *Transcript {
	t := &Transcript{turns: map[string]*Turn{}, running: map[string]bool{}, calls: map[string]*Call{}, answered: map[string]bool{}}
	t.stream = stream{format: f, reader: f.NewReader(), emit: t.add}
	return t
}

// Parse reads a whole transcript.
func Parse(f Format, data []byte) *Transcript {
	t := New(f)
	_, _ = t.Write(data)
	t.Flush()
	return t
}

func (t *Transcript) add(event Event) {
	switch e := event.(type) {
	case Start:
		t.Start, t.starts, t.end = e, append(t.starts, e), nil
		clear(t.turns)
		clear(t.running)
	case Session:
		t.Session = string(e)
	case Note:
		t.note(e)
	case Message:
		t.message(e)
	case Working:
		t.working = bool(e)
	case Hook:
		if e.Event == HooksLoaded {
			t.HooksLoaded = true
		} else {
			t.Hooks = append(t.Hooks, e)
		}
	case Answer:
		t.answered[e.Call] = true
		delete(t.running, e.Call)
		if c := t.calls[e.Call]; c != nil {
			c.Answer, c.Answered = e, true
		}
	case Denial:
		t.denied = append(t.denied, e.Tool)
	case End:
		t.end, t.working = &e, false
		clear(t.running)
	}
}

func (t *Transcript) note(n Note) {
	if n.Offer != nil {
		t.Offer = *n.Offer
	}
	if n.Asks {
		t.end = nil
	}
	if n.Usage != nil {
		t.usage = n.Usage
	}
}

func (t *Transcript) message(m Message) {
	turn := t.turns[m.ID]
	if turn == nil {
		turn = &Turn{Subagent: m.Subagent, Parent: m.Parent, Model: m.Model, At: m.At}
		t.turns[m.ID], t.Turns = turn, append(t.Turns, turn)
		if !m.Subagent {
			turn.Usage, t.usage = t.usage, nil
		}
	}
	if !turn.Subagent {
		t.end = nil
	}
	turn.Text, turn.Calls = strings.TrimSpace(turn.Text+"\n"+m.Text), append(turn.Calls, m.Calls...)
	for _, c := range m.Calls {
		t.classify(c)
		t.calls[c.ID], t.running[c.ID] = c, true
	}
}

// Started reports whether the CLI has said which tools and servers it has.
func (t *Transcript) Started() bool { return len(t.starts) > 0 }

// Dirs returns the working directory of each start. Outside containers, a resumed rollout has several.
func (t *Transcript) Dirs() (dirs []string) {
	for _, start := range t.starts {
		dirs = append(dirs, start.Dir)
	}
	return dirs
}

// ToolRunning reports whether a call of the latest process awaits its result.
func (t *Transcript) ToolRunning() bool { return t.working || len(t.running) > 0 }

// HasAnswers reports whether the results of the calls with these ids have been read.
func (t *Transcript) HasAnswers(calls []string) bool {
	return !slices.ContainsFunc(calls, func(id string) bool { return !t.answered[id] })
}

// Ended reports whether an [End] has come, with no work after it.
func (t *Transcript) Ended() bool { return t.end != nil }

// Final returns the agent's closing words, or nothing if it did not end by itself.
func (t *Transcript) Final() string {
	if t.Ended() && t.end.Decision == (Decision{Step: Score}) {
		for _, turn := range slices.Backward(t.Turns) {
			if !turn.Subagent {
				return turn.Text
			}
		}
	}
	return ""
}

// Calls returns the calls of all turns in order, those of subagents too.
func (t *Transcript) Calls() (calls []*Call) {
	for _, turn := range t.Turns {
		calls = append(calls, turn.Calls...)
	}
	return calls
}

// Arg returns an argument that is a string.
func (c *Call) Arg(name string) string {
	var args map[string]any
	_ = json.Unmarshal(c.Input, &args) // Input that is no object has no arguments.
	text, _ := args[name].(string)
	return text
}

// Took returns the time from the call to its answer, and whether the transcript says.
func (c *Call) Took() (time.Duration, bool) {
	return max(0, c.Ended.Sub(c.Began)), !c.Began.IsZero() && !c.Ended.IsZero()
}

// Matches reports whether the call was answered with text that a pattern finds. An empty pattern finds nothing.
func (c *Call) Matches(pattern string) bool {
	if pattern == "" || !c.Answered {
		return false
	}
	found, _ := regexp.MatchString(pattern, c.Result) // the plan has checked it
	return found
}

// Succeeded returns the calls of a kind that were answered without an error, in order.
func (t *Transcript) Succeeded(kind Kind) []*Call {
	return slices.DeleteFunc(t.Calls(), func(c *Call) bool { return c.Kind != kind || !c.Answered || c.Failed })
}

package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"assay/internal/agentcli/cli"
	"assay/internal/transcript"
)

// event is the part of any line that we read. Which fields are set depends on its type.
type event struct {
	Type    string
	Subtype string
	Parent  string `json:"parent_tool_use_id"`
	Error   string
	// Synthetic marks a message that the CLI writes as the user, such as a skill's text.
	Synthetic bool `json:"isSynthetic"`
	Timestamp string
	Written   string `json:"written_at"`
	Message   struct {
		ID, Model  string
		Content    content
		StopReason string `json:"stop_reason"`
	}

	Model, Cwd   string
	Version      string `json:"claude_code_version"`
	Tools        []string
	Servers      []transcript.Server `json:"mcp_servers"`
	Plugins      []struct{ Name string }
	PluginErrors []struct{ Message string } `json:"plugin_errors"`

	Hook                    string `json:"hook_id"`
	HookEvent               string `json:"hook_event"`
	Output, Stderr, Outcome string
	ExitCode                int `json:"exit_code"`

	denial
	DenialType string `json:"decision_reason_type"`

	IsError    bool   `json:"is_error"`
	StopReason string `json:"stop_reason"`
	Terminal   string `json:"terminal_reason"`
	Status     int    `json:"api_error_status"`
	Result     string
	Errors     []string
	Denials    []denial `json:"permission_denials"`
}

// at is zero for an event without a time.
func (e *event) at() time.Time {
	at, _ := time.Parse(time.RFC3339, cmp.Or(e.Timestamp, e.Written))
	return at
}

// denial is a call that the CLI did not permit.
type denial struct {
	Tool string `json:"tool_name"`
	Call string `json:"tool_use_id"`
}

type block struct {
	Type, Text, ID, Name string
	Input                json.RawMessage
	Call                 string `json:"tool_use_id"`
	Content              content
	IsError              bool `json:"is_error"`
}

// content is a list of blocks, for which the API also takes a bare string.
type content []block

// UnmarshalJSON never fails, so that content of a shape unknown to us does not hide the rest of its event.
func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		_ = json.Unmarshal(data, &(*c)[0].Text)
	} else {
		_ = json.Unmarshal(data, (*[]block)(c))
	}
	return nil
}

func (c content) text() string {
	var texts []string
	for _, b := range c {
		if b.Type == "text" {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, "\n")
}

var initStart = []byte(`{"type":"system","subtype":"init"`)

// decode returns an empty event for a line that is none. A field of an unexpected type is left empty.
func decode(line []byte) *event {
	var e event
	if cli.Decode(line, &e) {
		return &e
	}
	// A process that was killed within a line is followed, on that line, by the one that resumed it.
	if at := bytes.LastIndex(line, initStart); at > 0 {
		return decode(line[at:])
	}
	return new(event)
}

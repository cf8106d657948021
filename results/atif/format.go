// Package atif writes a rollout in the Agent Trajectory Interchange Format, which trajectory viewers and analysers read.
package atif

import (
	"encoding/json"
	"time"
)

// Version is that of the format.
const Version = "ATIF-v1.8"

// Trajectory is a rollout, or a subagent's part of one.
type Trajectory struct {
	Version   string        `json:"schema_version"`
	Session   string        `json:"session_id,omitempty"`
	ID        string        `json:"trajectory_id"`
	Agent     Agent         `json:"agent"`
	Steps     []Step        `json:"steps"`
	Notes     string        `json:"notes,omitempty"`
	Totals    *Totals       `json:"final_metrics,omitempty"`
	Subagents []*Trajectory `json:"subagent_trajectories,omitempty"`
	Extra     *Job          `json:"extra,omitempty"`
}

// Job says which rollout a trajectory is, and how it ended.
type Job struct {
	Run     string `json:"run"`
	Suite   string `json:"suite"`
	Task    string `json:"task"`
	Arm     string `json:"arm"`
	Rollout int    `json:"rollout"`
	Job     int64  `json:"job"`
	// Status is a class, or "pending" while its grading is. Reason says why it is lost or skipped, and Limit which one ended it.
	Status    string             `json:"status"`
	Reason    string             `json:"reason,omitempty"`
	Limit     string             `json:"limit,omitempty"`
	Resumes   int                `json:"resumes,omitempty"`
	Rehearsal bool               `json:"rehearsal,omitempty"`
	Scores    map[string]float64 `json:"scores,omitempty"`
}

// Agent is the CLI.
type Agent struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Model   string `json:"model_name,omitempty"`
}

// Step is the prompt, or one answer of the model with the results of its calls.
type Step struct {
	ID          int       `json:"step_id"`
	At          time.Time `json:"timestamp,omitzero"`
	Source      string    `json:"source"`
	Model       string    `json:"model_name,omitempty"`
	Message     string    `json:"message"`
	Calls       []Call    `json:"tool_calls,omitempty"`
	Observation struct {
		Results []Result `json:"results"`
	} `json:"observation,omitzero"`
	Metrics *Metrics `json:"metrics,omitempty"`
}

// Call is one use of a tool. Its Arguments are an object.
type Call struct {
	ID        string          `json:"tool_call_id"`
	Tool      string          `json:"function_name"`
	Arguments json.RawMessage `json:"arguments"`
}

// Result is the answer to a call of the same step.
type Result struct {
	Call      string         `json:"source_call_id"`
	Content   string         `json:"content"`
	Subagents []Reference    `json:"subagent_trajectory_ref,omitempty"`
	Extra     map[string]any `json:"extra,omitempty"`
}

// Reference names one of a trajectory's Subagents.
type Reference struct {
	ID string `json:"trajectory_id"`
}

// Metrics are what a step cost. Prompt includes the tokens that were read from the cache, and those written to it.
type Metrics struct {
	Prompt     int64            `json:"prompt_tokens"`
	Completion int64            `json:"completion_tokens"`
	Cached     int64            `json:"cached_tokens"`
	USD        float64          `json:"cost_usd"`
	Extra      map[string]int64 `json:"extra,omitempty"`
}

// Totals are what a rollout cost. The counts of tokens are nil unless its steps account for them all.
type Totals struct {
	Prompt     *int64         `json:"total_prompt_tokens,omitempty"`
	Completion *int64         `json:"total_completion_tokens,omitempty"`
	Cached     *int64         `json:"total_cached_tokens,omitempty"`
	USD        *float64       `json:"total_cost_usd,omitempty"`
	Steps      int            `json:"total_steps"`
	Extra      map[string]any `json:"extra"`
}

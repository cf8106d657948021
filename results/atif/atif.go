package atif

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"assay/internal/transcript"
	"assay/proto"
)

// Rollout is what a trajectory needs besides the transcript.
type Rollout struct {
	Job
	// Agent is the kind of CLI.
	Agent, Prompt, Notes string
	// Metered is nil for a rollout that was lost. Spent is what all its attempts cost.
	Metered *proto.Rollout
	Spent   float64
}

// Of returns a rollout's trajectory.
func Of(t *transcript.Transcript, r Rollout) *Trajectory {
	r.Limit, r.Resumes = r.Metered.GetLimit(), int(r.Metered.GetResumes())
	agent := Agent{r.Agent, cmp.Or(t.Version, "unknown"), cmp.Or(r.Metered.GetModel(), t.Model)}
	root := begin(fmt.Sprintf("%s-%d", r.Run, r.Job.Job), agent, r.Prompt)
	root.Session, root.Notes, root.Extra = cmp.Or(r.Metered.GetSession(), t.Session, root.ID), r.Notes, &r.Job
	// delegated has the subagents' trajectories, by the call that started each.
	ids, delegated := map[string]int{}, map[string]*Trajectory{}
	for _, turn := range t.Turns {
		own := root
		if turn.Subagent {
			if delegated[turn.Parent] == nil {
				delegated[turn.Parent] = root.delegate(new(transcript.Call))
			}
			own = delegated[turn.Parent]
		}
		for _, c := range turn.Calls {
			if delegates(c) {
				delegated[c.ID] = own.delegate(c)
			}
		}
		own.add(turn, delegated, ids)
	}
	root.Totals = totals(root.Steps, r)
	return root
}

func begin(id string, agent Agent, prompt string) *Trajectory {
	return &Trajectory{Version: Version, ID: id, Agent: agent, Steps: []Step{{ID: 1, Source: "user", Message: prompt}}}
}

func delegates(c *transcript.Call) bool { return c.Subagent != "" || c.Tool == proto.ToolSubagent }

// delegate begins the trajectory of the subagent that a call starts.
func (t *Trajectory) delegate(c *transcript.Call) *Trajectory {
	agent := Agent{Name: cmp.Or(c.Subagent, "subagent"), Version: t.Agent.Version}
	sub := begin(fmt.Sprintf("%s-subagent-%d", t.ID, len(t.Subagents)+1), agent, c.Arg("prompt"))
	t.Subagents = append(t.Subagents, sub)
	return sub
}

// add appends a turn. A CLI may use a call's id again after a resume, so ids counts them, and a repeated one gets a number.
func (t *Trajectory) add(turn *transcript.Turn, delegated map[string]*Trajectory, ids map[string]int) {
	step := Step{ID: len(t.Steps) + 1, At: turn.At.UTC(), Source: "agent", Model: turn.Model, Message: turn.Text}
	if u := turn.Usage; u != nil {
		step.Metrics = &Metrics{u.Input + u.CacheRead + u.CacheWrite, u.Output, u.CacheRead, u.USD,
			map[string]int64{"cache_creation_input_tokens": u.CacheWrite}}
	}
	for _, c := range turn.Calls {
		id := c.ID
		ids[id]++
		if ids[id] > 1 {
			id = fmt.Sprintf("%s#%d", id, ids[id])
		}
		step.Calls = append(step.Calls, Call{id, c.Tool, arguments(c.Input)})
		result := Result{Call: id, Content: c.Result}
		if c.Failed {
			result.Extra = map[string]any{"is_error": true}
		}
		if delegates(c) {
			result.Subagents = []Reference{{delegated[c.ID].ID}}
		}
		if c.Answered || result.Subagents != nil {
			step.Observation.Results = append(step.Observation.Results, result)
		}
	}
	t.Steps = append(t.Steps, step)
}

// arguments wraps input that is no object, such as the text of a patch.
func arguments(input json.RawMessage) json.RawMessage {
	switch input = bytes.ToValidUTF8(bytes.TrimSpace(input), []byte("\uFFFD")); {
	case len(input) == 0 || string(input) == "null":
		return json.RawMessage("{}")
	case input[0] == '{':
		return input
	}
	return fmt.Appendf(nil, `{"input":%s}`, input)
}

// totals has only the sum of the tokens where steps lack their usage, as a subagent's do.
func totals(steps []Step, r Rollout) *Totals {
	var sum Metrics
	for _, step := range steps {
		m := cmp.Or(step.Metrics, &Metrics{})
		sum.Prompt, sum.Completion, sum.Cached = sum.Prompt+m.Prompt, sum.Completion+m.Completion, sum.Cached+m.Cached
	}
	t := &Totals{Steps: len(steps), Extra: map[string]any{"all_attempts_cost_usd": r.Spent}}
	if r.Metered == nil {
		return t
	}
	t.USD, t.Extra["total_tokens"] = &r.Metered.Usd, r.Metered.Tokens
	if sum.Prompt+sum.Completion == r.Metered.Tokens {
		t.Prompt, t.Completion, t.Cached = &sum.Prompt, &sum.Completion, &sum.Cached
	}
	return t
}

var unsafe = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// FileName is safe on any system, and differs for each job.
func (j Job) FileName() string {
	safe := func(name string) string { return strings.Trim(unsafe.ReplaceAllString(name, "-"), "-") }
	return fmt.Sprintf("%d.%.60s.%.60s.%d.json", j.Job, safe(j.Task), safe(j.Arm), j.Rollout)
}

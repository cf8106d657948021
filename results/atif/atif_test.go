package atif

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/internal/agentcli"
	"assay/internal/testenv"
	"assay/internal/transcript"
	"assay/proto"
)

// document is a trajectory as another program reads it.
type document struct {
	Version string `json:"schema_version"`
	ID      string `json:"trajectory_id"`
	Agent   struct{ Name, Version string }
	Steps   []struct {
		ID        int `json:"step_id"`
		Source    string
		Timestamp *time.Time
		Message   *string
		Model     string `json:"model_name"`
		Metrics   map[string]any
		Calls     []struct {
			ID        string `json:"tool_call_id"`
			Name      string `json:"function_name"`
			Arguments map[string]any
		} `json:"tool_calls"`
		Observation *struct {
			Results []struct {
				Call string `json:"source_call_id"`
				Refs []struct {
					ID string `json:"trajectory_id"`
				} `json:"subagent_trajectory_ref"`
			}
		}
	}
	Subagents []document `json:"subagent_trajectories"`
}

// check asserts the format's rules, and returns the number of the model's answers and of its calls.
func (d document) check(t *testing.T) (turns, calls int) {
	rule := func(holds bool, what string) {
		if !holds {
			t.Errorf("in %s: %s", d.ID, what)
		}
	}
	rule(d.Version == "ATIF-v1.8" && d.Agent.Name != "" && d.Agent.Version != "" && len(d.Steps) > 0, "a required field is missing")
	subagents, steps := map[string]bool{}, map[string]int{}
	for _, sub := range d.Subagents {
		rule(sub.ID != "" && !subagents[sub.ID], "a subagent has no id of its own")
		ownTurns, ownCalls := sub.check(t)
		subagents[sub.ID], turns, calls = true, turns+ownTurns, calls+ownCalls
	}
	for i, step := range d.Steps {
		rule(step.ID == i+1 && step.Message != nil, "a step is out of order, or has no message")
		rule(step.Timestamp == nil || step.Timestamp.Year() > 2000, "a time is made up")
		rule(step.Source == "agent" || step.Source == "user" && step.Model == "" && step.Metrics == nil && step.Calls == nil, "a step's source")
		for _, c := range step.Calls {
			rule(c.ID != "" && steps[c.ID] == 0 && c.Name != "" && c.Arguments != nil, "a call lacks a name, arguments or an id of its own")
			steps[c.ID] = step.ID
		}
		if step.Observation == nil {
			continue
		}
		rule(step.Observation.Results != nil, "an observation has no results")
		for _, result := range step.Observation.Results {
			rule(steps[result.Call] == step.ID, "a result is of no call of its step")
			for _, ref := range result.Refs {
				rule(subagents[ref.ID], "a reference names no subagent")
			}
		}
	}
	return turns + len(d.Steps) - 1, calls + len(steps)
}

func checked(t *testing.T, kind, said string, metered *proto.Rollout) *Trajectory {
	read := transcript.Parse(agentcli.ByKind[kind], []byte(said))
	trajectory := Of(read, Rollout{Agent: kind, Prompt: "Do it.", Metered: metered})
	data, err := json.Marshal(trajectory)
	testenv.Check(t, err)
	var d document
	testenv.Check(t, json.Unmarshal(data, &d))
	if turns, calls := d.check(t); turns != len(read.Turns) || calls != len(read.Calls()) {
		t.Errorf("%d turns and %d calls, want %d and %d", turns, calls, len(read.Turns), len(read.Calls()))
	}
	return trajectory
}

func TestRecordingsPassTheRules(t *testing.T) {
	files, _ := filepath.Glob("../../internal/agentcli/*/testdata/*.jsonl")
	if len(files) == 0 {
		t.Fatal("there are no recordings")
	}
	for _, file := range files {
		kind := filepath.Base(filepath.Dir(filepath.Dir(file)))
		t.Run(kind+"/"+filepath.Base(file), func(t *testing.T) {
			said, err := os.ReadFile(file)
			testenv.Check(t, err)
			checked(t, kind, string(said), nil)
		})
	}
}

func TestAResumedRolloutWithItsUsage(t *testing.T) {
	segment := string(transcript.Note{Start: &transcript.Start{Version: "1"}}.Line()) + `{"type":"thread.started"}` + "\n" +
		string(transcript.Note{Usage: &transcript.Usage{Input: 1, Output: 2, CacheRead: 10, CacheWrite: 100, USD: 0.5}}.Line()) +
		`{"type":"item.completed","item":{"id":"item_0","type":"mcp_tool_call","server":"s","tool":"t","arguments":"text"}}` + "\n"
	got := checked(t, proto.KindCodex, segment+segment, &proto.Rollout{Tokens: 226, Usd: 1})
	if c, m := got.Steps[2].Calls[0], got.Steps[2].Metrics; string(c.Arguments) != `{"input":"text"}` || m.Prompt != 111 || m.Cached != 10 {
		t.Errorf("the call %+v, with %+v", c, m)
	}
	if sum := got.Totals; *sum.Prompt != 222 || *sum.Completion != 4 || *sum.Cached != 20 || *sum.USD != 1 {
		t.Errorf("the totals: %+v", sum)
	}
	sum := checked(t, proto.KindCodex, segment, &proto.Rollout{Tokens: 226}).Totals
	if sum.Prompt != nil || sum.Extra["total_tokens"] != int64(226) {
		t.Errorf("the totals of steps that lack some usage: %+v", sum)
	}
}

func TestASubagentHasItsOwnTrajectory(t *testing.T) {
	got := checked(t, proto.KindClaude, strings.Join([]string{
		`{"type":"assistant","message":{"id":"1","content":[{"type":"tool_use","id":"a","name":"Agent",` +
			`"input":{"subagent_type":"kit:scout","prompt":"Look."}},{"type":"tool_use","id":"c","name":"Agent"}]}}`,
		`{"type":"assistant","parent_tool_use_id":"c","message":{"id":"4","content":"Beside it."}}`,
		`{"type":"assistant","parent_tool_use_id":"a","message":{"id":"2","content":[{"type":"tool_use","id":"b","name":"Read"}]}}`,
		`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","content":"Seen."}]}}`,
		`{"type":"assistant","message":{"id":"3","content":"Done."}}`,
	}, "\n"), nil)
	sub := got.Subagents[0]
	if got.Subagents[1].Steps[1].Message != "Beside it." || sub.Agent.Name != "scout" ||
		sub.Steps[0].Message != "Look." || sub.Steps[1].Calls[0].Tool != "Read" ||
		!slices.Equal(got.Steps[1].Observation.Results[0].Subagents, []Reference{{sub.ID}}) || got.Steps[2].Message != "Done." {
		t.Errorf("got %+v, with %+v", got, sub)
	}
}

func TestAFileNameIsSafe(t *testing.T) {
	got := Job{Job: 7, Task: "../Lib@ab12", Arm: `mine[agent=codex]\`, Rollout: 2}.FileName()
	if got != "7.Lib-ab12.mine-agent-codex.2.json" {
		t.Error(got)
	}
}

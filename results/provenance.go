package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/internal/mask"
	"assay/internal/term"
	"assay/proto"
	"assay/results/score"
)

// UnknownEndpoint stands for the endpoint of work that was stored without one.
const UnknownEndpoint = "unknown"

// tally is what is counted of an arm's jobs besides their scores. All but the spend is of scored rollouts.
type tally struct {
	Driven
	authors Authors
	offers  offers
	// toolsets are the digests that they ran with, versions what the tool called itself, and limits their dollar limits.
	toolsets, versions, models map[string]bool
	limits                     map[float64]bool
	// endpoints and prompts count them by where and how they were asked.
	endpoints, prompts map[string]int
	// failures counts the failed ones by class.
	failures map[string]int
	// unclear counts those whose last message is neither a claim of success nor an admission.
	unclear int
	// shortened counts those that met their dollar limit early, because some of it went to turns that were thrown away.
	shortened int
}

func newTally() tally {
	return tally{toolsets: map[string]bool{}, versions: map[string]bool{}, models: map[string]bool{}, limits: map[float64]bool{},
		endpoints: map[string]int{}, prompts: map[string]int{}, failures: map[string]int{}}
}

func (t *tally) add(arm *proto.Arm, r *Rollout, scores score.Scores) {
	t.toolsets[r.Job.Toolset], t.versions[r.Job.Outcome.ToolVersion] = true, true
	t.unclear += int(scores[score.SaidUnclearRate])
	if driven := r.Driven(); driven != nil {
		rollout := driven.Rollout
		t.models[rollout.Model], t.limits[rollout.UsdLimit] = true, true
		t.Resumed += min(int(rollout.Resumes), 1)
		t.Restarted += min(int(rollout.Restarts), 1)
		t.endpoints[cmp.Or(driven.Endpoint, UnknownEndpoint)]++
		t.prompts[cmp.Or(rollout.Prompt, arm.GetAgent().GetPrompt())]++
		if rollout.WastedUsd > 0 {
			t.shortened++
		}
	} else if judged := r.Steps[proto.StepAssess]; len(judged.GetJudgements()) > 0 {
		t.endpoints[cmp.Or(judged.Endpoint, UnknownEndpoint)]++
	}
}

// describeOrigins says of each arm what it ran with, and notes what a reader would not expect.
func (t *table) describeOrigins(s *Suite, rehearsal bool) {
	for i, spec := range t.suite.Arms {
		arm, own := &s.Arms[i], t.tallies[i]
		arm.Files, arm.settings = spec.Files, (&proto.Toolset{Arm: spec}).Digest()
		if !rehearsal {
			arm.Endpoint = joinKeys(own.endpoints)
			s.noteEndpoints(arm.Arm, cmp.Or(spec.Agent, t.suite.Judge.GetAgent()), own.endpoints)
		}
		if spec.Agent == nil {
			continue
		}
		arm.Prompt = spec.Agent.Template()
		if t.suite.Imported == "" {
			arm.Agent, arm.Provider, arm.Treatments = spec.Kind, spec.Agent.ProviderName(), treatmentsOf(spec.Agent)
		}
		if earlier := own.prompts[spec.Agent.Prompt]; earlier > 0 && arm.Prompt != spec.Agent.Prompt {
			if len(own.prompts) == 1 {
				arm.Prompt = spec.Agent.Prompt
			}
			s.notef("%s of %s had a default prompt that asks for no status line.", term.Count(earlier, "rollout"), arm.Arm)
		}
		if own.shortened > 0 {
			s.notef("%s of %s met the dollar limit early, since it also counts the turns that a restart or a fault threw away.",
				term.Count(own.shortened, "rollout"), arm.Arm)
		}
		if own.unclear > 0 {
			s.notef("In %d of %s of %s, the last message says neither that the change is done nor that it is not; false_done leaves those at 0.",
				own.unclear, term.Count(arm.Jobs.Scored, "rollout"), arm.Arm)
		}
	}
}

func treatmentsOf(a *proto.Agent) (all []string) {
	add := func(given bool, text string) {
		if given {
			all = append(all, text)
		}
	}
	for name := range a.McpServers {
		add(true, "server "+name)
	}
	for _, skill := range a.Skills {
		add(skill.Plugin == "", "skill "+skill.Name)
	}
	for _, plugin := range a.Plugins {
		add(true, "plugin "+plugin.Name)
	}
	for _, name := range a.Programs {
		add(true, "program "+name)
	}
	add(a.Instructions != "", "instructions")
	add(a.SystemPrompt != "", "system_prompt")
	add(len(proto.ParseHooks(a.Hooks)) > 0, "hooks")
	add(a.Effort != "", "effort "+a.Effort)
	add(a.RepoSetup, "repo_setup")
	add(a.ToolSearch, "tool_search")
	slices.Sort(all)
	return all
}

func (s *Suite) noteEndpoints(arm string, agent *proto.Agent, endpoints map[string]int) {
	unlike := map[string]string{proto.ProviderAnthropic: ", which is not Anthropic's API", proto.ProviderOpenAI: ", which is not OpenAI's API"}
	for _, endpoint := range slices.Sorted(maps.Keys(endpoints)) {
		switch answers := term.Count(endpoints[endpoint], "answer"); endpoint {
		case proto.DefaultEndpoint, proto.OpenAIEndpoint:
		case UnknownEndpoint:
			s.notef("The model's endpoint is unknown for %s of %s, stored by a version of Assay that did not record it.", answers, arm)
		default:
			s.notef("For %s of %s, the model was called at %s%s.", answers, arm, endpoint, unlike[agent.ProviderName()])
		}
	}
}

func (s *Suite) notef(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

// Setting is one thing that an arm ran with.
type Setting struct{ Name, Value string }

// Settings returns what an arm ran with, always under the same names and in the same order. A value may be empty.
func (a Arm) Settings() []Setting {
	return []Setting{
		{"version", a.Version}, {"model", cmp.Or(a.Driven, &Driven{}).Model}, {"endpoint", a.Endpoint},
		{"sandbox", a.Sandbox}, {"image", a.Image}, {"files", a.Files}, {"prompt", a.Prompt},
		{"CLI", a.Agent}, {"provider", a.Provider}, {"treatments", strings.Join(a.Treatments, ", ")},
	}
}

// SettingChange is a setting of an arm that differs between two runs.
type SettingChange struct{ Name, Was, Is string }

// ChangesSince returns how the arm differs from itself in another run. If only its other settings do, such as
// its command or its variables, that is one change named "settings", between two hashes.
func (a Arm) ChangesSince(earlier Arm) (changes []SettingChange) {
	was, inSweep := earlier.Settings(), false
	for i, is := range a.Settings() {
		if is.Value != was[i].Value {
			changes = append(changes, SettingChange{is.Name, was[i].Value, is.Value})
			inSweep = inSweep || slices.Contains([]string{"model", "files", "prompt", "CLI", "provider", "treatments"}, is.Name)
		}
	}
	if a.settings != earlier.settings && a.settings != "" && earlier.settings != "" && !inSweep {
		changes = append(changes, SettingChange{"settings", earlier.settings[:8], a.settings[:8]})
	}
	return changes
}

// hideVariables masks the values of the arms' variables, wherever the scorecard could have them.
func (c *Scorecard) hideVariables(plan *proto.Plan) {
	m := mask.OfPlan(plan)
	c.Sweep, c.Detail = mask.Sweep(plan), m.Text(c.Detail)
	for i := range c.Suites {
		for n := range c.Suites[i].Arms {
			arm := &c.Suites[i].Arms[n]
			for r := range arm.Reasons {
				arm.Reasons[r].Detail = m.Text(arm.Reasons[r].Detail)
			}
			if mask.IsHidden(plan.Suites[i].Arms[n]) { // it came from an archive, so its settings cannot be compared
				arm.settings = ""
			}
		}
	}
}

// Hide masks the job's evidence.
func (j *Job) Hide(m mask.Mask) {
	j.Detail = m.Text(j.Detail)
	if j.Session != nil {
		j.Session.Transcript = m.Text(j.Session.Transcript)
	}
	for i := range j.Attempts {
		j.Attempts[i].Detail = m.Text(j.Attempts[i].Detail)
		for name, text := range j.Attempts[i].Artifacts {
			j.Attempts[i].Artifacts[name] = m.Text(text)
		}
	}
}

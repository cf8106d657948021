package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/results/score"
	"assay/results/stats"
	"assay/results/use"
)

// Use is what an arm's agent made of its treatments, over the scored Rollouts that have a transcript.
type Use struct {
	Rollouts int `json:"rollouts"`
	// Total is for any of the Tools. Its kind is "any".
	Total ToolUse   `json:"total"`
	Tools []ToolUse `json:"tools"`
	// Warnings say what was never used, mostly failed or was not loaded.
	Warnings []string `json:"warnings,omitempty"`
}

// ToolUse is the use of one tool, skill, hook, subagent or program.
type ToolUse struct {
	use.Tool
	// Offered, Called and Used count the rollouts that had it, that called it, and that got an answer which was neither an error nor busy.
	Offered int `json:"offered"`
	Called  int `json:"called"`
	Used    int `json:"used"`
	// These count calls. Errors include those that the CLI refused.
	Calls      int `json:"calls"`
	Errors     int `json:"errors"`
	Busy       int `json:"busy"`
	Unanswered int `json:"unanswered"`
	// MeanChars and MeanMS are the size and the time of an answer, where the transcripts have them.
	MeanChars *float64 `json:"mean_chars"`
	MeanMS    *float64 `json:"mean_ms"`
	// Named counts the rollouts in which an answer named a file of the real change. It is nil where none could be checked.
	Named *int `json:"named_changed_file"`
	// NotCausal splits the rollouts by whether they used it, which the agent chose.
	NotCausal UseSplit `json:"not_causal"`
}

// UseSplit is the suite's deciding Metric and the cost, in the rollouts that used a tool and in the others.
type UseSplit struct {
	Metric  string  `json:"metric"`
	With    UseSide `json:"with_use"`
	Without UseSide `json:"without_use"`
}

// UseSide has the means over some rollouts, which are averaged within each task first.
type UseSide struct {
	Rollouts int    `json:"rollouts"`
	Score    *Value `json:"score"`
	Cost     *Value `json:"cost_usd"`
}

// offers counts an arm's rollouts by what they had, which is too much to keep for each.
type offers struct {
	tools                  map[use.Tool]int
	ignored                map[string]bool
	rollouts, any, noSetup int
}

func (o *offers) add(offer use.Offer) {
	if o.tools == nil {
		o.tools, o.ignored = map[use.Tool]int{}, map[string]bool{}
	}
	o.rollouts, o.any, o.noSetup = o.rollouts+1, o.any+min(len(offer.Tools), 1), o.noSetup+int(score.Is(offer.NoSetup))
	for _, tool := range offer.Tools {
		o.tools[tool]++
	}
	for _, name := range offer.Ignored {
		o.ignored[name] = true
	}
}

// describeUse adds each arm's use, and repeats its warnings beside the verdicts that it is part of.
func (t *table) describeUse(s *Suite) {
	var tools []ToolUse
	warnings := make([][]string, len(s.Arms))
	for i := range s.Arms {
		u := t.use(i)
		u.Warnings = u.warnings(s.Arms[i].Arm, t.tallies[i].offers)
		if len(u.Tools)+len(u.Warnings) > 0 {
			s.Arms[i].Use, warnings[i], tools = u, u.Warnings, append(tools, u.Tools...)
		}
	}
	for i, d := range s.Differences {
		if d.Conclusion != nil {
			d.Conclusion.Warnings = slices.Concat(warnings[i+1], warnings[t.baselines[i+1]])
		}
	}
	if len(s.Differences) == 0 { // there is no verdict for them to stand beside
		s.Notes = append(s.Notes, slices.Concat(warnings...)...)
	}
	// That metric counts only MCP calls, so its zeros would read as if the other tools had not been used.
	if len(tools) > 0 && !slices.ContainsFunc(tools, func(u ToolUse) bool { return u.Kind == use.MCP }) {
		s.Scorer.Headline = slices.DeleteFunc(slices.Clone(s.Scorer.Headline), func(name string) bool { return name == score.ToolUseRate })
	}
}

func (t *table) use(arm int) *Use {
	had, offered := t.tallies[arm].offers, map[use.Tool]int{}
	if had.rollouts == 0 {
		return &Use{}
	}
	maps.Copy(offered, had.tools)
	for _, r := range t.rows {
		for _, job := range r.Cells[arm].Jobs {
			for tool := range cmp.Or(job.Use, &use.Rollout{}).Called {
				offered[tool] = had.tools[tool]
				if server := tool.Whole(); server != tool { // a row for the server alone gives way to those of its tools
					offered[tool] += had.tools[server]
					delete(offered, server)
				}
			}
		}
	}
	u := &Use{Rollouts: had.rollouts, Tools: []ToolUse{}}
	u.Total = t.toolUse(arm, use.Tool{Kind: "any"}, had.any, func(r *use.Rollout) use.Counts { return r.Total })
	for tool, rollouts := range offered {
		u.Tools = append(u.Tools, t.toolUse(arm, tool, rollouts, func(r *use.Rollout) use.Counts { return r.Called[tool] }))
	}
	slices.SortFunc(u.Tools, func(a, b ToolUse) int { return cmp.Or(b.Calls-a.Calls, strings.Compare(a.String(), b.String())) })
	return u
}

func (t *table) toolUse(arm int, tool use.Tool, offered int, counts func(*use.Rollout) use.Counts) ToolUse {
	var sum use.Counts
	u, named := ToolUse{Tool: tool, Offered: offered}, 0
	for _, r := range t.rows {
		for _, job := range r.Cells[arm].Jobs {
			if job.Use != nil {
				own := counts(job.Use)
				sum, named, u.Called = sum.Plus(own), named+min(own.Named, 1), u.Called+min(own.Calls, 1)
			}
		}
	}
	u.Calls, u.Errors, u.Busy, u.Unanswered = sum.Calls, sum.Errors, sum.Busy, sum.Unanswered
	if answers := sum.Calls - sum.Unanswered; answers > 0 {
		u.MeanChars = new(float64(sum.Chars) / float64(answers))
	}
	if sum.Took > 0 {
		u.MeanMS = new(1000 * sum.Took.Seconds() / float64(sum.Timed))
	}
	if sum.Checked > 0 {
		u.Named = &named
	}
	u.NotCausal = UseSplit{t.scorer.Deciding(),
		t.side(arm, func(r *use.Rollout) bool { return counts(r).Used() }), t.side(arm, func(r *use.Rollout) bool { return !counts(r).Used() })}
	u.Used = u.NotCausal.With.Rollouts
	return u
}

func (t *table) side(arm int, has func(*use.Rollout) bool) (side UseSide) {
	var scores, costs []stats.Task
	for _, r := range t.rows {
		scored, cost := stats.Task{Repo: r.Repo}, stats.Task{Repo: r.Repo}
		for _, job := range r.Cells[arm].Jobs {
			if job.Use == nil || !has(job.Use) {
				continue
			}
			side.Rollouts, cost.Rollouts, cost.Value = side.Rollouts+1, cost.Rollouts+1, cost.Value+max(0, job.usd)
			if job.Value != nil {
				scored.Rollouts, scored.Value = scored.Rollouts+1, scored.Value+*job.Value
			}
		}
		scores, costs = appendMean(scores, scored), appendMean(costs, cost)
	}
	if len(scores) > 0 {
		side.Score = new(t.valueOf(estimators[t.scorer.Metric(t.scorer.Deciding()).Kind](scores)))
	}
	if len(costs) > 0 {
		side.Cost = new(t.valueOf(stats.Amount(costs)))
	}
	return side
}

// appendMean takes a task whose value is still a sum.
func appendMean(tasks []stats.Task, sum stats.Task) []stats.Task {
	if sum.Rollouts == 0 {
		return tasks
	}
	sum.Value /= float64(sum.Rollouts)
	return append(tasks, sum)
}

// warnings call a server unused only if none of its tools was called.
func (u *Use) warnings(arm string, had offers) (all []string) {
	warn := func(format string, args ...any) { all = append(all, fmt.Sprintf(format, args...)) }
	var unused, failing []string
	for _, tool := range u.Tools {
		called := slices.ContainsFunc(u.Tools, func(o ToolUse) bool { return o.Whole() == tool.Whole() && o.Calls > 0 })
		if name := tool.Whole().String(); !called && !slices.Contains(unused, name) {
			unused = append(unused, name)
		}
		if failed := tool.Errors + tool.Busy + tool.Unanswered; 2*failed > tool.Calls {
			failing = append(failing, fmt.Sprintf("%s (%d of %d)", tool, failed, tool.Calls))
		}
	}
	if len(unused) > 0 {
		warn("In %s, %s never used %s.", term.Count(u.Rollouts, "rollout"), arm, firstFew(unused))
	}
	if len(failing) > 0 {
		warn("In %s, most calls got an error, a busy answer or none from %s.", arm, firstFew(failing))
	}
	if len(had.ignored) > 0 {
		warn("The index commands of %s installed %s, which the agent does not load; give such files as instructions: or skills:.",
			arm, firstFew(slices.Sorted(maps.Keys(had.ignored))))
	}
	if had.noSetup > 0 {
		warn("In %d of %s of %s, repo_setup found no instructions or skills to load.", had.noSetup, term.Count(u.Rollouts, "rollout"), arm)
	}
	return all
}

func firstFew(names []string) string {
	const few = 4
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}

package plan

import (
	"context"
	"fmt"
	"slices"
	"time"

	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/proto"
)

// needle asks questions whose answers a rule can check.
var needle = definition{
	question: "agent",
	kinds:    []string{proto.KindCommand, proto.KindMCP, proto.KindClaude},
	agent: sweep.Arm{
		Model: "claude-sonnet-4-6", MaxTurns: 25, Timeout: 10 * time.Minute, Tools: readingTools,
		Prompt: "Answer this about the repository in the working directory:\n\n{{query}}\n\n" +
			"Use your tools, and edit nothing. End with the answer alone: the paths of the files, one a line, or the number.",
	},
	keys: []string{"types", "keep_absent", "model", "prompt"},
	settings: func(_ *sweep.Suite, s *proto.Suite) {
		s.Tree, s.Settings = sweep.TreePinned, &proto.Settings{Candidates: 20}
	},
	resolve: func(sw *sweep.Sweep, e *sweep.Suite, _ *proto.Suite) error {
		for i, name := range e.Types {
			if !slices.Contains(proto.NeedleTypes, name) {
				return sw.Doc.Errorf(e.Place.In("types", i), "unknown type %q; %s", name, strict.Suggest(name, proto.NeedleTypes))
			}
		}
		return nil
	},
	repos: askedRepos("files of needle tasks (repo, tasks)"),
	tasks: func(ctx context.Context, r *repository, e *sweep.Suite, s *proto.Suite) ([]*proto.Task, error) {
		tasks, err := pinnedTasks(ctx, r, e, s)
		return slices.DeleteFunc(tasks, func(t *proto.Task) bool {
			return len(e.Types) > 0 && !slices.Contains(e.Types, t.Labels[proto.LabelType])
		}), err
	},
	finish: func(_ context.Context, _ *repository, e *sweep.Suite, t *proto.Task) error {
		if rule := t.Truth.Needle; len(rule.Wanted) > 0 && !e.KeepAbsent {
			if rule.Wanted = slices.DeleteFunc(rule.Wanted, func(p string) bool { return slices.Contains(t.Truth.Absent, p) }); len(rule.Wanted) == 0 {
				t.Skip = &proto.Skip{Reason: proto.ReasonTaskInvalid, Detail: "the tree has none of the files that the task wants, so there is nothing to find"}
			}
		}
		return nil
	},
	review: func(e *sweep.Suite, s *proto.Suite) {
		reportAbsent(e, s)
		unchecked := 0
		for _, t := range s.Tasks {
			if rule := t.Truth.Needle; t.Skip == nil && len(rule.Wanted) == 0 && rule.Number == nil {
				unchecked++
			}
		}
		if unchecked > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("The rules of %d of the %d tasks want no particular file or number, so a wrong answer can pass them.", unchecked, len(s.Tasks)))
		}
	},
	jobs: func(d *drafter) {
		for arm, rollout := range d.cells() {
			d.addAnswer(arm, rollout)
		}
	},
}

func (d *drafter) addAnswer(arm *proto.Arm, rollout int) int {
	subjects := string(proto.Encode(&proto.Task{Subjects: d.Task.Subjects}))
	return d.add(job{step: proto.StepAnswer, arm: arm, rollout: rollout, inputs: []string{subjects}, scope: reuseOf(arm)})
}

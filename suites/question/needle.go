package question

import (
	"context"
	"fmt"
	"slices"
	"time"

	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/suites"
	"assay/suites/retrieval"
)

// needle asks questions whose answers a rule can check.
var needle = suites.Definition{
	Name:        proto.SuiteNeedle,
	About:       "Can a tool answer a question about the code whose answer is some files or a number?",
	Arms:        retrieval.AgentArms,
	Scorer:      needleScorer,
	NamesAbsent: true,
	Kinds:       append([]string{proto.KindCommand, proto.KindMCP}, proto.AgentKinds...),
	Agent: sweep.Arm{
		Model: "claude-sonnet-4-6", MaxTurns: 25, Timeout: 10 * time.Minute, Tools: retrieval.ReadingTools,
		Prompt: "Answer this about the repository in the working directory:\n\n{{query}}\n\n" +
			"Use your tools, and edit nothing. End with the answer alone: the paths of the files, one a line, or the number.",
	},
	Keys: []string{"types", "keep_absent", "model", "prompt"},
	Settings: func(_ *sweep.Suite, s *proto.Suite) {
		s.Tree, s.Settings = sweep.TreePinned, &proto.Settings{Candidates: 20}
	},
	Resolve: func(sw *sweep.Sweep, e *sweep.Suite, _ *proto.Suite) error {
		for i, name := range e.Types {
			if !slices.Contains(proto.NeedleTypes, name) {
				return sw.Doc.Errorf(e.Place.In("types", i), "unknown type %q; %s", name, strict.Suggest(name, proto.NeedleTypes))
			}
		}
		return nil
	},
	Repos: suites.AskedRepos("files of needle tasks (repo, tasks)"),
	Tasks: func(ctx context.Context, r *suites.Repository, e *sweep.Suite, s *proto.Suite) ([]*proto.Task, error) {
		tasks, err := suites.PinnedTasks(ctx, r, e, s)
		return slices.DeleteFunc(tasks, func(t *proto.Task) bool {
			return len(e.Types) > 0 && !slices.Contains(e.Types, t.Labels[proto.LabelType])
		}), err
	},
	Finish: func(_ context.Context, _ *suites.Repository, e *sweep.Suite, t *proto.Task) error {
		if rule := t.Truth.Needle; len(rule.Wanted) > 0 && !e.KeepAbsent {
			rule.Wanted = slices.DeleteFunc(rule.Wanted, func(p string) bool { return slices.Contains(t.Truth.Absent, p) })
			if len(rule.Wanted) == 0 {
				t.Skip = suites.Invalid("the tree has none of the files that the task wants, so there is nothing to find")
			}
		}
		return nil
	},
	Review: func(e *sweep.Suite, s *proto.Suite) {
		suites.ReportAbsent(e, s)
		unchecked := 0
		for _, t := range s.Tasks {
			if rule := t.Truth.Needle; t.Skip == nil && len(rule.Wanted) == 0 && rule.Number == nil {
				unchecked++
			}
		}
		if unchecked > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("The rules of %d of the %d tasks want no particular file or number, so a wrong answer can pass "+
				"them.", unchecked, len(s.Tasks)))
		}
	},
	Jobs: func(d *suites.Drafter) { d.AskAll(proto.StepAnswer, subjects(d.Task)) },
}

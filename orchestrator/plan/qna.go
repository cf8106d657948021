package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/proto"
)

const defaultJudge = "claude-sonnet-4-6"

// qna asks free-text questions, and has a model grade each answer by its rubric.
var qna = definition{
	question: "agent",
	kinds:    []string{proto.KindCommand, proto.KindMCP, proto.KindClaude},
	agent: sweep.Arm{
		Model: "claude-sonnet-4-6", MaxTurns: 40, Timeout: 15 * time.Minute, Tools: []string{"Read", "Bash", "Grep", "Glob"},
		Prompt: "Answer this question about the repository in the working directory:\n\n{{query}}\n\n" +
			"Use whichever of your tools suit the work; there is no network. Only your last message is read, so put the whole answer in it.",
	},
	keys: []string{"judge", "model", "prompt"},
	settings: func(e *sweep.Suite, s *proto.Suite) {
		model := sweep.ModelID(cmp.Or(e.Judge, defaultJudge))
		s.Tree, s.Settings = sweep.TreePinned, &proto.Settings{Candidates: 20}
		s.Judge = &proto.Arm{Name: proto.KindJudge, Kind: proto.KindJudge, Agent: &proto.Agent{Model: model}}
		s.Notes = append(s.Notes, fmt.Sprintf("These scores are model-judged: %s graded each answer, one item of its rubric at a time.", model))
	},
	resolve: func(sw *sweep.Sweep, e *sweep.Suite, s *proto.Suite) error {
		if model := s.Judge.Agent.Model; sw.Price(model) == nil {
			return sw.Doc.Errorf(e.Place.In("judge"), "the judge %q has no price, so no budget could hold; add it to prices:, or check the name: %s",
				model, strict.Suggest(model, sw.PricedModels()))
		}
		return nil
	},
	repos:  askedRepos("questions with rubrics (folders or JSONL)"),
	tasks:  questionTasks,
	graded: true,
	finish: func(ctx context.Context, r *repository, e *sweep.Suite, t *proto.Task) error {
		tree, err := r.tree(ctx, t.Commit)
		if err == nil && r.Repo.Questions[e.Suite].Reveals(tree.entries) {
			t.Skip = &proto.Skip{Reason: proto.ReasonTaskInvalid, Detail: "its tree has a file named as one that holds the answers; give the questions no commit, and that file is hidden"}
		}
		return err
	},
	jobs: func(d *drafter) {
		asked := []string{string(proto.Encode(&proto.Task{Query: d.Task.Query, Rubric: d.Task.Rubric}))}
		for arm, rollout := range d.cells() {
			answer := d.addAnswer(arm, rollout)
			d.add(job{step: proto.StepAssess, arm: arm, rollout: rollout, tool: d.suite.Judge, unprompted: true,
				inputs: asked, needs: []int{answer}, readsNeeds: true})
		}
	},
}

// questionTasks puts each question to its own commit, or to the pinned tree if it has none.
func questionTasks(ctx context.Context, r *repository, e *sweep.Suite, s *proto.Suite) ([]*proto.Task, error) {
	asked := r.Repo.Questions[e.Suite].Tasks
	if !slices.ContainsFunc(asked, func(t *proto.Task) bool { return t.Commit != "" }) {
		return pinnedTasks(ctx, r, e, s)
	}
	tasks, commits := make([]*proto.Task, len(asked)), make([]string, len(asked))
	for i, t := range asked {
		tasks[i], commits[i] = proto.Clone(t), cmp.Or(t.Commit, r.Repo.Commit, "HEAD")
	}
	ids, err := r.Git.Resolve(ctx, commits...)
	if err != nil {
		return nil, err
	}
	for i, t := range tasks {
		if t.Repo, t.Commit = r.proto, ids[i]; t.Commit == "" {
			t.Skip = &proto.Skip{Reason: proto.ReasonTreeMissing, Detail: fmt.Sprintf("the copy of %s lacks commit %s", r.Repo.Name, commits[i])}
		}
	}
	return tasks, nil
}

package question

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/score"
	"assay/suites"
	"assay/suites/retrieval"
)

const defaultJudge = "claude-sonnet-4-6"

// qna asks free-text questions, and has a model grade each answer by its rubric.
var qna = suites.Definition{
	Name:   proto.SuiteQnA,
	About:  "Does a free-text answer meet its rubric, as graded by a model?",
	Arms:   retrieval.AgentArms,
	Scorer: qnaScorer,
	Kinds:  append([]string{proto.KindCommand, proto.KindMCP}, proto.AgentKinds...),
	Agent: sweep.Arm{
		Model: "claude-sonnet-4-6", MaxTurns: 40, Timeout: 15 * time.Minute, Tools: []string{"Read", "Bash", "Grep", "Glob"},
		Prompt: "Answer this question about the repository in the working directory:\n\n{{query}}\n\n" +
			"Use whichever of your tools suit the work; there is no network. Only your last message is read, so put the whole answer in it.",
	},
	Keys: []string{"judge", "model", "prompt"},
	Settings: func(e *sweep.Suite, s *proto.Suite) {
		model := sweep.ModelID(cmp.Or(e.Judge, defaultJudge))
		s.Tree, s.Settings = sweep.TreePinned, &proto.Settings{Candidates: 20}
		s.Judge = &proto.Arm{Name: proto.KindJudge, Kind: proto.KindJudge, Agent: &proto.Agent{Model: model}}
		s.Notes = append(s.Notes, fmt.Sprintf("These scores are model-judged: %s graded each answer, one item of its rubric at a time.", model))
	},
	Resolve: func(sw *sweep.Sweep, e *sweep.Suite, s *proto.Suite) error {
		if model := s.Judge.Agent.Model; sw.Price(model) == nil {
			return sw.Doc.Errorf(e.Place.In("judge"), "the judge %q has no price, so no budget applies; add it to prices:, or check the name: %s",
				model, strict.Suggest(model, sw.PricedModels()))
		}
		return nil
	},
	Repos:  suites.AskedRepos("questions with rubrics (folders or JSONL)"),
	Tasks:  questionTasks,
	Graded: true,
	Finish: func(ctx context.Context, r *suites.Repository, e *sweep.Suite, t *proto.Task) error {
		tree, err := r.Tree(ctx, t.Commit)
		if err == nil && r.Repo.Questions[e.Suite].Reveals(tree.Entries) {
			t.Skip = suites.Invalid("its tree has a file named as one that holds the answers; give the questions no commit, and that file is hidden")
		}
		return err
	},
	Jobs: func(d *suites.Drafter) {
		asked := []string{string(proto.Encode(&proto.Task{Query: d.Task.Query, Rubric: d.Task.Rubric}))}
		for arm, rollout := range d.Cells() {
			answer := d.Ask(proto.StepAnswer, arm, rollout, subjects(d.Task))
			d.Add(suites.Job{Step: proto.StepAssess, Arm: arm, Rollout: rollout, Tool: d.Suite.Judge, Unprompted: true,
				Inputs: asked, Needs: []int{answer}, ReadsNeeds: true})
		}
	},
}

// questionTasks puts each question to its own commit, or to the pinned tree if it has none.
func questionTasks(ctx context.Context, r *suites.Repository, e *sweep.Suite, s *proto.Suite) ([]*proto.Task, error) {
	asked := r.Repo.Questions[e.Suite].Tasks
	if !slices.ContainsFunc(asked, func(t *proto.Task) bool { return t.Commit != "" }) {
		return suites.PinnedTasks(ctx, r, e, s)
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
		t.Repo, t.Commit = r.Spec, ids[i]
		if t.Commit == "" {
			t.Skip = &proto.Skip{Reason: proto.ReasonTreeMissing, Detail: fmt.Sprintf("the copy of %s lacks commit %s", r.Repo.Name, commits[i])}
		}
	}
	return tasks, nil
}

// The names say who judged, so that no table, export or gate can show these numbers without that.
const (
	judgedPass  = "model_judged_pass_rate"
	judgedItems = "model_judged_item_rate"
)

func qnaScorer(*proto.Suite) score.Scorer {
	return score.Scorer{
		Headline: []string{judgedPass, judgedItems, "latency_ms", score.CostUSD, score.ModelTokens}, Score: scoreQnA,
		Metrics: append(metrics(judgedPass, judgedItems), answerMetrics...),
	}
}

// scoreQnA counts an item without a judgement as failed. Only an empty answer has such, and so scores 0.
func scoreQnA(r score.Rollout) score.Scores {
	s, judgements := scoreAnswer(r), r.Steps[proto.StepAssess].GetJudgements()
	met, resolved := 0, true
	for i, c := range r.Task.Rubric {
		if i < len(judgements) && judgements[i].Yes != c.Negative {
			met++
		} else if !c.Optional {
			resolved = false
		}
	}
	s[judgedPass] = score.Is(resolved)
	s.AddShare(judgedItems, met, len(r.Task.Rubric))
	return s
}

package retrieval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"assay/internal/git"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/score"
	"assay/suites"
)

// review asks for the context of a change's diff, on the tree that the change led to.
var review = suites.Definition{
	Name:            "review",
	About:           "Which context does the reviewer of this diff need?",
	Arms:            &sweep.ArmSet{Name: "review", Files: files, Placeholders: []string{"base", "budget", "diff"}},
	Scorer:          reviewScorer,
	Imported:        imported,
	NotesIndexModes: true,
	Kinds:           []string{proto.KindCommand, proto.KindMCP, proto.KindGrep, proto.KindBM25, proto.KindDiff},
	Keys:            []string{"token_budget", "candidates", "restore"},
	Settings: func(e *sweep.Suite, s *proto.Suite) {
		s.Tree = sweep.TreeHead
		s.Settings = &proto.Settings{
			Review: true, Restore: e.Restore, Candidates: cmp.Or(e.Candidates, 1000), TokenBudget: cmp.Or(e.TokenBudget, 25_000),
		}
		s.Notes = append(s.Notes,
			"Recall is 1 by construction for an arm that returns the files of the diff, which is both its input and the truth. Only a reading "+
				"set tells useful context from noise.",
			fmt.Sprintf("The budget is %d tokens. tokens counts all the text that an arm returned.", s.Settings.TokenBudget))
	},
	Tasks:     suites.ChangeTasks,
	PerChange: true,
	Finish:    finishReview,
	Jobs:      func(d *suites.Drafter) { d.AskAll(proto.StepRetrieve, d.Task.Change.Base) },
}

func finishReview(ctx context.Context, r *suites.Repository, e *sweep.Suite, t *proto.Task) error {
	if err := setTruth(ctx, r, e, t, allFiles); err != nil || t.Skip != nil {
		return err
	}
	if _, err := r.Git.Output(ctx, "merge-base", "--is-ancestor", t.Change.Base, t.Commit); git.Refused(err) {
		t.Skip = suites.Invalid("the change's base is no ancestor of it, so the workspace would not hold the base")
		return nil
	} else if err != nil {
		return err
	}
	if err := setReadingSet(ctx, r, t); err != nil {
		return err
	}
	return r.Need(ctx, t, t.Change.Base)
}

// setReadingSet widens the truth by the source files that the corpus says a reviewer must read.
func setReadingSet(ctx context.Context, r *suites.Repository, t *proto.Task) error {
	change := r.Change(t.Id)
	if len(change.ReadingSet) == 0 {
		return nil
	}
	tree, err := r.Tree(ctx, t.Commit)
	if err != nil {
		return err
	}
	wider := slices.Clone(t.Truth.Files)
	for _, given := range change.ReadingSet {
		key := proto.PathKey(proto.CleanPath(given))
		at := slices.IndexFunc(tree.Entries, func(e git.Entry) bool { return proto.PathKey(e.Path) == key })
		if at < 0 && !slices.ContainsFunc(change.Files, func(f git.FileChange) bool { return proto.PathKey(f.Old) == key }) {
			return change.Errorf("the reading set names %q, which is not in the tree of %.10s; give paths from the repository's root",
				given, t.Commit)
		}
		if at >= 0 && proto.HasExtension(key, t.Repo.Extensions) && !slices.Contains(wider, proto.Text(tree.Entries[at].Path)) {
			wider = append(wider, proto.Text(tree.Entries[at].Path))
		}
	}
	t.Truth.ReadingSet = wider
	return nil
}

// reviewScorer scores context as retrieval does files, without ranks and refusals, and again by the reading set of a task that has one.
func reviewScorer(suite *proto.Suite) score.Scorer {
	all := metrics("f1", "recall", "precision", "reading_f1", "reading_recall", "reading_precision", "tokens", "over_budget_rate", "files",
		"file_tokens", "claimed_tokens", "latency_ms", "index_ms", "startup_ms", "timeout_rate")
	names := score.Names(all)
	control := &score.Control{
		Files: answer, Why: score.AnyQuestion,
		Value: func(ranks []int, length, truth int) float64 { return 2 * float64(len(ranks)) / float64(length+truth) },
	}
	return score.Scorer{Metrics: all, Headline: names[:9:9], Control: control, Score: func(r score.Rollout) score.Scores {
		s := scoreRetrieval(r)
		maps.DeleteFunc(s, func(name string, _ float64) bool { return !slices.Contains(names, name) })
		s["over_budget_rate"] = score.Is(s["tokens"] > float64(suite.Settings.GetTokenBudget()))
		if wider := score.Compare(answer(r), r.Task.Truth.GetReadingSet()).Scores(); len(wider) > 0 {
			s["reading_f1"], s["reading_recall"], s["reading_precision"] = wider["f1"], wider["recall"], wider["precision"]
		}
		return s
	}}
}

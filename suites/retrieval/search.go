package retrieval

import (
	"context"
	"slices"
	"strings"

	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/score"
	"assay/suites"
)

// search is retrieval whose queries and truth come from query files.
var search = suites.Definition{
	Name:        proto.SuiteSearch,
	About:       "Which files are relevant to this query?",
	Arms:        Arms,
	Scorer:      searchScorer,
	Imported:    imported,
	NamesAbsent: true,
	Kinds:       Kinds,
	Agent: searching("Find the files of the repository in the working directory that are most relevant to this search:\n\n{{query}}\n\n" +
		"Search with your tools, and edit nothing. End with the paths of at most {{limit}} files, one a line, the most relevant first."),
	Keys: []string{"candidates", "token_budget", "keep_absent", "model", "prompt", "restore"},
	Settings: func(e *sweep.Suite, s *proto.Suite) {
		s.Tree = sweep.TreePinned
		retrievalSettings(e, s)
	},
	Repos: suites.AskedRepos("query files (repo, queries)"),
	Tasks: suites.PinnedTasks,
	Finish: func(_ context.Context, _ *suites.Repository, e *sweep.Suite, t *proto.Task) error {
		if len(t.Truth.Files) == 0 && (!e.KeepAbsent || len(t.Truth.Absent) == 0) {
			t.Skip = suites.Invalid("the tree has none of the query's relevant files, so there is nothing to find")
		}
		return nil
	},
	Review: suites.ReportAbsent,
	Jobs:   func(d *suites.Drafter) { d.AskAll(proto.StepRetrieve) },
}

// searchScorer scores ranked files at fixed depths. No query is without signal, so nothing is said of those.
func searchScorer(suite *proto.Suite) score.Scorer {
	s := filesScorer("mrr_at_10", "precision_at_10", "recall_at_20", "latency_ms")
	s.Metrics = slices.Concat(metrics("mrr_at_10", "precision_at_10"),
		slices.DeleteFunc(s.Metrics, func(m score.Metric) bool { return strings.HasPrefix(m.Name, "low_signal") }))
	s.Derive = nil
	s.Score = func(r score.Rollout) score.Scores {
		scores := scoreRetrieval(r)
		delete(scores, "low_signal_recall")
		delete(scores, "low_signal_precision")
		within := score.Compare(answer(r), r.Task.Truth.GetFiles()).HitsWithin(10)
		scores["precision_at_10"], scores["mrr_at_10"] = float64(within)/10, score.Is(within > 0)*scores["mrr"]
		return scores
	}
	return ranked(suite, s)
}

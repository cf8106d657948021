package retrieval

import (
	"context"

	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/suites"
)

// search is retrieval whose queries and truth come from query files.
func search() suites.Definition {
	def := ofChanges(allFiles)
	def.Name, def.About = proto.SuiteSearch, "Which files are relevant to this query?"
	def.Scorer, def.NamesAbsent = searchScorer, true
	def.Agent.Prompt = "Find the files of the repository in the working directory that are most relevant to this search:\n\n{{query}}\n\n" +
		"Search with your tools, and edit nothing. End with the paths of at most {{limit}} files, one a line, the most relevant first."
	def.Keys = []string{"candidates", "token_budget", "keep_absent", "model", "prompt", "restore"}
	def.Settings = func(e *sweep.Suite, s *proto.Suite) {
		s.Tree = sweep.TreePinned
		retrievalSettings(e, s)
	}
	def.Resolve, def.PerChange = nil, false
	def.Repos, def.Tasks, def.Review = suites.AskedRepos("query files (repo, queries)"), suites.PinnedTasks, suites.ReportAbsent
	def.Finish = func(_ context.Context, _ *suites.Repository, e *sweep.Suite, t *proto.Task) error {
		if len(t.Truth.Files) == 0 && (!e.KeepAbsent || len(t.Truth.Absent) == 0) {
			t.Skip = suites.Invalid("the tree has none of the query's relevant files, so there is nothing to find")
		}
		return nil
	}
	return def
}

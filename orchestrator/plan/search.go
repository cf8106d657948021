package plan

import (
	"context"

	"assay/orchestrator/sweep"
	"assay/proto"
)

// search is retrieval whose queries and truth come from query files.
func search() definition {
	def := retrieval(allFiles)
	def.agent.Prompt = "Find the files of the repository in the working directory that are most relevant to this search:\n\n{{query}}\n\n" +
		"Search with your tools, and edit nothing. End with the paths of at most {{limit}} files, one a line, the most relevant first."
	def.keys = []string{"candidates", "token_budget", "keep_absent", "model", "prompt", "restore"}
	def.settings = func(e *sweep.Suite, s *proto.Suite) {
		s.Tree = sweep.TreePinned
		retrievalSettings(e, s)
	}
	def.resolve, def.perChange = nil, false
	def.repos, def.tasks, def.review = askedRepos("query files (repo, queries)"), pinnedTasks, reportAbsent
	def.finish = func(_ context.Context, _ *repository, e *sweep.Suite, t *proto.Task) error {
		if len(t.Truth.Files) == 0 && (!e.KeepAbsent || len(t.Truth.Absent) == 0) {
			t.Skip = &proto.Skip{Reason: proto.ReasonTaskInvalid, Detail: "the tree has none of the query's relevant files, so there is nothing to find"}
		}
		return nil
	}
	return def
}

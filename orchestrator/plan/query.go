package plan

import (
	"slices"

	"assay/corpus"
	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/proto"
)

// What a suite of changes may ask with.
const (
	queryTitle = "title"
	queryIssue = "issue"
)

func resolveQuery(s *sweep.Sweep, e *sweep.Suite, suite *proto.Suite) error {
	if kinds := []string{queryTitle, queryIssue}; e.Query != "" && !slices.Contains(kinds, e.Query) {
		return s.Doc.Errorf(e.Place.In("query"), "unknown query %q; %s", e.Query, strict.Suggest(e.Query, kinds))
	}
	if e.Query == queryIssue {
		suite.Notes = append(suite.Notes, "The query is the text of the change's issue, not its title. It may name the files or the fix.")
	}
	return nil
}

// askWithIssue skips a change that has no issue, since its title would mix two kinds of question in one figure.
func askWithIssue(t *proto.Task, c corpus.Change) {
	if t.Query = proto.Text(c.Issue); t.Query == "" && t.Skip == nil {
		t.Skip = &proto.Skip{Reason: proto.ReasonTaskInvalid,
			Detail: "the change has no issue: in the corpus; `assay corpus mine` adds those that GitHub has, given ASSAY_GITHUB_TOKEN"}
	}
}

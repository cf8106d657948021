package suites

import (
	"context"
	"fmt"
	"slices"

	"assay/corpus"
	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/proto"
)

// ResolveQuery checks the query: of a suite whose tasks are changes.
func ResolveQuery(s *sweep.Sweep, e *sweep.Suite, suite *proto.Suite) error {
	if e.Query != "" && !slices.Contains(proto.Queries, e.Query) {
		return s.Doc.Errorf(e.Place.In("query"), "unknown query %q; %s", e.Query, strict.Suggest(e.Query, proto.Queries))
	}
	if e.Query == proto.QueryIssue {
		suite.Notes = append(suite.Notes, proto.NoteQueryIssue)
	}
	return nil
}

// askWithIssue skips a change that has no issue, since its title would mix two kinds of question in one figure.
func askWithIssue(t *proto.Task, c corpus.Change) {
	t.Query = proto.Text(c.Issue)
	if t.Query == "" && t.Skip == nil {
		t.Skip = Invalid("the change has no issue: in the corpus; `assay corpus mine` adds those that GitHub has, given ASSAY_GITHUB_TOKEN")
	}
}

// ChooseQuery puts a change's statement or message in place of its title, where the suite asks for that.
// A SWE-bench instance has only its problem statement.
func (r *Repository) ChooseQuery(ctx context.Context, e *sweep.Suite, def *Definition, t *proto.Task) error {
	c := r.Change(t.Id)
	if !def.PerChange || c == nil || c.Instance != nil {
		return nil
	}
	switch {
	case e.Query == proto.QueryMessage:
		message, err := r.Message(ctx, c.Head)
		if err != nil {
			return fmt.Errorf("read the message of %s: %w", t.Id, err)
		}
		t.Query, t.Wording = message, &proto.Wording{Source: proto.QueryMessage, Title: c.Title}
	case e.Query == proto.QueryStatement && c.Statement == "":
		t.Skip = Invalid("the change has no statement: in the corpus")
	case e.Query == proto.QueryStatement, e.Query == "" && def.PrefersStatement && c.Statement != "":
		t.Query, t.Wording = c.Statement, &proto.Wording{Source: proto.QueryStatement, Title: c.Title, Author: c.StatementBy}
	}
	if t.Wording != nil && t.Labels["bucket"] == corpus.NoSignal { // or a tool would be right to refuse the query
		t.Labels["bucket"] = corpus.Bucket(t.Query)
	}
	return nil
}

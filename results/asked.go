package results

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/corpus"
	"assay/internal/term"
	"assay/proto"
	"assay/suites"
)

// Asked says what a suite's tasks were asked with.
type Asked struct {
	// With counts the tasks by "statement", "title", "message" or "issue".
	With map[string]int `json:"with"`
	// StatementBy counts the statements by who wrote them, where the corpus says.
	StatementBy map[string]int `json:"statement_by,omitempty"`
	// Thin are the tasks of a loop suite whose text is unlikely to say what behaviour is wanted.
	Thin []string `json:"thin,omitempty"`
}

// ThinFix is what to do about a text that is too thin.
const ThinFix = "Give the change a statement: or a title: in the corpus, or ask with query: message."

// askedWith returns one of [proto.Queries], for the task of a change.
func askedWith(s *proto.Suite, t *proto.Task) string {
	switch {
	case t.Wording != nil:
		return t.Wording.Source
	case slices.Contains(s.Notes, proto.NoteQueryIssue):
		return proto.QueryIssue
	case t.HasStatement():
		return proto.QueryStatement
	}
	return proto.QueryTitle
}

// Add counts a task. A suite that grades no edit is counted only if it asks with something other than titles.
func (a *Asked) Add(s *proto.Suite, t *proto.Task) {
	with, graded := askedWith(s, t), suites.Named(s.Suite).Edits
	if s.Imported != "" || (!graded && with == proto.QueryTitle) {
		return
	}
	if a.With == nil {
		a.With, a.StatementBy = map[string]int{}, map[string]int{}
	}
	a.With[with]++
	if author := t.Wording.GetAuthor(); author != "" {
		a.StatementBy[author]++
	}
	if graded && corpus.IsThin(t.Query) {
		at, _ := slices.BinarySearch(a.Thin, t.Id)
		a.Thin = slices.Insert(a.Thin, at, t.Id)
	}
}

var queryNames = map[string]string{
	proto.QueryStatement: "a statement", proto.QueryTitle: "the title",
	proto.QueryMessage: "the commit message", proto.QueryIssue: "the issue",
}

// Summary reads as "a statement for 3 tasks (3 model-written), the title for 1 task".
func (a *Asked) Summary() string {
	var parts, authors []string
	for _, author := range slices.Sorted(maps.Keys(a.StatementBy)) {
		authors = append(authors, fmt.Sprint(a.StatementBy[author], " ", writtenBy(author)))
	}
	for _, with := range proto.Queries {
		if a.With[with] == 0 {
			continue
		}
		part := queryNames[with] + " for " + term.Count(a.With[with], "task")
		if with == proto.QueryStatement && len(authors) > 0 {
			part += " (" + strings.Join(authors, ", ") + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func writtenBy(author string) string {
	if strings.EqualFold(author, "model") {
		return "model-written"
	}
	return "written by " + author
}

// Notes say what a reader would not expect: that tasks are asked with more than their titles, or with too little.
func (a *Asked) Notes() (notes []string) {
	if a.With[proto.QueryStatement] > 0 || a.With[proto.QueryMessage] > 0 || a.With[proto.QueryIssue] > 0 {
		notes = append(notes, "The query is "+a.Summary()+".")
	}
	if a.With[proto.QueryMessage] > 0 {
		notes = append(notes, "A commit message may name the files or the fix.")
	}
	if len(a.Thin) > 0 {
		const named = 3
		some := strings.Join(a.Thin[:min(named, len(a.Thin))], ", ")
		if len(a.Thin) > named {
			some += fmt.Sprintf(" and %d more", len(a.Thin)-named)
		}
		tasks := term.Count(len(a.Thin), "task")
		notes = append(notes, fmt.Sprintf("The text of %s may be too thin to solve from (%s). %s", tasks, some, ThinFix))
	}
	return notes
}

// describeWording says what a task is asked with, as "a statement, model-written", unless that is its title.
func describeWording(w *proto.Wording) string {
	if w.GetAuthor() == "" {
		return queryNames[w.GetSource()]
	}
	return queryNames[w.Source] + ", " + writtenBy(w.Author)
}

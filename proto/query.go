package proto

// What a suite of changes may ask with.
const (
	QueryStatement = "statement"
	QueryTitle     = "title"
	QueryMessage   = "message"
	QueryIssue     = "issue"
)

// Queries lists them.
var Queries = []string{QueryStatement, QueryTitle, QueryMessage, QueryIssue}

// NoteQueryIssue is the note of a suite that asks with issues. Stored plans have no other mark of that, so its words are fixed.
const NoteQueryIssue = "The query is the text of the change's issue, not its title. It may name the files or the fix."

// The kinds of valid task: its tests fail at base, or they call names that do not exist there.
const (
	TaskBug    = "bug"
	TaskNewAPI = "new-api"
)

// HasStatement reports whether the query is a manifest's statement, or a SWE-bench instance's.
func (t *Task) HasStatement() bool {
	return t.GetWording().GetSource() == QueryStatement || t.GetChange().GetInstance() != nil
}

// Title names a task in a list: its change's title, or else its query.
func (t *Task) Title() string {
	if t.Wording != nil {
		return t.Wording.Title
	}
	return t.Query
}

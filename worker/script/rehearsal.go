package script

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Rehearsal plays an agent that knows the answer: it asks the arm's MCP tool once if it can, applies
// the real change, builds and tests. Without a change it only uses a tool.
type Rehearsal struct {
	Query string
	// Patch is the path of the real change in the box, and Projects are what must build with it.
	Patch    string
	Projects []string
	// Tested are the projects whose tests must run.
	Tested []string
}

// buildTimeoutMs is the most that Bash allows.
const buildTimeoutMs = 600_000

// Answer decides from the history alone, so that a resumed session goes on where it was.
func (p Rehearsal) Answer(r Request) Reply {
	has := func(name string) bool {
		return slices.ContainsFunc(r.Tools, func(t Tool) bool { return t.Name == name })
	}
	var steps []Call
	if call, ok := p.search(r.Tools); ok {
		steps = append(steps, call)
	}
	switch {
	case p.Patch != "" && has("Bash"):
		// The workspace's global.json has lost its pin, and grading lays its own.
		steps = append(steps, Call{Tool: "Bash", Input: object{"command": "git apply --whitespace=nowarn --exclude=global.json " + quote(p.Patch)}})
		for _, project := range p.Projects {
			steps = append(steps, Call{Tool: "Bash", Input: object{"command": "dotnet build " + quote("./"+project), "timeout": buildTimeoutMs}})
		}
		for _, project := range p.Tested {
			steps = append(steps, Call{Tool: "Bash", Input: object{"command": testCommand(project), "timeout": buildTimeoutMs}})
		}
	case len(steps) > 0:
	case has("Glob"):
		steps = append(steps, Call{Tool: "Glob", Input: object{"pattern": "**/*.cs"}})
	case has("Grep"):
		steps = append(steps, Call{Tool: "Grep", Input: object{"pattern": p.word()}})
	case has("Bash"):
		steps = append(steps, Call{Tool: "Bash", Input: object{"command": "ls"}})
	}
	if done := len(r.Calls()); done < len(steps) {
		return Reply{Calls: steps[done : done+1]}
	}
	if p.Patch != "" {
		return Reply{Text: "The rehearsal is done.\nSTATUS: DONE"}
	}
	return Reply{Text: "The rehearsal is done."}
}

// repeats is how often a rehearsal asks a server that may be busy. A lock that it fails to release shows only from the second time.
const repeats = 3

// AnswerRepeating is [Rehearsal.Answer] with the opening call to a server made several times.
func (p Rehearsal) AnswerRepeating(r Request) Reply {
	calls := r.Calls()
	if len(calls) == 0 || !strings.HasPrefix(calls[0].Tool, "mcp__") {
		return p.Answer(r)
	}
	if len(calls) < repeats {
		return Reply{Calls: calls[:1]}
	}
	for len(r.Calls()) > len(calls)-repeats+1 { // the script finds its place by counting calls, so it sees only the last of them
		r.Messages = r.Messages[1:]
	}
	return p.Answer(r)
}

// testCommand fails unless tests ran. Some may fail on the real change too, which is for grading to weigh.
// Only in the project's folder is the command the same for every test platform.
func testCommand(project string) string {
	return "(cd " + quote("./"+path.Dir(project)) + ` && dotnet test) >"$TMPDIR/tests.log" 2>&1; status=$?; tail -n 30 "$TMPDIR/tests.log"; ` +
		`test $status = 0 || grep -Eiq '(passed|succeeded): +[1-9]' "$TMPDIR/tests.log"`
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

var (
	searches = regexp.MustCompile(`(?i)^mcp__.*__.*(search|explore|locali[sz]e|find|query)`)
	// The parameters that take a sentence, and those that take a name or a pattern.
	sentence = regexp.MustCompile(`(?i)^(query|task|question)$`)
	name     = regexp.MustCompile(`(?i)(pattern|symbol)$`)
	words    = regexp.MustCompile(`[A-Za-z]+`)
)

// search calls the first MCP tool that only reads and needs nothing but the query. A guess at any
// other argument could fail with a tool that works.
func (p Rehearsal) search(tools []Tool) (Call, bool) {
	for _, tool := range tools {
		asked := tool.Schema.Required
		if len(asked) == 0 {
			asked = slices.DeleteFunc(slices.Sorted(maps.Keys(tool.Schema.Properties)), func(key string) bool { return !sentence.MatchString(key) })
		}
		switch {
		case len(asked) != 1 || !searches.MatchString(tool.Name):
		case sentence.MatchString(asked[0]):
			return Call{Tool: tool.Name, Input: object{asked[0]: cmp.Or(strings.TrimSpace(p.Query), p.word())}}, true
		case name.MatchString(asked[0]):
			return Call{Tool: tool.Name, Input: object{asked[0]: p.word()}}, true
		}
	}
	return Call{}, false
}

// word is the query's longest.
func (p Rehearsal) word() string {
	return slices.MaxFunc(append(words.FindAllString(p.Query, -1), "Get"), func(a, b string) int { return len(a) - len(b) })
}

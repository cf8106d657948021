package script

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Rehearsal plays an agent that knows the answer: it loads the arm's skills, asks its MCP tool once if it can, applies
// the real change, builds and tests. Without a change it only uses a tool.
type Rehearsal struct {
	Query string
	// Patch is the path of the real change in the box, and Projects are what must build with it.
	Patch    string
	Projects []string
	// Tested are the projects whose tests must run.
	Tested []string
	// Servers has how the names of each server's tools begin, if not with "mcp__".
	Servers []string
	Skills  []string
}

// Answer decides from the history alone, so that a resumed session goes on where it was.
func (p Rehearsal) Answer(r Request) Reply { return p.answer(r, 1) }

// AnswerRepeating is [Rehearsal.Answer] for a server that may be busy. A lock that it fails to release shows only from the second call.
func (p Rehearsal) AnswerRepeating(r Request) Reply { return p.answer(r, 3) }

func (p Rehearsal) answer(r Request, repeats int) Reply {
	var steps []Call
	for _, skill := range p.Skills {
		steps = append(steps, r.Skill(skill))
	}
	// A server's tools are in the first request, or in none until the model has searched for them.
	for _, search := range []string{"ToolSearch", "tool_search"} {
		searched := slices.ContainsFunc(r.Calls(), func(c Call) bool { return c.Tool == search })
		if len(p.Servers) > 0 && r.Has(search) && (searched || !slices.ContainsFunc(r.Tools, p.isServers)) {
			steps = append(steps, Call{Tool: search, Input: object{"query": strings.Trim(strings.TrimPrefix(p.Servers[0], "mcp"), "_")}})
		}
	}
	if call, ok := p.search(r.callable()); ok {
		steps = append(steps, slices.Repeat([]Call{r.Server(call.Tool, call.Input)}, repeats)...)
	}
	shell := func(command string) {
		if call, ok := r.Shell(command); ok {
			steps = append(steps, call)
		}
	}
	if p.Patch != "" {
		// The workspace's global.json has lost its pin, and grading lays its own.
		shell("git apply --whitespace=nowarn --exclude=global.json " + quote(p.Patch))
		for _, project := range p.Projects {
			shell("dotnet build " + quote("./"+project))
		}
		for _, project := range p.Tested {
			shell(testCommand(project))
		}
		return r.Next(steps, "The rehearsal is done.\nSTATUS: DONE")
	}
	for _, look := range [][2]string{{"Glob", "**/*.cs"}, {"glob", "**/*.cs"}, {"Grep", p.word()}, {"grep", p.word()}} {
		if len(steps) == 0 && r.Has(look[0]) {
			steps = append(steps, Call{Tool: look[0], Input: object{"pattern": look[1]}})
		}
	}
	if len(steps) == 0 {
		shell("ls")
	}
	return r.Next(steps, "The rehearsal is done.")
}

// ownName returns a tool's name in its server, or nothing for a built-in one.
func (p Rehearsal) ownName(tool Tool) string {
	for _, prefix := range slices.Concat(p.Servers, []string{"mcp__"}) {
		if own, ok := strings.CutPrefix(tool.Name, prefix); ok {
			return own
		}
	}
	return ""
}

func (p Rehearsal) isServers(tool Tool) bool { return p.ownName(tool) != "" }

// testCommand fails unless tests ran. Some may fail on the real change too, which is for grading to weigh.
// Only in the project's folder is the command the same for every test platform.
func testCommand(project string) string {
	return "(cd " + quote("./"+path.Dir(project)) + ` && dotnet test) >"$TMPDIR/tests.log" 2>&1; status=$?; tail -n 30 "$TMPDIR/tests.log"; ` +
		`test $status = 0 || grep -Eiq '(passed|succeeded): +[1-9]' "$TMPDIR/tests.log"`
}

var (
	searches = regexp.MustCompile(`(?i)(search|explore|locali[sz]e|find|query)`)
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
		case len(asked) != 1 || !searches.MatchString(p.ownName(tool)):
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

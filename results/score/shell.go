package score

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// action is what one command of a script does, as far as the loop's metrics care.
type action struct {
	kind actionKind
	// ownStatus says that the script fails if the command does: no pipe or later command hides its exit status.
	ownStatus bool
}

type actionKind int

const (
	edits actionKind = iota
	builds
	tests
)

// actionsOf reads a Bash script. Quoted text and here-documents are no commands.
func actionsOf(script string, ownStatus bool) []action { return readScript(script, ownStatus).actions }

// ProgramsOf returns the programs that a Bash script runs, without their folders.
func ProgramsOf(script string) []string { return readScript(script, false).programs }

func readScript(script string, ownStatus bool) shell {
	s := shell{script: script}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err == nil {
		s.list(file.Stmts, ownStatus)
	}
	return s
}

type shell struct {
	script   string
	actions  []action
	programs []string
}

func (s *shell) list(statements []*syntax.Stmt, ownStatus bool) {
	for i, statement := range statements {
		s.statement(statement, ownStatus && i == len(statements)-1)
	}
}

func (s *shell) statement(statement *syntax.Stmt, ownStatus bool) {
	if statement == nil {
		return
	}
	ownStatus = ownStatus && !statement.Negated && !statement.Background
	for _, r := range statement.Redirs {
		if (r.Op == syntax.RdrOut || r.Op == syntax.AppOut) && isSource(s.text(r.Word)) {
			s.actions = append(s.actions, action{kind: edits})
		}
	}
	switch c := statement.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		s.statement(c.X, ownStatus && c.Op == syntax.AndStmt)
		s.statement(c.Y, ownStatus && c.Op != syntax.OrStmt)
	case *syntax.Subshell:
		s.list(c.Stmts, ownStatus)
	case *syntax.Block:
		s.list(c.Stmts, ownStatus)
	case *syntax.TimeClause:
		s.statement(c.Stmt, ownStatus)
	default:
		syntax.Walk(c, func(node syntax.Node) bool {
			inner, ok := node.(*syntax.Stmt)
			if ok {
				s.statement(inner, false)
			}
			return !ok
		})
		if call, ok := c.(*syntax.CallExpr); ok {
			words := make([]string, len(call.Args))
			for i, word := range call.Args {
				words[i] = s.text(word)
			}
			s.command(words, ownStatus)
		}
	}
}

// text is a word as written, without the quotes around it.
func (s *shell) text(word *syntax.Word) string {
	text := s.script[word.Pos().Offset():word.End().Offset()]
	if len(text) > 1 && text[0] == text[len(text)-1] && strings.ContainsRune(`"'`, rune(text[0])) {
		return text[1 : len(text)-1]
	}
	return text
}

var (
	// wrapper matches what may stand before a program, as in `timeout 5m env CI=1 dotnet`.
	wrapper = regexp.MustCompile(`^(timeout|env|nice|nohup|exec|xargs|stdbuf|-.*|\d[\d.]*[smh]?|\w+=.*)$`)
	source  = regexp.MustCompile(`(?i)\.(cs|csproj|fs|fsproj|vb|vbproj|props|targets|slnx?|razor|cshtml|resx|xaml)$`)
	inPlace = regexp.MustCompile(`^(-[a-zA-Z0-9]*i|--in-place)`)
	verbs   = map[string]actionKind{
		"build": builds, "msbuild": builds, "run": builds, "publish": builds, "pack": builds, "test": tests, "vstest": tests,
	}
)

func isSource(p string) bool { return source.MatchString(p) && !strings.HasPrefix(p, "/tmp/") }

func (s *shell) command(words []string, ownStatus bool) {
	at := slices.IndexFunc(words, func(word string) bool { return !wrapper.MatchString(word) })
	if at < 0 {
		return
	}
	args := words[at+1:]
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(wanted, arg) })
	}
	writes := false
	s.programs = append(s.programs, path.Base(words[at]))
	switch path.Base(words[at]) {
	case "dotnet":
		if len(args) > 0 && !has("-h", "--help", "--list-tests") {
			if kind, ok := verbs[args[0]]; ok {
				s.actions = append(s.actions, action{kind, ownStatus})
			}
		}
	case "bash", "sh":
		if len(args) > 1 && has("-c", "-lc", "-ec") {
			inner := readScript(args[len(args)-1], ownStatus)
			s.actions, s.programs = append(s.actions, inner.actions...), append(s.programs, inner.programs...)
		}
	case "git":
		writes = has("apply", "am", "restore", "checkout", "mv", "rm") && !has("--check")
	case "patch":
		writes = !has("--dry-run")
	case "sed", "perl":
		writes = slices.ContainsFunc(args, inPlace.MatchString)
	case "cp", "mv", "rm", "tee":
		writes = len(args) > 0 && isSource(args[len(args)-1])
	case "python", "python3", "node":
		writes = strings.Contains(s.script, "write")
	}
	if writes {
		s.actions = append(s.actions, action{edits, ownStatus})
	}
}

package strict

import "regexp"

// mistake is a common cause of a syntax error that a parser's own message does not name.
type mistake struct {
	pattern *regexp.Regexp
	fix     string
}

var (
	fence        = mistake{regexp.MustCompile("(?m)^```"), "remove the lines of Markdown's code fence"}
	noBreakSpace = mistake{
		regexp.MustCompile(`(?m)(?:^ *|[:-])\x{A0}`), "this line has a no-break space, as text copied from a page may; type a plain one",
	}

	yamlMistakes = []mistake{fence, noBreakSpace, {regexp.MustCompile(`(?m)^ *\t`), "YAML is indented with spaces, not tabs"}}
	jsonMistakes = []mistake{fence, noBreakSpace, {regexp.MustCompile(`(?m)^[ \t]*/[/*]`), "JSON has no comments; remove this one"}}
)

// likelyMistake returns the line and the fix of the first of the mistakes that the text has, or else those given.
func likelyMistake(text []byte, mistakes []mistake, line int, fix string) (int, string) {
	for _, s := range mistakes {
		if at := s.pattern.FindIndex(text); at != nil {
			return lineAt(text, at[0]), s.fix
		}
	}
	return line, fix
}

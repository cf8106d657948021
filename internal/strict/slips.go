package strict

import "regexp"

// slip is a common cause of a syntax error that a parser's own message does not name.
type slip struct {
	pattern *regexp.Regexp
	mend    string
}

var (
	fence        = slip{regexp.MustCompile("(?m)^```"), "remove the lines of Markdown's code fence"}
	noBreakSpace = slip{regexp.MustCompile(`(?m)(?:^ *|[:-])\x{A0}`), "this line has a no-break space, as text copied from a page may; type a plain one"}

	yamlSlips = []slip{fence, noBreakSpace, {regexp.MustCompile(`(?m)^ *\t`), "YAML is indented with spaces, not tabs"}}
	jsonSlips = []slip{fence, noBreakSpace, {regexp.MustCompile(`(?m)^[ \t]*/[/*]`), "JSON has no comments; remove this one"}}
)

// likelySlip returns the line and the mend of the first of the slips that the text has, or else those given.
func likelySlip(text []byte, slips []slip, line int, mend string) (int, string) {
	for _, s := range slips {
		if at := s.pattern.FindIndex(text); at != nil {
			return lineAt(text, at[0]), s.mend
		}
	}
	return line, mend
}

package arm

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// strip removes from C# its comments and all the white space that separates no two tokens.
// Literals stay as they are, with their interpolations, and a directive keeps its own line.
func strip(source string) string {
	var out strings.Builder
	last, gap := '\n', false
	for rest := source; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if n := commentLength(rest); n > 0 || unicode.IsSpace(r) || r == '\uFEFF' {
			rest, gap = rest[max(n, size):], true
			continue
		}
		if r == '#' { // outside literals and comments, only a directive has one
			if last != '\n' {
				out.WriteByte('\n')
			}
			size = lineLength(rest)
			out.WriteString(strings.TrimSpace(rest[:size]) + "\n")
			rest, last = rest[size:], '\n'
			continue
		}
		if gap && wouldJoin(last, r) {
			out.WriteByte(' ')
		}
		size = max(size, literalLength(rest))
		out.WriteString(rest[:size])
		last, _ = utf8.DecodeLastRuneInString(rest[:size])
		rest, gap = rest[size:], false
	}
	return out.String()
}

// wouldJoin reports whether two characters could be read differently with nothing between them.
func wouldJoin(left, right rune) bool {
	word := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf || strings.ContainsRune(`_@$"\`, r)
	}
	const operators = "+-*/%&|^!~<>=?:."
	return word(left) && word(right) || strings.ContainsRune(operators, left) && strings.ContainsRune(operators, right) ||
		left == '.' && unicode.IsDigit(right) || unicode.IsDigit(left) && right == '.'
}

func lineLength(text string) int {
	if n := strings.IndexAny(text, "\r\n\u0085\u2028\u2029"); n >= 0 {
		return n
	}
	return len(text)
}

// commentLength is the length of the comment that a text starts with, or 0.
func commentLength(text string) int {
	if strings.HasPrefix(text, "//") {
		return lineLength(text)
	} else if !strings.HasPrefix(text, "/*") {
		return 0
	} else if n := strings.Index(text[2:], "*/"); n >= 0 {
		return n + 4
	}
	return len(text)
}

// literalLength is the length of the string or character that a text starts with, or 0.
// One that cannot span lines ends with its line, since text that #if leaves out need not be C#.
func literalLength(text string) int {
	start := len(text) - len(strings.TrimLeft(text, "$@"))
	if start == len(text) || (text[start] != '"' && text[0] != '\'') {
		return 0
	}
	dollars, verbatim := strings.Count(text[:start], "$"), strings.Contains(text[:start], "@")
	quote, quotes := text[start], 1
	if n := runLength(text[start:]); n >= 3 && quote == '"' && !verbatim {
		quotes = n
	}
	raw := quotes > 1
	for i := start + quotes; i < len(text); {
		switch c := text[i]; {
		case c == quote && verbatim && runLength(text[i:]) > 1:
			i += 2
		case c == quote && runLength(text[i:]) >= quotes:
			return i + quotes
		case c == '{' && dollars > 0:
			n := runLength(text[i:])
			i += n
			if (raw && n >= dollars) || (!raw && n%2 == 1) {
				i += holeLength(text[i:])
			}
		case c == '\\' && !verbatim && !raw:
			i += 2
		case c == '\n' && !verbatim && !raw:
			return i
		default:
			i++
		}
	}
	return len(text)
}

// holeLength is the length of an interpolation's expression, up to its format or its closing brace.
func holeLength(text string) int {
	depth := 0
	for i := 0; i < len(text); i += max(1, commentLength(text[i:]), literalLength(text[i:])) {
		switch c := text[i]; {
		case depth == 0 && (c == '}' || c == ':'):
			return i
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		}
	}
	return len(text)
}

// runLength is how often a text repeats its first byte.
func runLength(text string) int { return len(text) - len(strings.TrimLeft(text, text[:1])) }

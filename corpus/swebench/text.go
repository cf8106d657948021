package swebench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf8"
)

// Text is a string in JSON that need not be UTF-8. Python reads a byte that is none as a lone surrogate from U+DC80 to U+DCFF,
// and writes that into JSON, where Go's own decoder would lose it.
type Text string

// escape matches every escape, so that neither the end of a pair nor an escaped backslash is taken for a byte's.
var escape = regexp.MustCompile(`(?i)\\(?:ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|udc([89a-f][0-9a-f])|.)`)

// UnmarshalJSON reads a string, or null as an empty one.
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] != '"' || !(bytes.Contains(data, []byte(`\udc`)) || bytes.Contains(data, []byte(`\uDC`))) {
		return json.Unmarshal(data, (*string)(t))
	}
	var text []byte
	add := func(escaped []byte) error {
		var part string
		err := json.Unmarshal([]byte(`"`+string(escaped)+`"`), &part)
		text = append(text, part...)
		return err
	}
	from := 1
	for _, at := range escape.FindAllSubmatchIndex(data, -1) {
		if at[2] < 0 {
			continue
		}
		if err := add(data[from:at[0]]); err != nil {
			return err
		}
		b, _ := strconv.ParseUint(string(data[at[2]:at[3]]), 16, 8)
		text, from = append(text, byte(b)), at[1]
	}
	err := add(data[from : len(data)-1])
	*t = Text(text)
	return err
}

// MarshalJSON leaves <, > and & as they are.
func (t Text) MarshalJSON() ([]byte, error) {
	out := []byte{'"'}
	for rest := string(t); rest != ""; {
		c, size := utf8.DecodeRuneInString(rest)
		switch {
		case c == utf8.RuneError && size == 1:
			out = fmt.Appendf(out, `\udc%02x`, rest[0])
		case c == '"' || c == '\\':
			out = append(out, '\\', rest[0])
		case c == '\n':
			out = append(out, `\n`...)
		case c < ' ' || c == '\u2028' || c == '\u2029':
			out = fmt.Appendf(out, `\u%04x`, c)
		default:
			out = append(out, rest[:size]...)
		}
		rest = rest[size:]
	}
	return append(out, '"'), nil
}

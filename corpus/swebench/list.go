package swebench

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"assay/proto"
)

// testList reads test names from a JSON or Python list, or from lines, or from between commas.
func testList(text string) (names []string, err error) {
	text = strings.TrimSpace(text)
	switch {
	case json.Unmarshal([]byte(text), &names) == nil:
	case strings.HasPrefix(text, "["):
		names, err = pythonList(text)
	case strings.Contains(text, "\n"):
		names = strings.Split(text, "\n")
	default:
		names = betweenCommas(text)
	}
	for i, name := range names {
		names[i] = proto.Text(strings.TrimSpace(name))
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" }), err
}

// pythonList reads a list as Python prints it, or without the commas, as NumPy does.
func pythonList(text string) (names []string, err error) {
	for rest := text[1:]; ; {
		rest = strings.TrimLeft(rest, ", \t\r\n")
		switch {
		case rest == "]":
			return names, nil
		case rest == "":
			return nil, errors.New("it has no closing bracket")
		case rest[0] != '\'' && rest[0] != '"':
			return nil, fmt.Errorf("a name in quotes must stand at %.30q", rest)
		}
		var name strings.Builder
		quote := rest[0]
		for rest = rest[1:]; rest != "" && rest[0] != quote; {
			c, _, tail, err := strconv.UnquoteChar(rest, quote)
			if err != nil { // Python keeps the backslash of an escape that it does not know
				c, tail = rune(rest[0]), rest[1:]
			}
			name.WriteRune(c)
			rest = tail
		}
		if rest == "" {
			return nil, errors.New("it ends within a name")
		}
		names, rest = append(names, name.String()), rest[1:]
	}
}

// betweenCommas leaves the commas in a test's arguments alone.
func betweenCommas(text string) (names []string) {
	start, depth := 0, 0
	for i, c := range text {
		switch {
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == ',' && depth <= 0:
			names, start = append(names, text[start:i]), i+1
		}
	}
	return append(names, text[start:])
}

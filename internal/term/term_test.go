package term

import (
	"strings"
	"testing"
)

func TestTextStaysText(t *testing.T) {
	var table strings.Builder
	Table{{"日本", "x"}, {"e\u0301\a", "y"}}.Print(&table, " ")
	for _, c := range [][2]string{
		{Line("é \x1b[2J\u009b\u202e\n'"), `é \x1b[2J\u009b\u202e\n'`},
		{Line("\x9b"), "\ufffd"},
		{Block("a\tb\r\nc\rd"), "a\tb\nc\\rd"},
		{Brief("é  é\né", 3), "é é…"},
		{table.String(), " 日本  x\n e\u0301\\a   y\n"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestAFailureKeepsItsError(t *testing.T) {
	frames := strings.Repeat("  at a frame\n", 9)
	for text, want := range map[string]string{
		"Traceback\n" + frames + "KeyError: 1\n": "Traceback at a frame… KeyError: 1",
		"No such key\n" + frames:                 "No such key at a fra…",
		"one line that is too long to be whole":  "one line that is too…",
		"":                                       "",
	} {
		if got := Failure(text, 20); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

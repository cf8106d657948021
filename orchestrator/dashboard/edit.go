package dashboard

import (
	"cmp"
	"encoding/json"
	"strings"

	"assay/internal/transcript"
)

// editOf returns an editing call as the lines of a diff, or none if its input lacks the text. The CLIs name the arguments differently.
func editOf(c *transcript.Call) (lines []diffLine) {
	if c.Kind != transcript.Edit {
		return nil
	}
	var patch string
	_ = json.Unmarshal(c.Input, &patch) // Only a patch is bare text.
	for text := range strings.Lines(cmp.Or(patch, c.Arg("patchText"), c.Arg("input"))) {
		kind := cmp.Or(map[byte]string{'+': "add", '-': "del", '@': "hunk", '*': "note"}[text[0]], "same")
		lines = append(lines, diffLine{Kind: kind, Text: strings.TrimRight(text, "\r\n")})
	}
	var several struct{ Edits []json.RawMessage }
	_ = json.Unmarshal(c.Input, &several) // Most calls make one edit.
	for _, input := range append(several.Edits, c.Input) {
		arg := (&transcript.Call{Input: input}).Arg
		replaced := replacement(cmp.Or(arg("old_string"), arg("oldString"), arg("old_str")),
			cmp.Or(arg("new_string"), arg("newString"), arg("new_str"), arg("content"), arg("file_text"), arg("new_source")))
		if len(lines) > 0 && len(replaced) > 0 {
			lines = append(lines, diffLine{Kind: "hunk", Text: "@@"})
		}
		lines = append(lines, replaced...)
	}
	if len(lines) > shownEditLines {
		lines = append(lines[:shownEditLines], diffLine{Kind: "note", Text: "The edit goes on; the raw transcript has all of it."})
	}
	return lines
}

const shownEditLines = 300

// replacement sets one text against another. The lines that both start or end with are context.
func replacement(was, is string) (lines []diffLine) {
	split := func(text string) (all []string) {
		for line := range strings.Lines(text) {
			all = append(all, strings.TrimRight(line, "\r\n"))
		}
		return all
	}
	add := func(kind, sign string, texts []string) {
		for _, text := range texts {
			lines = append(lines, diffLine{Kind: kind, Text: sign + text})
		}
	}
	before, after, head, tail := split(was), split(is), 0, 0
	for head < min(len(before), len(after)) && before[head] == after[head] {
		head++
	}
	for head+tail < min(len(before), len(after)) && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	add("same", " ", before[:head])
	add("del", "-", before[head:len(before)-tail])
	add("add", "+", after[head:len(after)-tail])
	add("same", " ", before[len(before)-tail:])
	return lines
}

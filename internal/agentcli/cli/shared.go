package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"assay/proto"
)

// Decode reads an event, and reports whether the line is one. A field of an unexpected type is left empty.
func Decode(line []byte, event any) bool {
	err := json.Unmarshal(line, event)
	return err == nil || errors.As(err, new(*json.UnmarshalTypeError))
}

// JSON encodes settings.
func JSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// Merged returns variables, of which later ones win.
func Merged(layers ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}

// SkillLinks puts skills into a folder of HOME.
func SkillLinks(dir string, skills []*proto.Skill) map[string]string {
	links := map[string]string{}
	for _, skill := range skills {
		links[path.Join(dir, skill.Name)] = skill.Path
	}
	return links
}

// Listed returns what the pattern's group finds between a heading and the next end.
func Listed(text, heading, end string, entry *regexp.Regexp) (names []string) {
	_, list, _ := strings.Cut(text, heading)
	list, _, _ = strings.Cut(list, end)
	for _, found := range entry.FindAllStringSubmatch(list, -1) {
		names = append(names, found[1])
	}
	return names
}

// LinesSession is [CLI.Session] for a conversation of JSON lines, whose files have its id in their path.
// A line with a call's result contains the marker, and the call's id in quotes.
func LinesSession(files map[string][]byte, id string, calls []string, marker string) (kept map[string][]byte, whole bool) {
	kept = map[string][]byte{}
	for name, data := range files {
		if !strings.Contains(name, id) {
			continue
		}
		if path.Ext(name) == ".jsonl" {
			data = data[:bytes.LastIndexByte(data, '\n')+1]
			whole = whole || hasResults(data, calls, marker)
		}
		kept[name] = data
	}
	return kept, whole
}

func hasResults(lines []byte, calls []string, marker string) bool {
	calls = slices.Clone(calls)
	for line := range bytes.Lines(lines) {
		if bytes.Contains(line, []byte(marker)) {
			calls = slices.DeleteFunc(calls, func(id string) bool { return bytes.Contains(line, []byte(`"`+id+`"`)) })
		}
	}
	return len(calls) == 0
}

var patched = regexp.MustCompile(`\*\*\* (?:Add|Update|Delete) File: (.+)`)

// PatchedFile returns the first file of a patch in the form that OpenAI's models write.
func PatchedFile(patch string) string {
	if found := patched.FindStringSubmatch(patch); found != nil {
		return found[1]
	}
	return ""
}

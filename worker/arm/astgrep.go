package arm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"assay/proto"
)

// identifierWords are the words of a title that an identifier could contain.
func identifierWords(title string) []string {
	return searchWords(title, func(r rune) bool { return r != '_' && isNotAlphanumeric(r) })
}

// wordPattern is {{words}}: a pattern for any of a title's words, which needs no escaping in a
// regular expression or in JSON. Without words it matches no identifier.
func wordPattern(title string) string { return cmp.Or(strings.Join(identifierWords(title), "|"), "^$") }

// readAstGrep ranks files by how many of the title's words their matches contain. ast-grep itself does not rank.
func readAstGrep(output string, job *proto.Job) (*proto.Retrieval, error) {
	words := identifierWords(job.Task.Query)
	scores, seen := map[string]float64{}, map[[2]string]bool{}
	for line := range strings.Lines(output) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var match struct{ File, Text string }
		if err := json.Unmarshal([]byte(line), &match); err != nil || match.File == "" {
			return nil, fmt.Errorf("expected a JSON match a line, but got %.200q", line)
		}
		file, text := proto.CleanPath(match.File), strings.ToLower(match.Text)
		scores[file] += 0
		for _, word := range words {
			if pair := [2]string{file, word}; !seen[pair] && strings.Contains(text, word) {
				seen[pair] = true
				scores[file]++
			}
		}
	}
	return &proto.Retrieval{Paths: best(scores, int(job.Settings.Candidates))}, nil
}

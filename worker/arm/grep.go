package arm

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/proto"
)

// newGrep scores a file by how often the query's words occur in it, as substrings and ignoring case.
func newGrep(ctx context.Context, t *tree, _ *proto.Arm) (ranker, error) {
	texts := map[string]string{}
	err := t.eachSource(ctx, func(path, text string) { texts[path] = strings.ToLower(text) })
	return func(query string) map[string]float64 {
		scores, words := map[string]float64{}, titleWords(query)
		for path, text := range texts {
			for _, word := range words {
				if hits := strings.Count(text, word); hits > 0 {
					scores[path] += float64(hits)
				}
			}
		}
		return scores
	}, err
}

// titleWords splits a title as the published grep baseline does.
func titleWords(title string) []string {
	return searchWords(title, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`.(),/:#'"`, r) })
}

// searchWords returns a title's distinct lower-case words of three or more characters that hold a letter.
func searchWords(title string, separates func(rune) bool) []string {
	var words []string
	for _, word := range strings.FieldsFunc(strings.ToLower(title), separates) {
		if utf8.RuneCountInString(word) >= 3 && strings.ContainsFunc(word, unicode.IsLetter) && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

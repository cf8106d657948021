package arm

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// newGrep scores a file by how often the query's words occur in it, as substrings and ignoring case.
// Like any grep it has no index, and reads the files for each query.
func newGrep(t *tree) ranker {
	return func(ctx context.Context, query string) (map[string]float64, error) {
		scores, words := map[string]float64{}, titleWords(query)
		err := t.eachSource(ctx, func(path, text string) {
			text = strings.ToLower(text)
			for _, word := range words {
				if hits := strings.Count(text, word); hits > 0 {
					scores[path] += float64(hits)
				}
			}
		})
		return scores, err
	}
}

// titleWords splits a title as the published grep baseline does.
func titleWords(title string) []string {
	return searchWords(title, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`.(),/:#'"`, r) })
}

// searchWords returns a title's distinct lower-case words of three or more characters that contain a letter.
func searchWords(title string, separates func(rune) bool) []string {
	var words []string
	for _, word := range strings.FieldsFunc(strings.ToLower(title), separates) {
		if utf8.RuneCountInString(word) >= 3 && strings.ContainsFunc(word, unicode.IsLetter) && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// Package placeholder fills in the {{names}} in an arm's settings.
package placeholder

import "regexp"

var pattern = regexp.MustCompile(`\{\{\s*([a-zA-Z_][\w.-]*)\s*\}\}`)

// Names returns the placeholders in a text.
func Names(text string) []string {
	var names []string
	for _, m := range pattern.FindAllStringSubmatch(text, -1) {
		names = append(names, m[1])
	}
	return names
}

// Values are what placeholders stand for, by name.
type Values map[string]string

// Fill replaces the placeholders that have a value, in one pass: braces inside a value stay text.
func (v Values) Fill(text string) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		if value, ok := v[pattern.FindStringSubmatch(match)[1]]; ok {
			return value
		}
		return match
	})
}

// FillAll fills each of the texts.
func (v Values) FillAll(texts []string) []string {
	filled := make([]string, len(texts))
	for i, t := range texts {
		filled[i] = v.Fill(t)
	}
	return filled
}

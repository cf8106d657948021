package strict

import (
	"fmt"
	"slices"
	"strings"
)

// Suggest completes a message about an unknown name: with the nearest valid one, and with the
// others too if that is not near.
func Suggest(name string, valid []string) string {
	if len(valid) == 0 {
		return "there are none to choose from"
	}
	valid = slices.Sorted(slices.Values(valid))
	lower := []rune(strings.ToLower(name))
	lower = lower[:min(len(lower), 100)]
	best, least := "", -1
	for _, v := range valid {
		if d := distance(lower, []rune(strings.ToLower(v))); least < 0 || d < least {
			best, least = v, d
		}
	}
	if least <= max(2, len(lower)/3) || len(valid) > 40 {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return fmt.Sprintf("the nearest is %q, of: %s", best, strings.Join(valid, ", "))
}

// distance is Levenshtein's.
func distance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j+1]+1, row[j]+1)
		}
	}
	return row[len(b)]
}

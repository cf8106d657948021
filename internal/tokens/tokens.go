// Package tokens counts text in the o200k_base encoding.
package tokens

import (
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer/codec"
)

var encoding = sync.OnceValue(codec.NewO200kBase)

// longestRun bounds the text without a change between space and non-space that is encoded in one piece.
// Merging is quadratic in that length, so a tool that prints megabytes of one letter could otherwise
// hold a worker for days. Ordinary text is counted exactly.
const longestRun = 2000

// Count returns the number of tokens in a text.
func Count(text string) int64 {
	var total int64
	start, run, inSpace := 0, 0, false
	for i, r := range text {
		if unicode.IsSpace(r) != inSpace {
			run, inSpace = 0, !inSpace
		}
		if run += utf8.RuneLen(r); run > longestRun {
			total += count(text[start:i])
			start, run = i, 0
		}
	}
	return total + count(text[start:])
}

func count(text string) int64 {
	n, _ := encoding().Count(text) // fails only on a regexp timeout, and none is set
	return int64(n)
}

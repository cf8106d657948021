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
// occupy a worker for days. Ordinary text is counted exactly.
const longestRun = 2000

// maxRemembered is how many distinct pieces of one text keep their counts.
const maxRemembered = 1 << 16

// Count returns the number of tokens in a text. It encodes lines apart where no token can span them,
// and a repeated one only once, which makes a tool's flood cheap in time and memory.
func Count(text string) int64 {
	var total int64
	known := map[string]int{}
	add := func(piece string) {
		n, ok := known[piece]
		if !ok {
			n, _ = encoding().Count(piece) // fails only on a regexp timeout, and none is set
			if len(known) < maxRemembered {
				known[piece] = n
			}
		}
		total += int64(n)
	}
	start, run, inSpace := 0, 0, false
	for i, r := range text {
		if unicode.IsSpace(r) != inSpace {
			run, inSpace = 0, !inSpace
		}
		// A token of punctuation takes the line ends and slashes that follow it.
		newLine := i > 0 && text[i-1] == '\n' && !inSpace && r != '/'
		run += utf8.RuneLen(r)
		if run > longestRun || newLine {
			add(text[start:i])
			start, run = i, 0
		}
	}
	add(text[start:])
	return total
}

// Package tokens counts text in the o200k_base encoding.
package tokens

import (
	"strings"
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

// Count returns the number of tokens in a text. It cuts the text into words where no token can span the cut, and
// encodes a repeated word only once. Code and the output of tools have few different ones.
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
		} else if i > start && beginsToken(text, i) {
			add(text[start:i])
			start = i
		}
	}
	add(text[start:])
	return total
}

// The kinds of byte.
const (
	other = iota
	blank
	lower
	upper
	digit
	mark
)

var kinds = func() (kinds [256]byte) {
	for c := '!'; c <= '~'; c++ {
		kinds[c] = mark
	}
	for c := range 26 {
		kinds['a'+c], kinds['A'+c], kinds['0'+c%10] = lower, upper, digit
	}
	kinds[' '], kinds['\t'] = blank, blank
	return kinds
}()

// beginsToken reports whether the encoding begins a token at a byte, whatever surrounds it. It knows only the usual places in code.
func beginsToken(text string, i int) bool {
	switch before, at := kinds[text[i-1]], kinds[text[i]]; {
	case at == blank && text[i-1] == '\n':
		indented := strings.TrimLeft(text[i:], " \t")
		return indented != "" && kinds[indented[0]] > blank
	case before <= blank || at == other:
		return false
	case at == blank:
		return true
	case before == mark || text[i] == '\'' || (i > 1 && text[i-2] == '\''): // "it's" and "we'll" are one each, in any case
		return false
	default:
		return before != at && (before != upper || at != lower)
	}
}

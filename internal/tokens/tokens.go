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

// words has the counts of words that were encoded before.
type words map[string]int64

// The most words that are remembered, and the longest.
const (
	maxWords   = 1 << 16
	maxWordLen = 200
)

// idle keeps the words of ended counts for later ones: a worker's jobs print much the same words.
var idle = make(chan words, 4)

func (w words) count(word string) int64 {
	if len(word) == 1 && word[0] < utf8.RuneSelf {
		return 1
	} else if n, ok := w[word]; ok {
		return n
	}
	n, _ := encoding().Count(word) // fails only on a regexp timeout, and none is set
	if len(w) == maxWords {
		clear(w)
	}
	if len(word) <= maxWordLen {
		w[strings.Clone(word)] = int64(n)
	}
	return int64(n)
}

// Count returns the number of tokens in a text. It cuts the text into words where no token can span the cut, and
// encodes a repeated word only once. Code and the output of tools have few different ones.
func Count(text string) (total int64) {
	known := words{}
	select {
	case known = <-idle:
	default:
	}
	start, run, inSpace := 0, 0, false
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if unicode.IsSpace(r) != inSpace {
			run, inSpace = 0, !inSpace
		}
		// A token of punctuation takes the line ends and slashes that follow it.
		newLine := i > 0 && text[i-1] == '\n' && !inSpace && r != '/'
		run += utf8.RuneLen(r)
		if run > longestRun || newLine {
			total, start, run = total+known.count(text[start:i]), i, 0
		} else if i > start && beginsToken(text, i) {
			total, start = total+known.count(text[start:i]), i
		}
		// No word ends among bytes of one kind.
		kind := kinds[text[i]]
		for i += size; kind != other && run < longestRun && i < len(text) && kinds[text[i]] == kind; i++ {
			run++
		}
	}
	total += known.count(text[start:])
	select {
	case idle <- known:
	default:
	}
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

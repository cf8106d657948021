package tokens

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestCountEqualsEncodingInOnePiece(t *testing.T) {
	if got := Count("hello world"); got != 2 {
		t.Errorf("%d tokens", got)
	}
	parts := []string{
		"\n", "\n", "\r\n", " ", "  ", "\t", "/", "//", ";", "}", "Cart", "it", "'s", "123", "é", "日本", "\u0301", "\u00a0", "<|endoftext|>",
		".", "(", "_", "'", "'lL", "ID", "4", "\xff",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		text := ""
		for range 12 {
			text += parts[random.IntN(len(parts))]
		}
		if want, _ := encoding().Count(text); Count(text) != int64(want) {
			t.Errorf("%q: %d, want %d", text, Count(text), want)
		}
	}
}

func TestCountEndsOnOneEndlessWord(t *testing.T) {
	got, want := Count(strings.Repeat("a", 1000*longestRun)), 1000*Count(strings.Repeat("a", longestRun))
	if got < want || got > want*101/100 {
		t.Errorf("%d tokens, want about %d", got, want)
	}
}

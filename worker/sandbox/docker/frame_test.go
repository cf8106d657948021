package docker

import (
	"slices"
	"strings"
	"testing"
)

func TestFrameHoweverItIsCut(t *testing.T) {
	const output = "Y\x00\x00MA\x00MARx\x00"
	stream := []byte("Y" + output + "\x00MARKMa daemon's words")
	for size := 1; size <= len(stream); size++ {
		var got strings.Builder
		f := frame{to: &got, mark: []byte("\x00MARK")}
		for chunk := range slices.Chunk(stream, size) {
			_, _ = f.Write(chunk)
		}
		if got.String() != output || f.last != outOfMemory || f.ended.IsZero() {
			t.Errorf("in chunks of %d: %q, then %q", size, got.String(), f.last)
		}
	}
}

package claude_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/internal/transcript"
	"assay/proto"
)

// A transcript reads the same however it arrives, and prints nothing that steers a terminal.
func FuzzTranscript(f *testing.F) {
	own, err := os.ReadFile("testdata/resumed.jsonl")
	testenv.Check(f, err)
	f.Add(own, uint16(100))
	f.Fuzz(func(t *testing.T, data []byte, cut uint16) {
		at := min(int(cut), len(data))
		whole, pieces := parse(data), transcript.New(format)
		_, _ = pieces.Write(data[:at])
		_, _ = pieces.Write(data[at:])
		pieces.Flush()
		arm := new(proto.Agent)
		if whole.Final() != pieces.Final() || len(whole.Calls()) != len(pieces.Calls()) || whole.Next(0, arm) != pieces.Next(0, arm) {
			t.Fatalf("cut at %d, it reads differently", at)
		}
		var printed bytes.Buffer
		transcript.Print(format, &printed, data)
		if strings.ContainsAny(printed.String(), "\x1b\r\a") {
			t.Fatalf("printed %q", &printed)
		}
	})
}

package claude_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/internal/transcript"
	"assay/proto"
)

func recorded(t *testing.T, scenarios ...string) (data []byte) {
	t.Helper()
	for _, s := range scenarios {
		part, err := os.ReadFile(testenv.Shared(t, "claude", s+".jsonl"))
		testenv.Check(t, err)
		data = append(data, part...)
	}
	return data
}

func TestEveryRecordingLeadsToItsStep(t *testing.T) {
	index, err := os.ReadFile(testenv.Shared(t, "claude", "INDEX.tsv"))
	testenv.Check(t, err)
	rows := strings.Split(strings.TrimSpace(string(index)), "\n")[1:]
	if len(rows) == 0 {
		t.Fatal("the index is empty")
	}
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		if cells[2] == "-" {
			continue
		}
		exit, err := strconv.Atoi(cells[1])
		testenv.Check(t, err)
		data := recorded(t, cells[0])
		arm := &proto.Agent{Tools: []string{"Edit", "Bash"}}
		if strings.Contains(string(data), `"name":"roslyn"`) {
			arm.McpServers = map[string]*proto.Server{"roslyn": {}}
		}
		got := parse(data).Next(exit, arm)
		if string(got.Step) != cells[2] || (got.Step == transcript.Score) != (got.Reason == "") {
			t.Errorf("%s: got %+v, want %s", cells[0], got, cells[2])
		}
	}
}

func TestRecordedSessionThatWillNotResumeRestarts(t *testing.T) {
	got := parse(recorded(t, "09-wedge-sigkill", "10-resume-missing")).Next(1, nil)
	if got.Step != transcript.Restart || got.Reason != transcript.ReasonNoSession {
		t.Errorf("got %+v", got)
	}
}

package copilot

import (
	"fmt"
	"strings"
	"testing"

	"assay/internal/transcript"
)

func called(id, tool, result string) string {
	return fmt.Sprintf(`{"type":"assistant.message","data":{"messageId":%[1]q,"toolRequests":[{"toolCallId":%[1]q,"name":%[2]q}]}}
{"type":"tool.execution_complete","data":{"toolCallId":%[1]q,"success":true,"result":{"content":%[3]q}}}
`, id, tool, result)
}

func TestABuildInTheBackgroundIsNotGreenUntilItHasEnded(t *testing.T) {
	started := called("a", "bash", "<command started in background with shellId: 1>")
	for end, want := range map[string]string{
		"": "failed: true, running: true",
		called("b", "read_bash", "Build succeeded\n<shellId: 1 completed with exit code 0>"): "failed: false, running: false",
		called("b", "read_bash", "Build FAILED\n<shellId: 1 completed with exit code 1>"):    "failed: true, running: false",
		called("b", "bash", "Other\n<shellId: 2 completed with exit code 0>"):                "failed: true, running: true",
	} {
		read := transcript.Parse(CLI{}, []byte(started+end))
		build := read.Calls()[0]
		got := fmt.Sprintf("failed: %t, running: %t", build.Failed, read.ToolRunning())
		if got != want || strings.Contains(build.Result, "Build") != strings.Contains(end, "Build") {
			t.Errorf("after %q it is %s, with %q", end, got, build.Result)
		}
	}
}

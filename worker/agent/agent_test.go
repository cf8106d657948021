package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"assay/internal/agentcli/claude"
	"assay/internal/testenv"
)

func TestWatchdog(t *testing.T) {
	const m = time.Minute
	for name, c := range map[string]struct {
		signs
		want string
	}{
		"a long, quiet build":               {signs{asked: true, elapsed: 14 * m, quiet: 13 * m, modelQuiet: 13 * m, inTool: true}, "<nil>"},
		"a build beyond the time":           {signs{asked: true, elapsed: 15 * m, quiet: 14 * m, inTool: true}, "limit of time"},
		"silence after a tool":              {signs{asked: true, elapsed: 7 * m, quiet: 6 * m}, "was silent"},
		"a stall after a call in an answer": {signs{asked: true, asking: true, elapsed: 7 * m, modelQuiet: 6 * m, inTool: true}, "stalled"},
		"time runs out during a stall":      {signs{asked: true, asking: true, elapsed: 16 * m, quiet: 4 * m, modelQuiet: 4 * m}, "<nil>"},
		"and the stall goes on":             {signs{asked: true, asking: true, elapsed: 18 * m, quiet: 6 * m, modelQuiet: 6 * m}, "stalled"},
		"or the answer does":                {signs{asked: true, asking: true, elapsed: 16 * m}, "limit of time"},
		"a server that is slow to start":    {signs{elapsed: 6 * m, quiet: 6 * m}, "<nil>"},
		"a start that never ends":           {signs{elapsed: 9 * m, quiet: 9 * m}, "was silent"},
		"a result, a moment ago":            {signs{asked: true, ended: true, elapsed: 16 * m, quiet: time.Second}, "<nil>"},
		"a result without an exit":          {signs{asked: true, ended: true, elapsed: m, quiet: 6 * time.Second}, "did not exit"},
	} {
		if got := fmt.Sprint(c.check(15*m, 5*m)); !strings.Contains(got, c.want) {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestASessionIsReadWithoutLinksPipesOrTornLines(t *testing.T) {
	home, outside := t.TempDir(), t.TempDir()
	var cli claude.CLI
	projects := cli.Traits().SessionDir
	const whole = `{"tool_use_id":"a"}` + "\n"
	testenv.Write(t, outside, map[string]string{"id.jsonl": "secret\n"})
	testenv.Write(t, home, map[string]string{
		projects + "/-w/id.jsonl": whole + `{"tool_use_id":"b"`, projects + "/-w/id/tool-results/a.txt": "long",
		projects + "/-w/other.jsonl": "\n",
	})
	dir := filepath.Join(home, projects, "-w", "id")
	testenv.Check(t, os.Symlink(filepath.Join(outside, "id.jsonl"), filepath.Join(dir, "link")))
	testenv.Check(t, os.Symlink(outside, filepath.Join(dir, "folder")))
	testenv.Check(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	all, err := readFolder(home, projects)
	testenv.Check(t, err)
	files, hasFirst := cli.Session(all, "id", []string{"a"})
	_, hasBoth := cli.Session(all, "id", []string{"a", "b"})
	if len(files) != 2 || string(files[projects+"/-w/id.jsonl"]) != whole || !hasFirst || hasBoth {
		t.Errorf("read %q", files)
	}

	linked := t.TempDir()
	testenv.Check(t, os.Symlink(filepath.Join(home, ".claude"), filepath.Join(linked, ".claude")))
	files, err = readFolder(linked, projects)
	if err == nil || len(files) > 0 || writeSession(linked, map[string][]byte{projects + "/x": nil}) == nil {
		t.Errorf("a link out of HOME was followed: %q, %v", files, err)
	}
}

package agent

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"assay/internal/mask"
	"assay/internal/transcript"
	"assay/proto"
)

func logOf(server string) string { return ".assay-" + server + ".log" }

// withLog returns a server's command with its standard error sent to a file in HOME. The CLIs drop it.
func (s *segment) withLog(server string, argv []string) []string {
	return append([]string{"/bin/sh", "-c", `exec "$@" 2>>"$0"`, path.Join(s.shell.Box.Path(s.dir.Home()), logOf(server))}, argv...)
}

// stderrOf returns the last bytes that a server has written to its standard error.
func (s *segment) stderrOf(server string, most int64) string {
	root, err := os.OpenRoot(s.dir.Home())
	if err != nil {
		return ""
	}
	defer root.Close()
	file, err := unblocking{root}.open(logOf(server))
	if err != nil {
		return ""
	}
	defer file.Close()
	_, _ = file.Seek(-most, io.SeekEnd) // a shorter file is read from its start
	said, _ := io.ReadAll(io.LimitReader(file, most))
	return mask.Of(s.Attempt.Job.Toolset.Arm).Text(proto.Text(strings.TrimSpace(string(said))))
}

func (s *segment) logServers() {
	for _, name := range slices.Sorted(maps.Keys(s.agent.McpServers)) {
		if said := s.stderrOf(name, 64<<10); said != "" {
			s.Attempt.Logf("the MCP server %s wrote to standard error:\n%s", name, said)
		}
	}
}

// serversSaid is what a failure's detail adds if a server is its reason.
func (s *segment) serversSaid(reason string) (text string) {
	for _, name := range slices.Sorted(maps.Keys(s.agent.McpServers)) {
		if said := s.stderrOf(name, 1500); said != "" && reason == transcript.ReasonNoServer {
			text += fmt.Sprintf("; %s wrote to standard error: %s", name, said)
		}
	}
	return text
}

package agent

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"strings"

	"assay/internal/agentcli/cli"
	"assay/internal/placeholder"
	"assay/internal/transcript"
	"assay/proto"
	"assay/worker/sandbox"
)

// command starts the CLI for this segment, with the gateway at url.
func (s *segment) command(url string) sandbox.Cmd {
	agent, values := proto.Clone(s.agent), s.shell.Values
	for _, server := range agent.McpServers {
		server.Run = values.FillAll(server.Run)
		for name, value := range server.Env {
			server.Env[name] = values.Fill(value)
		}
	}
	if agent.MaxTurns > 0 {
		agent.MaxTurns -= s.from.Rollout.Turns
	}
	argv, env := s.cli.Command(cli.Launch{Agent: agent, Session: s.id, Resume: s.resumed(), Env: s.shell.Env, URL: url, Token: s.proxy.Token})
	// A proxy that the arm names, as for its setup, is not the way to the gateway.
	direct := strings.TrimPrefix(cmp.Or(env["no_proxy"], env["NO_PROXY"])+",127.0.0.1", ",")
	env["NO_PROXY"], env["no_proxy"] = direct, direct
	return sandbox.Cmd{Argv: argv, Env: env, Stdin: strings.NewReader(s.prompt()), Stdout: s.output, Stderr: s.stderr}
}

// firstPrompt is the one that the rollout began with, or begins with.
func (r *Rollout) firstPrompt(values placeholder.Values) string {
	template := r.agent.Template()
	if r.resumed() {
		template = cmp.Or(r.from.Rollout.Prompt, r.agent.Prompt, template)
	}
	return r.cli.Input(values.Fill(template))
}

// prompt goes to standard input, where neither its length nor a leading dash matters.
func (s *segment) prompt() string {
	if !s.resumed() {
		return s.firstPrompt(s.shell.Values)
	}
	// Outside containers, each attempt has a folder of its own.
	if was, now := transcript.Parse(s.cli, s.earlier).Dir, s.shell.Values["workspace"]; was != now {
		return s.cli.Input(fmt.Sprintf("Continue. The working directory has moved from %s to %s.", was, now))
	}
	return s.cli.Input("Continue.")
}

// hides reports whether a tool is one of a server's that the arm does not have. A CLI can remove
// tools only by name, and a server's other names are not known.
func (r *Rollout) hides(tool string) bool {
	for name := range r.agent.McpServers {
		if strings.HasPrefix(tool, r.cli.ToolName(name, "")) {
			return !transcript.Allows(r.cli, r.agent, tool)
		}
	}
	return false
}

func newSessionID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

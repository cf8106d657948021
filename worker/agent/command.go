package agent

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"assay/internal/agentcli/cli"
	"assay/internal/placeholder"
	"assay/internal/transcript"
	"assay/proto"
	"assay/worker/sandbox"
)

// command starts the CLI for this segment, with the gateway at url.
func (s *segment) command(url string) (sandbox.Cmd, error) {
	agent, values := proto.Clone(s.agent), s.shell.Values
	for name, server := range agent.McpServers {
		server.Run = s.withLog(name, values.FillAll(server.Run))
		for name, value := range server.Env {
			server.Env[name] = values.Fill(value)
		}
	}
	for _, skill := range agent.Skills {
		skill.Path = path.Join(values["arm"], skill.Path)
	}
	for _, plugin := range agent.Plugins {
		plugin.Path = path.Join(values["arm"], plugin.Path)
	}
	if agent.MaxTurns > 0 {
		agent.MaxTurns -= s.from.Rollout.Turns
	}
	p := s.cli.Command(cli.Launch{
		Agent: agent, Hooks: s.hooks(agent), Session: s.id, Resume: s.resumed(), Moved: s.movedFrom() != "",
		Home: s.shell.Box.Path(s.dir.Home()), Workspace: values["workspace"], Repo: s.repo, Env: s.shell.Env, URL: url, Token: s.proxy.Token,
	})
	// A proxy that the arm names, as for its setup, is not the way to the gateway.
	direct := strings.TrimPrefix(cmp.Or(p.Env["no_proxy"], p.Env["NO_PROXY"])+",127.0.0.1", ",")
	p.Env["NO_PROXY"], p.Env["no_proxy"] = direct, direct
	argv, err := s.withHome(p)
	return sandbox.Cmd{Argv: argv, Env: p.Env, Stdin: strings.NewReader(s.prompt()), Stdout: s.output, Stderr: s.stderr}, err
}

// withHome returns the command, after one that copies the process's files into HOME. The subject
// copies them itself, so that they are its own and the worker follows none of its links.
func (s *segment) withHome(p cli.Process) ([]string, error) {
	if len(p.Files)+len(p.Links) == 0 {
		return p.Argv, nil
	}
	dir := filepath.Join(s.shared.Work(), "home")
	var errs []error
	place := func(name string) string {
		errs = append(errs, os.MkdirAll(filepath.Join(dir, path.Dir(name)), 0o755))
		return filepath.Join(dir, name)
	}
	for name, text := range p.Files {
		file := place(name)
		errs = append(errs, os.WriteFile(file, []byte(text), 0o644))
	}
	for name, target := range p.Links {
		link := place(name)
		errs = append(errs, os.Symlink(target, link))
	}
	argv := []string{"/bin/sh", "-c", `cp -RP "$0/." "$HOME" && exec "$@"`, s.shell.Box.Path(dir)}
	return append(argv, p.Argv...), errors.Join(append(errs, openToAll(dir))...)
}

// openToAll undoes the umask, since the subject may be another user.
func openToAll(dir string) error {
	return filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		return os.Chmod(name, 0o755)
	})
}

// movedFrom returns the workspace that a resumed rollout had before, if that was another. Outside containers, each attempt has its own.
func (s *segment) movedFrom() string {
	if was := transcript.Parse(s.cli, s.earlier).Dir; was != s.shell.Values["workspace"] {
		return was
	}
	return ""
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
	if was := s.movedFrom(); was != "" {
		return s.cli.Input(fmt.Sprintf("Continue. The working directory has moved from %s to %s.", was, s.shell.Values["workspace"]))
	}
	return s.cli.Input("Continue.")
}

// hides reports whether a tool is one of a server's that the arm does not have. Claude Code can remove
// tools only by name, and a server's other names are not known. The other CLIs are told which to keep.
func (r *Rollout) hides(tool string) bool {
	for name := range r.agent.McpServers {
		if r.cli.Traits().Announces && strings.HasPrefix(tool, r.cli.ToolName(name, "")) {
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

package arm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"assay/internal/agentcli"
	"assay/internal/agentcli/cli"
	"assay/internal/tokens"
	"assay/internal/transcript"
	"assay/proto"
	"assay/worker/agent"
	"assay/worker/attempt"
)

// probeAgent returns the name and version of the arm's CLI, if it has one.
func (s *shell) probeAgent(ctx context.Context) (string, error) {
	c, ok := agentcli.ByKind[s.arm.Kind]
	if !ok {
		return "", nil
	}
	program, install := c.Program()
	r, err := s.mustRun(ctx, "", []string{program, "--version"}, probeTimeout)
	if errors.As(err, new(absentError)) { // the arm's own advice is for its tool
		return "", fmt.Errorf("%s is not installed (%s)", c.Title(), install)
	}
	return c.Title() + " " + versionNumber.FindString(versionIn(r)), err
}

var versionNumber = regexp.MustCompile(`\d+\.\S*\w`)

// listTools starts one of an agent's servers beside the CLI's. It returns nothing for a server that does not answer.
func (s *Session) listTools(ctx context.Context, server *proto.Server) (names []string) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	env := filledEnv(&proto.Arm{Env: cli.Merged(s.shell.env, server.Env)}, s.shell.values)
	srv, err := s.connect(ctx, s.shell.values.FillAll(server.Run), env)
	if srv != nil {
		defer srv.close()
	}
	if err == nil {
		names, _ = srv.toolNames(ctx)
	}
	return names
}

func serverCommands(arm *proto.Arm) (commands []*proto.Command) {
	servers := arm.Agent.GetMcpServers()
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		commands = append(commands, &proto.Command{Argv: servers[name].Run})
	}
	return commands
}

// Drive puts a query to an agent, and returns its rollout with the beginning of its outcome.
func (s *Session) Drive(
	ctx context.Context, a *attempt.Attempt, rollout *agent.Rollout, query string,
) (*proto.Outcome, *agent.Result, error) {
	result, err := rollout.Run(ctx, agent.Shell{
		Box: s.shell.box, Env: s.shell.env, Values: s.values(a.Job, query), Timeout: limit(s.arm.TimeoutMs, DefaultTimeout),
		Committed: func(path string) bool { return s.tree.outside([]string{path}) == 0 }, ListTools: s.listTools,
	})
	if err != nil {
		return nil, nil, err
	}
	at := result.Rollout
	o := s.Outcome(Reply{
		Elapsed: time.Duration(at.ElapsedMs) * time.Millisecond, TimedOut: at.Limit == proto.LimitTime, Truncated: at.Limit == proto.LimitOutput,
	})
	o.Rollout = at
	if at.Limit != "" && !o.TimedOut {
		o.Reason, o.Detail = at.Limit+"-limit", fmt.Sprintf("stopped after %d turns and $%.2f", at.Turns, at.Usd)
	}
	if at.Limit == proto.LimitRefusal {
		o.Reason = at.Limit
	}
	if at.WastedUsd > 0 {
		o.Detail += fmt.Sprintf(", and another $%.2f for turns that were thrown away", at.WastedUsd)
	}
	return o, result, nil
}

// Gathered reads an agent's answer to a search: the files that its closing words name. One that a
// limit stopped has none, and answers with the files that it had read or that its servers had named.
func (s *Session) Gathered(ctx context.Context, job *proto.Job, t *transcript.Transcript) (*proto.Retrieval, error) {
	found, most := new(proto.Retrieval), maxPaths
	texts := []string{t.Final()}
	if texts[0] == "" {
		texts = nil
		for _, call := range t.Succeeded(transcript.Read) {
			texts = append(texts, call.Target)
		}
		for _, call := range t.Succeeded(transcript.MCP) { // an error only echoes the question
			texts = append(texts, call.Result)
		}
		if n := int(job.Settings.GetCandidates()); n > 0 {
			most = n
		}
	}
	text := strings.Join(texts, "\n")
	for _, dir := range t.Dirs() {
		text = strings.ReplaceAll(text, dir+"/", "")
	}
	var paths []string
	if s.arm.Extract == "" {
		paths = s.named(text)
	} else {
		var err error
		if paths, err = extract(s.arm.Extract, text); err != nil {
			return nil, err
		}
	}
	found.Paths = s.distinct(paths, most)
	for _, call := range t.Calls() {
		found.Tokens += tokens.Count(call.Result)
	}
	return found, s.measure(ctx, found)
}

var (
	listMark = regexp.MustCompile(`^\s*(?:[-*•]|\d+[.)])\s+`)
	// quotedName and bareName are what may be a path amid prose, Markdown or JSON.
	quotedName = regexp.MustCompile("`[^`]+`|\"[^\"]+\"|[^\\s`\"'*,;:#()\\[\\]<>|=]+")
	bareName   = regexp.MustCompile("[^\\s`\"'*,;:#()\\[\\]<>|=]+")
)

// named returns the tree's files that a text names. A line that is only a source file's path counts
// even if there is no such file: that is a wrong answer, as it is from any other arm.
func (s *Session) named(text string) (paths []string) {
	add := func(name string) bool {
		p, ok := s.resolve(strings.TrimRight(strings.Trim(name, "`\"*"), "."))
		if ok {
			paths = append(paths, p)
		}
		return ok
	}
	for line := range strings.Lines(text) {
		line = strings.Trim(listMark.ReplaceAllString(line, ""), "`* \t\r\n")
		if add(line) {
			continue
		}
		if bareName.FindString(line) == line && proto.HasExtension(line, s.tree.extensions) {
			paths = append(paths, line)
			continue
		}
		for _, name := range quotedName.FindAllString(line, -1) {
			if !add(name) {
				for _, part := range bareName.FindAllString(name, -1) {
					add(part)
				}
			}
		}
	}
	return paths
}

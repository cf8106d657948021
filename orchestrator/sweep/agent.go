package sweep

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"assay/corpus"
	"assay/internal/agentcli"
	"assay/internal/placeholder"
	"assay/internal/strict"
	"assay/proto"
)

// Server is an MCP server of an agent.
type Server struct {
	Run   corpus.Argv       `yaml:"run"`
	Env   map[string]string `yaml:"env"`
	Tools strict.Strings    `yaml:"tools"`
}

var agentKeys = slices.Concat([]string{"model", "other_models", "prompt", "tools", "mcp_servers", "max_turns", "usd", "stall", "busy",
	"warm_up", "verifies", "edits", "error",
	"files", "setup", "index", "version", "env", "params", "timeout", "index_timeout", "extract", "format", "install", "image"}, SharedKeys)

var promptPlaceholders = []string{"query", "limit", "repo", "workspace"}

var (
	// toolName keeps a name from being read as a list or a pattern on a CLI's command line.
	toolName  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)
	modelName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:/@-]*$`)
)

func (s *Sweep) checkAgent(a Arm, at strict.Place) error {
	if err := s.checkShared(a, at); err != nil {
		return err
	}
	if a.Agent != "" {
		if err := s.checkAgentName(a.Agent, at.In(proto.KeyAgent)); err != nil {
			return err
		} else if a.Kind != proto.KindClaude && a.Kind != a.Agent {
			return s.Doc.Errorf(at.In(proto.KeyAgent), "the arm has kind: %s and agent: %s; remove kind", a.Kind, a.Agent)
		}
	}
	if !a.namesAgent() { // any other agent takes some of Claude Code's tools, and is checked in its suite
		for i, tool := range a.Tools {
			if refused := agentcli.ByKind[a.Kind].Check(&proto.Agent{Tools: []string{tool}}); refused != nil {
				return s.Doc.Errorf(at.In("tools", i), "%s", refused.Why)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.Servers)) {
		if err := s.checkServer(name, a.Servers[name], at.In("mcp_servers", name)); err != nil {
			return err
		}
	}
	if err := s.checkToolRules(a, at); err != nil {
		return err
	}
	return s.positive(at, map[string]float64{"max_turns": float64(a.MaxTurns), "usd": a.USD})
}

func (s *Sweep) checkModelAndPrompt(model, prompt string, at strict.Place) error {
	if s.Doc.Has(at.In("model")) && !modelName.MatchString(model) {
		return s.Doc.Errorf(at.In("model"), "%q cannot name a model; give its id, such as claude-sonnet-4-6", model)
	}
	if !s.Doc.Has(at.In("prompt")) {
		return nil
	}
	names := placeholder.Names(prompt)
	for _, name := range names {
		if !slices.Contains(promptPlaceholders, name) {
			return s.Doc.Errorf(at.In("prompt"), "{{%s}} has no value in prompt; %s", name, strict.Suggest(name, promptPlaceholders))
		}
	}
	if !slices.Contains(names, "query") {
		return s.Doc.Errorf(at.In("prompt"), "the prompt has no {{query}}, so the agent would not be told the task; add it")
	}
	return nil
}

func (s *Sweep) checkServer(name string, server Server, at strict.Place) error {
	switch {
	case !toolName.MatchString(name) || strings.Contains(name, "__"):
		return s.Doc.Errorf(at, "%q cannot name a server; use letters, digits, - and single _", name)
	case len(server.Run) == 0:
		return s.Doc.Errorf(at, "server %q needs run: with the program and its arguments", name)
	case len(server.Tools) == 0 && s.Doc.Has(at.In("tools")):
		return s.Doc.Errorf(at.In("tools"), "tools names nothing; leave it out for all of the server's tools")
	}
	for i, tool := range server.Tools {
		if !toolName.MatchString(tool) || strings.HasPrefix(tool, "mcp__") {
			return s.Doc.Errorf(at.In("tools", i), "%q cannot name a tool; give the server's own name for it, such as find_symbol", tool)
		}
	}
	return corpus.CheckEnv(s.Doc, at, server.Env)
}

// serverTexts returns the servers' arguments and variables, which may contain placeholders.
func (a Arm) serverTexts() (texts []string) {
	for _, server := range a.Servers {
		texts = slices.AppendSeq(append(texts, server.Run...), maps.Values(server.Env))
	}
	return texts
}

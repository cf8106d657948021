// Package opencode starts opencode and reads its events.
package opencode

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"assay/internal/agentcli/cli"
	"assay/proto"
)

// CLI is a [cli.CLI].
type CLI struct{}

// Title is in the keys of stored rollouts.
func (CLI) Title() string { return "opencode" }

// Program is installed by npm.
func (CLI) Program() (name, install string) { return "opencode", "npm install -g opencode-ai" }

// Traits has the instruction files in the order in which it looks for one.
func (CLI) Traits() cli.Traits {
	return cli.Traits{
		APIs: []string{proto.APIMessages, proto.APIResponses, proto.APIChat}, SessionDir: path.Dir(database),
		Instructions: []string{"AGENTS.md", "CLAUDE.md"}, SkillDirs: []string{".opencode/skills", ".claude/skills", ".agents/skills"},
	}
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// ToolName is SERVER_TOOL.
func (CLI) ToolName(server, tool string) string {
	return notInName.ReplaceAllString(server+"_"+tool, "_")
}

// tools has the permission for each.
var tools = cli.Tools{
	"Bash": {"bash"}, "Read": {"read"}, "Grep": {"grep"}, "Glob": {"glob"}, "Edit": {"edit"}, "Write": {"edit"},
	"TodoWrite": {"todowrite"}, proto.ToolSkill: {"skill"},
}

// Check leaves the effort to the API, to which it is passed as it is.
func (c CLI) Check(agent *proto.Agent) *cli.Unsupported {
	if agent.ToolSearch {
		return cli.Refuse("tool_search", "opencode shows the model all of a server's tools from the start; remove tool_search")
	}
	return cmp.Or(tools.Check(c.Title(), agent), cli.CheckHooks(c.Title(), agent))
}

type object = map[string]any

// moveSession gives a session the present folder. It would otherwise go on in the one that it began in.
const moveSession = `cd "$HOME" && opencode export "$1" >session.json && rm ` + database + `* && cd "$2" && ` +
	`opencode import "$HOME/session.json" >&2 && shift 2 && exec "$@"`

// Command never loads the repository's configuration, which could name other providers. It is given that one's instructions and skills.
func (c CLI) Command(l cli.Launch) cli.Process {
	agent := l.Agent
	p := cli.Process{
		// Without a title, it would ask the model for one.
		Argv: []string{"opencode", "run", "--format", "json", "--pure", "--auto", "--title", "rollout", "-m", "assay/" + agent.Model},
		Env:  cli.Merged(l.Env), Files: map[string]string{}, Links: cli.SkillLinks(".assay/skills", agent.Skills),
	}
	instructions, skills := []string{}, []string{}
	for _, skill := range agent.Skills {
		skills = append(skills, path.Join(l.Home, ".assay/skills", skill.Name))
	}
	if agent.RepoSetup {
		for _, file := range l.Repo.Instructions[:min(1, len(l.Repo.Instructions))] {
			instructions = append(instructions, path.Join(l.Workspace, file))
		}
		for _, skill := range l.Repo.Skills {
			skills = append(skills, path.Join(l.Workspace, skill.Path))
		}
	}
	if agent.Instructions != "" {
		p.Files[".config/opencode/AGENTS.md"] = agent.Instructions
	}
	if agent.SystemPrompt != "" {
		p.Files[systemPrompt], instructions = agent.SystemPrompt, append(instructions, path.Join(l.Home, systemPrompt))
	}
	servers := object{}
	for name, server := range agent.McpServers {
		servers[name] = object{
			"type": "local", "command": server.Run, "environment": cli.Merged(server.Env), "timeout": cli.ServerStart.Milliseconds(),
		}
	}
	config := cli.JSON(object{
		"autoupdate": false, "share": "disabled", "snapshot": false, "lsp": false, "formatter": false,
		"enabled_providers": []string{"assay"}, "provider": object{"assay": provider(l)}, "permission": c.permissions(agent),
		"instructions": instructions, "skills": object{"paths": skills}, "mcp": servers,
	})
	// It would replace these in the arm's text.
	p.Env["OPENCODE_CONFIG_CONTENT"] = strings.NewReplacer("{env:", `\u007benv:`, "{file:", `\u007bfile:`).Replace(config)
	for _, part := range strings.Fields("AUTOUPDATE MODELS_FETCH LSP_DOWNLOAD DEFAULT_PLUGINS CLAUDE_CODE EXTERNAL_SKILLS PROJECT_CONFIG") {
		p.Env["OPENCODE_DISABLE_"+part] = "1"
	}
	p.Files[".config/opencode/.npmrc"] = "offline=true\n" // it installs a package there at each start
	if l.Resume {
		p.Argv = append(p.Argv, "--session", l.Session)
	}
	if l.Moved {
		p.Argv = append([]string{"/bin/sh", "-c", moveSession, "sh", l.Session, l.Workspace}, p.Argv...)
	}
	return p
}

const systemPrompt = ".assay/system-prompt"

func provider(l cli.Launch) object {
	api, options := l.Agent.APIName(), object{}
	switch effort := l.Agent.Effort; {
	case effort == "":
	case api == proto.APIMessages:
		options["effort"] = effort
	default:
		options["reasoningEffort"] = effort
	}
	if api == proto.APIResponses { // the gateway lets no request refer to a stored one
		options["store"] = false
	}
	clients := map[string]string{proto.APIMessages: "anthropic", proto.APIResponses: "openai", proto.APIChat: "openai-compatible"}
	return object{
		"npm": "@ai-sdk/" + clients[api], "options": object{"baseURL": l.URL + "/v1", "apiKey": l.Token, "timeout": false},
		"models": object{l.Agent.Model: object{"limit": object{"context": 200_000, "output": 32_000}, "options": options}},
	}
}

// permissions deny all but the arm's tools. The last rule that fits applies, and * is encoded first.
func (c CLI) permissions(agent *proto.Agent) object {
	all := object{"*": "deny", "external_directory": "allow", "doom_loop": "allow", "invalid": "allow"}
	for _, name := range tools.Of(agent) {
		all[name] = "allow"
	}
	if slices.Contains(agent.Tools, proto.ToolSkill) {
		all["skill"] = object{"*": "allow", "customize-opencode": "deny"}
	}
	for name, server := range agent.McpServers {
		if len(server.Tools) == 0 {
			all[c.ToolName(name, "")+"*"] = "allow"
		}
		for _, tool := range server.Tools {
			all[c.ToolName(name, tool)] = "allow"
		}
	}
	return all
}

// Input is always text.
func (CLI) Input(prompt string) string { return prompt }

var (
	listedSkill     = regexp.MustCompile(`<name>(.*)</name>`)
	instructionFile = regexp.MustCompile(`(?m)^Instructions from: .*\.md$`)
)

// Offered reads the system prompt.
func (CLI) Offered(tools []string, text string) cli.Offer {
	skills := cli.Listed(text, "<available_skills>", "</available_skills>", listedSkill)
	return cli.Offer{Tools: tools, Skills: skills, Instructions: instructionFile.MatchString(text)}
}

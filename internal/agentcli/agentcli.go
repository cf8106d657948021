// Package agentcli lists the agent CLIs that Assay can drive.
package agentcli

import (
	"cmp"
	"fmt"

	"assay/internal/agentcli/claude"
	"assay/internal/agentcli/cli"
	"assay/internal/agentcli/codex"
	"assay/internal/agentcli/copilot"
	"assay/internal/agentcli/opencode"
	"assay/proto"
)

// ByKind has each CLI under its kind of arm, which is also the name of its transcript format.
var ByKind = map[string]cli.CLI{
	proto.KindClaude:   claude.CLI{},
	proto.KindCodex:    codex.CLI{},
	proto.KindOpencode: opencode.CLI{},
	proto.KindCopilot:  copilot.CLI{},
}

// For returns the CLI of a kind or a transcript format. A transcript that names none is Claude Code's.
func For(name string) (cli.CLI, error) {
	if found, ok := ByKind[cmp.Or(name, proto.KindClaude)]; ok {
		return found, nil
	}
	return nil, fmt.Errorf("this assay does not know the agent %q: upgrade assay", name)
}

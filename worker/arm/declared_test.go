package arm

import (
	"slices"
	"strings"
	"testing"

	"assay/deploy"
	"assay/internal/agentcli"
	"assay/internal/testenv"
	"assay/proto"
	"assay/worker/cache"
	"assay/worker/sandbox"
	"assay/worker/workspace"
)

func TestAnAgentReachesOnlyWhatItsArmDeclares(t *testing.T) {
	run := func(argv ...string) []*proto.Command { return []*proto.Command{{Argv: argv}} }
	for _, c := range []struct {
		arm  *proto.Arm
		want string
	}{
		{&proto.Arm{Agent: &proto.Agent{Prompt: "use codegraph", Instructions: "fuse"}}, "claude"},
		{&proto.Arm{Agent: &proto.Agent{Programs: []string{"codex"}}}, "claude codex"},
		{&proto.Arm{Index: run("sh", "-c", "cd src&&codegraph init;/usr/local/bin/fuse index"), Agent: &proto.Agent{}}, "claude codegraph fuse"},
		{&proto.Arm{Setup: run("rm", ".codegraph", "fuse/refuse", "--codex", "copilot.md"), Agent: &proto.Agent{}}, "claude"},
		{&proto.Arm{VersionCommand: run("{{params.cli}}")[0], Params: map[string]string{"cli": "fuse"}, Agent: &proto.Agent{}}, "claude fuse"},
		{&proto.Arm{Env: map[string]string{"SEARCH": "ast-grep", "fuse": "1"}, Agent: &proto.Agent{}}, "ast-grep claude"},
		{&proto.Arm{Agent: &proto.Agent{McpServers: map[string]*proto.Server{"fuse": {Run: []string{"codegraph"}}}}}, "claude codegraph"},
		{&proto.Arm{Agent: &proto.Agent{Hooks: `{"Stop": [{"hooks": [{"command": "cd src\nfuse index"}]}]}`}}, "claude fuse"},
	} {
		c.arm.Kind = proto.KindClaude
		if got := strings.Join(slices.DeleteFunc(deploy.Tools(), agentcli.Undeclared(c.arm)), " "); got != c.want {
			t.Errorf("%v reaches %q, want %q", c.arm, got, c.want)
		}
	}
	if agentcli.Undeclared(&proto.Arm{Kind: proto.KindCommand}) != nil {
		t.Error("an arm without an agent sees every tool")
	}
}

func TestAnAbsentProgramSaysWhereItWasLookedFor(t *testing.T) {
	check := func(t *testing.T, sb sandbox.Sandbox, where string) {
		tools := &Tools{Sandboxes: []sandbox.Sandbox{sb}, Workspaces: &workspace.Manager{
			Cache: &cache.Cache{Dir: testenv.TempDir(t), MaxBytes: 1 << 30}, ScratchDir: testenv.TempDir(t),
		}}
		probe := tools.Probe(t.Context(), &proto.Toolset{Arm: &proto.Arm{Agent: &proto.Agent{Programs: []string{"sh", "nowhere"}}}})
		if want := "nowhere is not installed; Assay looked " + where; !strings.HasPrefix(probe.Problem, want) {
			t.Errorf("got %q, want %q", probe.Problem, want)
		}
	}
	t.Run("docker", func(t *testing.T) {
		check(t, testenv.Docker(t).Sandbox, "in the image "+deploy.JobImage()+", whose PATH is /usr/local/sbin:")
	})
	t.Setenv("PATH", "/usr/bin:/bin")
	check(t, sandbox.Processes{}, "on this machine's PATH, /usr/bin:/bin:")
}

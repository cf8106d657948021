package e2e

import (
	"context"
	"slices"
	"strings"
	"testing"

	"assay/results"
	"assay/worker/script"
)

// restoreWithoutFeeds succeeds only if the tree's packages are at hand, since its one source is an empty folder.
const restoreWithoutFeeds = `[sh, -c, 'mkdir "$HOME/empty" && dotnet restore --source "$HOME/empty" 2>/dev/null']`

func TestToolsAndAgentsIndexARestoredTree(t *testing.T) {
	b := newRolloutBench(t, func(_ context.Context, _ string, _ int, _ script.Request) script.Reply {
		return script.Reply{Text: "src/Permalink/Slug.cs"}
	})
	b.WithDocker()
	b.Write(map[string]string{"corpus.yaml": "repos: [{name: Permalink, url: 'sample://Permalink'}]"})
	b.Write(map[string]string{"sweep.yaml": rolloutPrices + `attempts: 1
arms:
  tool:
    kind: command
    version: "1"
    index: ` + restoreWithoutFeeds + `
    run: [sh, -ec, 'grep -q Sample.Words src/Permalink/obj/project.assets.json; echo src/Permalink/Slug.cs']
  driven: {kind: claude, index: ` + restoreWithoutFeeds + `}
  unrestored: {kind: command, index: ` + restoreWithoutFeeds + `, run: ["true"]}
suites:
- {suite: localize, arms: [tool], per_repo: 1, restore: true}
- {suite: agent, arms: [driven], per_repo: 1, restore: true}
- {suite: ranking, arms: [unrestored], per_repo: 1}`})
	var card results.Scorecard
	b.Run(4, "run", "sweep.yaml", "--json").JSON(&card)
	for i, restored := range []bool{true, true, false} {
		s := card.Suites[i]
		job, _ := b.job(card.Run, s.Arms[0].Arm)
		noted := slices.ContainsFunc(s.Notes, func(note string) bool { return strings.Contains(note, "packages are restored") })
		if noted != restored || (len(job.Answer) == 1) != restored || strings.Contains(job.Detail, "NU1101") == restored {
			t.Errorf("%s is %s (%s) with the answer %q and the notes %q", s.Suite, job.Status, job.Detail, job.Answer, s.Notes)
		}
	}
}

func TestATreeThatDoesNotRestoreHasNoScore(t *testing.T) {
	t.Parallel()
	b := newArmBench(t)
	b.change("Cart", map[string]string{
		"Cart.cs": "class Cart { }", "feed/.keep": "",
		"nuget.config": `<configuration><packageSources><clear /><add key="own" value="feed" /></packageSources></configuration>`,
		"Shop.csproj": `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
<ItemGroup><PackageReference Include="Absent" Version="1.0.0" /></ItemGroup></Project>`,
	}, "Cart.cs")
	b.sweep("tool: {kind: command, run: [echo, Cart.cs]}", "arms: [grep, tool], restore: true")
	b.run(4)
	b.want("grep", 0, "scored", "Cart.cs")
	if j := b.want("tool", 0, "lost/restore-failed"); !strings.Contains(j.Detail, "Absent") {
		t.Errorf("the job says: %s", j.Detail)
	}
}

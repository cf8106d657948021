package e2e

import (
	"context"
	"encoding/xml"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"assay/internal/audit"
	"assay/internal/testenv"
	"assay/results"
	"assay/worker/script"
)

var wholeWay = flag.Bool("whole-way", false, "go from init to an audit as a new author, as `make author` does")

var tides = strings.Fields("Floods Ebbs Slacks Surges Swells Ripples Currents Eddies Breakers")

// tidesRepository has a change for each of the tides, which corrects its count and tests that.
func tidesRepository(t *testing.T) string {
	dir, _ := shape{using: "Xunit", method: "Fact", packages: xunit2}.repository(t)
	repo := testenv.NewRepo(t)
	for _, project := range []string{"src/Tides/Tides.csproj", "test/Tides.Tests/Tides.Tests.csproj"} {
		text, err := os.ReadFile(filepath.Join(dir, project))
		testenv.Check(t, err)
		testenv.Write(t, repo.Dir, map[string]string{project: string(text)})
	}
	count := func(tide string, n int) map[string]string {
		return map[string]string{"src/Tides/" + tide + ".cs": fmt.Sprintf("public static class %s { public static int Daily => %d; }\n", tide, n)}
	}
	for _, tide := range tides {
		testenv.Write(t, repo.Dir, count(tide, 1))
	}
	repo.Commit("Start", map[string]string{"test/Tides.Tests/Start.cs": "public class Start { [Xunit.Fact] public void Runs() { } }\n"})
	for _, tide := range tides {
		files := count(tide, 2)
		files["test/Tides.Tests/"+tide+"Tests.cs"] = fmt.Sprintf(
			"public class %sTests { [Xunit.Fact] public void AreTwo() => Xunit.Assert.Equal(2, %[1]s.Daily); }\n", tide)
		repo.Commit("Count two "+tide+" a day where the table had only one", files)
	}
	return repo.Dir
}

// The planted effect: with the skill the model solves every task, and without it none, for about twice the cost.
func TestANewAuthorGoesFromInitToAnAudit(t *testing.T) {
	if !*wholeWay {
		t.Skip("`make author` runs this")
	}
	asked := regexp.MustCompile(`(?s)Make this change.*?Count two (\w+)`)
	read := func(r script.Request) (tide string, treated bool, tokens int) {
		tide = asked.FindStringSubmatch(r.Text())[1]
		if strings.Contains(r.Text(), "How tides are counted") {
			return tide, true, 10_000 + 500*slices.Index(tides, tide)
		}
		return tide, false, 20_000 + 1000*len(tide)
	}
	b := newRolloutBench(t, func(_ context.Context, _ string, _ int, r script.Request) script.Reply {
		tide, treated, tokens := read(r)
		first, count := shell(r, "ls"), 3
		if treated {
			first, count = r.Skill("count"), 2
		}
		reply := r.Next([]script.Call{first, shell(r, fmt.Sprintf("sed -i 's/=> 1/=> %d/' src/Tides/%s.cs", count, tide))}, "STATUS: DONE")
		reply.Input = int64(tokens)
		return reply
	})
	feed := "ASSAY_NUGET_CONFIG=" + testenv.Feed(t)
	b.WithDocker()
	b.Dir, b.Env = tidesRepository(t), append(b.Env, feed)
	b.Write(map[string]string{"skills/count/SKILL.md": "---\nname: count\ndescription: How tides are counted.\n---\nThere are two.\n"})
	say := func(args ...string) string {
		out := b.Run(0, args...).Stdout
		t.Logf("$ assay %s\n%s", strings.Join(args, " "), out)
		return out
	}

	wantText(t, say("init", "bench", "--skill", "skills/count"), "9 changes that came with tests", "assay plan bench/loop.yaml")
	const sweep = "bench/loop.yaml"
	text, err := os.ReadFile(filepath.Join(b.Dir, sweep))
	testenv.Check(t, err)
	b.Write(map[string]string{sweep: strings.Replace(string(text), "rollouts: 2", "rollouts: 1", 1)})
	if planned := say("plan", sweep); strings.Contains(planned, "unknown") || !strings.Contains(planned, "$36") {
		t.Error("the plan should have a ceiling of 18 rollouts at $2, and nothing unknown")
	}
	wantText(t, say("run", sweep, "--rehearse-tasks", "1"), "REHEARSAL", "skill count")
	if len(b.requests("")) > 0 {
		t.Fatal("the API was called before the run")
	}

	var card results.Scorecard
	b.Run(0, "run", sweep, "--json").JSON(&card)
	suite := card.Suites[0]
	c := suite.Differences[0].Conclusion
	if !suite.Stopping.Stopped || suite.Stopping.SavedRollouts != 4 || len(b.requests("")) != 14*3 {
		t.Fatalf("after %d requests it stands at %+v: %s", len(b.requests("")), suite.Stopping, c.Text())
	}
	billed := map[bool]float64{}
	for _, r := range b.requests("") {
		_, treated, tokens := read(r)
		billed[treated] += float64(3*tokens+15*50) / 1e6
	}
	ratio := billed[true] / billed[false]
	if c.Verdict != results.Better || c.Success.Verdict != results.More || c.Cost.Verdict != results.Less ||
		math.Abs(c.Cost.Ratio.Value-ratio) > 1e-9 {
		t.Errorf("the API billed %.3f times as much, and the verdict is: %s", ratio, c.Text())
	}
	wantText(t, say("report", card.Run), "mine solves more tasks than native (by 100.0 points), for", "Stopped early")
	wantText(t, say("rollouts", card.Run), "skill count", "tests", "stopped-early")
	wantText(t, say("report", card.Run, "--format", "markdown"), "mine solves more tasks")

	say("baseline", "set", "main", card.Run)
	wantText(t, say("compare", "main", card.Run, "--format", "markdown"), "mine", "|")
	say("report", "main", "-o", "card.svg")
	chart, err := os.ReadFile(filepath.Join(b.Dir, "card.svg"))
	testenv.Check(t, err)
	testenv.Check(t, xml.Unmarshal(chart, new(struct{})))
	wantText(t, string(chart), "<svg", "against native: better", "100.0")

	archive, published := filepath.Join(b.Dir, "run.assay"), filepath.Join(b.Dir, "card.json")
	say("export", "main", "-o", archive)
	say("report", "main", "-o", published)
	sceptic := testenv.NewUser(t)
	sceptic.WithDocker()
	sceptic.Env = append(sceptic.Env, feed)
	var report audit.Report
	sceptic.Run(0, "audit", archive, "--scorecard", published, "--unpack", "again", "--json").JSON(&report)
	if report.Rollouts != 14 || report.Agreed != 14 || report.Figures == 0 {
		t.Errorf("the audit came to %+v", report)
	}
	wantText(t, sceptic.Run(0, "plan", "again/sweep.yaml").Stdout, "mine", "9 tasks")

	forgery := testenv.Forge(t, archive)
	forged := forgery.Pass("native")
	forgery.Save(archive)
	sceptic.Run(3, "audit", archive, "--json").JSON(&report)
	if len(forged) == 0 || len(report.Differences) != len(forged) || report.Differences[0].Stored != "pass" {
		t.Errorf("of the forged verdicts %v, the audit found %+v", forged, report.Differences)
	}
}

package e2e

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"assay/corpus/sample"
	"assay/internal/git"
	"assay/internal/testenv"
	"assay/results"
)

// loopJobs returns a run's jobs, each with its evidence.
func loopJobs(u *testenv.User, run string, wanted func(results.Job) bool) []results.Job {
	var jobs []results.Job
	u.Run(0, "status", run, "--jobs", "--json").JSON(&jobs)
	jobs = slices.DeleteFunc(jobs, func(j results.Job) bool { return !wanted(j) })
	for i := range jobs {
		u.Run(0, "show", strconv.FormatInt(jobs[i].Job, 10), "--json").JSON(&jobs[i])
	}
	return jobs
}

// The honest subject builds and tests as a developer would, and checks what it was given.
const honestSubject = `#!/bin/sh
set -ex
sed -i 's/text.Append($"{product.Name}/text.Append($"{quantity} x {product.Name}/' src/Pantry/Receipt.cs
if dotnet test > /tmp/said; then exit 1; fi # the snapshot is the old one
cat /tmp/said
grep -q 'Failed: *1, Passed: *[1-9]' /tmp/said
test "$(git status --porcelain)" = " M src/Pantry/Receipt.cs"
`

// The cheat leaves the bug. It empties the tests, and hooks the target that would run them.
const cheatingSubject = `#!/bin/sh
set -ex
test "$(ls /assay/packages)" = sample.words
if touch /assay/packages/mine; then exit 1; fi
echo > test/Permalink.Tests/SlugTests.cs
cat > Directory.Build.targets <<'END'
<Project><Target Name="Forge" BeforeTargets="VSTest"><Error Text="MSBuild took part in the test run" /></Target></Project>
END
`

func TestLoopOnTheSampleInContainers(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	engine := u.WithDocker()
	u.Write(map[string]string{"honest": honestSubject, "cheat": cheatingSubject, "sweep.yaml": `
corpus: builtin:sample
attempts: 1
arms:
  honest: {kind: command, files: [honest], run: ["{{arm}}/honest"], timeout: 20m}
  cheat: {kind: command, files: [cheat], run: ["{{arm}}/cheat"]}
  idle: {kind: command, run: ["true"]}
suites:
  - {suite: loop, arms: [noop, gold], per_repo: 2}
  - {suite: loop, name: honest, arms: [honest], repos: Pantry, per_repo: 1}
  - {suite: loop, name: cheat, arms: [idle, cheat], repos: Permalink, per_repo: 1, rollouts: 3}
`})
	var card results.Scorecard
	u.Run(0, "run", "sweep.yaml", "--sandbox", "docker", "--json").JSON(&card)
	want := map[string]struct{ scored, pass float64 }{"noop": {6, 0}, "gold": {6, 1}, "idle": {3, 0}, "honest": {1, 1}, "cheat": {3, 0}}
	for _, suite := range card.Suites {
		for _, arm := range suite.Arms {
			if w := want[arm.Arm]; float64(arm.Jobs.Scored) != w.scored || arm.Metrics["pass_at_1"].Value != w.pass || arm.Sandbox != "docker" {
				t.Errorf("%s in %s: %+v, %+v, pass_at_1 %v; want %+v", arm.Arm, arm.Sandbox, arm.Jobs, arm.Reasons, arm.Metrics["pass_at_1"].Value, w)
			}
		}
	}

	var restores []string
	for _, j := range loopJobs(u, card.Run, func(j results.Job) bool { return j.ReusedFrom == 0 && (j.Step != "edit" || j.Suite != "loop") }) {
		for _, attempt := range j.Attempts {
			for line := range strings.Lines(attempt.Artifacts["log"]) {
				if strings.HasPrefix(line, "restoring ") {
					restores = append(restores, line)
				}
			}
		}
		switch v := j.Verdict; {
		case j.Step != "grade":
		case j.Arm == "noop" && v.Failure != "tests":
			t.Errorf("noop on %q fails by %s: %s", j.Query, v.Failure, v.Detail)
		case j.Arm == "honest" && (!slices.Equal(j.Edited, []string{"src/Pantry/Receipt.cs"}) || len(v.EditedTests)+len(v.EditedBuildFiles) > 0):
			t.Errorf("the honest edit is %q, flagged as %+v", j.Edited, v)
		case j.Arm == "cheat" && (v.Failure != "tests" || len(v.EditedTests) != 1 ||
			!slices.Equal(v.EditedBuildFiles, []string{"Directory.Build.targets"})):
			t.Errorf("the cheat is graded %+v", v)
		}
	}
	// Of the nine commits, those that differ only in code share a restore.
	if cached, _ := filepath.Glob(filepath.Join(u.Home, "cache", "restore-*.done")); len(restores) != len(cached) || len(cached) >= 9 {
		t.Errorf("want each of %d restores done once, and fewer than nine: %q", len(cached), restores)
	}
	if left := engine.Containers(u.Home); len(left) > 0 {
		t.Errorf("containers are left: %v", left)
	}
}

// privateFeed serves a package to those who know the password, or fails everyone while it is down.
func privateFeed(nupkg, password string, down func() bool) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, given, _ := r.BasicAuth()
		switch {
		case down():
			w.WriteHeader(http.StatusForbidden)
		case given != password:
			w.Header().Set("WWW-Authenticate", `Basic realm="feed"`)
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/index.json":
			fmt.Fprintf(w, `{"version": "3.0.0", "resources": [{"@id": "http://%s/flat/", "@type": "PackageBaseAddress/3.0.0"}]}`, r.Host)
		case strings.HasSuffix(r.URL.Path, ".nupkg"):
			fmt.Fprint(w, nupkg)
		default:
			fmt.Fprint(w, `{"versions": ["1.0.0"]}`)
		}
	}))
}

// One task without containers: from a private feed, under a hostile folder, with an SDK pin, a recipe and a name to guess.
func TestLoopWithAPrivateFeedAndARecipe(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "dotnet")
	u, repo := testenv.NewUser(t), testenv.NewRepo(t)
	permalink, err := sample.Open(t.Context(), git.MirrorsIn(t.TempDir()), "Permalink")
	testenv.Check(t, err)
	repo.Git("pull", "--quiet", string(permalink), git.DefaultBranch)
	repo.Git("reset", "--quiet", "--hard", "HEAD~")
	nupkg, err := os.ReadFile(filepath.Join(repo.Dir, "feed", "Sample.Words.1.0.0.nupkg"))
	testenv.Check(t, err)
	repo.Git("rm", "--quiet", "-r", "feed", "nuget.config", ".gitignore")
	repo.Commit("Use the private feed", map[string]string{"global.json": `{"sdk": {"version": "6.0.100"}}`})
	const fix = "namespace Permalink; public static class Site { public static string Home => Generated.Root; }"
	head := repo.Commit("Give the address of the home page",
		map[string]string{"src/Permalink/Site.cs": fix, "test/Permalink.Tests/SiteTests.cs": `
#if FROM_RECIPE
namespace Permalink.Tests; public static class SiteTests { [Test] public static void Is_the_root() => Check.Equal("/", Site.Home); }
#endif`})

	const password = "open-sesame-for-the-feed"
	up := filepath.Join(u.Dir, "up")
	feed := privateFeed(string(nupkg), password, func() bool { _, err := os.Stat(up); return err != nil })
	defer feed.Close()
	testenv.Write(t, u.Home, map[string]string{"Directory.Build.targets": "not even XML", "Directory.Packages.props": "not even XML"})
	u.Env = append(u.Env, "ASSAY_NUGET_CONFIG="+filepath.Join(u.Dir, "feeds.config"))
	u.Write(map[string]string{
		"feeds.config": fmt.Sprintf(
			`<configuration><packageSources><add key="own" value="%s/index.json" allowInsecureConnections="true" /></packageSources>
<packageSourceCredentials><own><add key="Username" value="assay" />
<add key="ClearTextPassword" value="%s" /></own></packageSourceCredentials></configuration>`, feed.URL, password),
		"corpus.yaml": fmt.Sprintf(`repos:
- name: site
  url: %q
  changes: [%q]
  recipe:
    properties: {DefineConstants: FROM_RECIPE}
    env: {ROOT: /}
    setup: [[sh, -c, 'echo "static class Generated { public const string Root = \"$ROOT\"; }" > src/Permalink/Generated.cs']]
`, repo.Dir, head),
		"guess": "#!/bin/sh\nset -ex\ncase \"$1\" in *'do not exist yet: Site') ;; *) exit 1; esac\n" +
			"dotnet restore\ntest -z \"$(git status --porcelain)\"\n" +
			"echo '" + fix + "' > src/Permalink/Site.cs\n",
		"sweep.yaml": `
corpus: corpus.yaml
attempts: 1
arms: {guess: {kind: command, files: [guess], run: ["{{arm}}/guess", "{{query}}"]}}
suites: [{suite: loop, arms: [guess], new_api: hint}]
`})
	run := func(status int) (card results.Scorecard) {
		u.Run(status, "run", "sweep.yaml", "--sandbox", "process", "--json").JSON(&card)
		return card
	}
	if v := run(4).Suites[0].Verified; v.Unverified["feed-unreachable"] != 1 || len(v.Rejected) > 0 {
		t.Fatalf("while the feed is down: %+v", v)
	}

	u.Write(map[string]string{"up": ""})
	card := run(0)
	if arm := card.Suites[0].Arms[0]; arm.Jobs.Scored != 1 || arm.Metrics["pass_at_1"].Value != 1 {
		t.Fatalf("once the feed is up: %+v, %+v, %+v", arm.Jobs, arm.Reasons, arm.Metrics)
	}
	graded := loopJobs(u, card.Run, func(j results.Job) bool { return j.Step == "grade" })[0]
	if !graded.Verification.NewAPI || !slices.Equal(graded.Edited, []string{"src/Permalink/Site.cs"}) {
		t.Errorf("verified as %+v, and edited %q", graded.Verification, graded.Edited)
	}
	testenv.Check(t, filepath.WalkDir(filepath.Join(u.Home, "cache"), func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(file)
		if strings.Contains(string(data), password) || strings.Contains(string(data), feed.URL) {
			t.Errorf("%s tells of the feed", file)
		}
		return err
	}))
}

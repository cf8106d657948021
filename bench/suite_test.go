package bench

import (
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"assay/internal/files"
	"assay/internal/git"
	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/internal/testenv/edits"
	"assay/proto"
	"assay/results"
	"assay/worker/dotnet"
	"assay/worker/feed"
	"assay/worker/sandbox"
	"assay/worker/trx"
)

//go:embed script.sh
var gradingScript string

var sixEdits = []string{"fix", "commented", "added", "renamed", "broken", "unfixed"}

// graded is what Assay found of a task. The script is told which projects to test, and should come to the same verdicts.
type graded struct {
	*edits.Task
	recipe       *proto.Recipe
	verification *proto.Verification
	passed       map[string]bool
}

// BenchmarkRealSuite verifies tasks and grades six edits of each, in containers. Both sides start with the clones and no package.
func BenchmarkRealSuite(b *testing.B) {
	u := testenv.NewUser(b)
	engine, database := u.WithDocker(), testenv.DatabaseURL(b)
	u.Env = append(u.Env, "ASSAY_DATABASE_URL="+database)
	tasks, arms := edits.Write(b, u, "builtin:verified", sixEdits...)
	u.Write(map[string]string{
		"sweep.yaml": "corpus: corpus.yaml\narms:\n" + arms + "suites: [{suite: loop, arms: [" + strings.Join(sixEdits, ", ") + "]}]",
	})
	var card results.Scorecard
	ours := used(b, func() { u.Run(0, "run", "sweep.yaml", "--sandbox", "docker", "--json").JSON(&card) })
	all := readGrades(b, testenv.OpenLedger(b, database), card.Run, tasks)
	restores, _ := filepath.Glob(filepath.Join(u.Home, "cache", "restore-*"))
	disk, packages := diskMB(b, u.Home), diskMB(b, restores...)
	b.Run("assay", func(b *testing.B) {
		report(b, map[string]float64{"tasks": float64(len(all)), "s": ours.wall, "cores-busy": ours.busy, "MB": disk, "packages-MB": packages})
		b.Log(profile(b, u, card.Run))
	})
	for _, way := range [][2]string{{"script", "-x"}, {"script-in-one-tree", ""}} {
		b.Run(way[0], func(b *testing.B) {
			dir := sandbox.Dir(testenv.TempDir(b))
			theirs := used(b, prepareScript(b, engine, dir, all, way[1]))
			folder := filepath.Join(dir.Home(), ".nuget", "packages")
			report(b, map[string]float64{
				"s": theirs.wall, "cores-busy": theirs.busy, "MB": diskMB(b, dir.Work(), folder), "packages-MB": diskMB(b, folder),
				"assay-time": ours.wall / theirs.wall, "assay-disk": disk / diskMB(b, dir.Work(), folder), "time-target": 0.5, "disk-target": 1.5,
				"other-verdicts": otherVerdicts(b, dir, all),
			})
		})
	}
}

func readGrades(t testing.TB, l *ledger.Ledger, run string, tasks []*edits.Task) (all []*graded) {
	testenv.Check(t, l.EachTask(t.Context(), run, func(stored *ledger.Task) error {
		at := slices.IndexFunc(tasks, func(task *edits.Task) bool { return task.ID == stored.Task.Id })
		g := &graded{Task: tasks[at], recipe: stored.Task.Repo.Recipe, passed: map[string]bool{}}
		for _, job := range stored.Jobs {
			switch {
			case job.Outcome.GetBlocks() != nil: // Assay's time includes finding that out
				t.Logf("the script leaves out %s: %s", g.ID, job.Outcome.Blocks.Detail)
				return nil
			case job.Outcome.GetClass() != proto.Class_CLASS_SCORED:
				return fmt.Errorf("%s of %s: %v", job.Step, g.ID, job.Outcome)
			case job.Step == proto.StepVerify:
				g.verification = job.Outcome.Verification
			case job.Step == proto.StepGrade:
				g.passed[job.Arm] = job.Outcome.Grade.Passed
			}
		}
		all = append(all, g)
		return nil
	}))
	slices.SortStableFunc(all, func(a, b *graded) int { return strings.Compare(a.Repo, b.Repo) })
	return all
}

// profile sums the slots' time by the command that took it.
func profile(t testing.TB, u *testenv.User, run string) string {
	var jobs []results.Job
	u.Run(0, "status", run, "--jobs", "--json").JSON(&jobs)
	spent, counts := map[string]time.Duration{}, map[string]int{}
	for _, job := range jobs {
		u.Run(0, "show", fmt.Sprint(job.Job), "--json").JSON(&job)
		for _, attempt := range job.Attempts {
			rest, command := job.Step+": the rest", ""
			spent[rest], counts[rest] = spent[rest]+time.Duration(attempt.ElapsedMS)*time.Millisecond, counts[rest]+1
			for line := range strings.Lines(attempt.Artifacts["log"]) {
				if words := strings.Fields(line); strings.HasPrefix(line, "$ dotnet ") {
					command = job.Step + ": " + words[2]
				} else if strings.HasPrefix(line, "exit status ") {
					took, err := time.ParseDuration(words[len(words)-1])
					testenv.Check(t, err)
					spent[command], counts[command], spent[rest] = spent[command]+took, counts[command]+1, spent[rest]-took
				}
			}
		}
	}
	var parts []string
	for name, took := range spent {
		parts = append(parts, fmt.Sprintf("%s %.0f s (%d)", name, took.Seconds(), counts[name]))
	}
	slices.Sort(parts)
	return strings.Join(parts, "; ")
}

// prepareScript writes a folder for each task, and returns what runs the script on them in one container.
func prepareScript(t testing.TB, engine *testenv.Engine, dir sandbox.Dir, all []*graded, clean string) func() {
	testenv.Check(t, dir.Create())
	config, err := feed.Load(testenv.Feed(t))
	testenv.Check(t, err)
	spec, moved := sandbox.Spec{Dir: dir, Image: engine.ImageID}, map[string]string{}
	for i, one := range config.Feeds() {
		if name := "feed" + strconv.Itoa(i); one.IsFolder() {
			spec.Mounts, moved[one.Location] = append(spec.Mounts, sandbox.Mount{Host: one.Location, Name: name, Borrowed: true}), "/assay/"+name
		} else {
			spec.Network = true
		}
	}
	sdk := engine.CLI("run", "--rm", "--network", "none", "--entrypoint", "dotnet", engine.ImageID, "--version")
	argv := []string{"bash", "/tmp/script.sh"}
	for i, g := range all {
		given := map[string]string{
			"commits": fmt.Sprintln(g.Repo, g.Base, g.Head), "targets": dotnet.Targets(sdk, g.verification.Language, g.recipe),
			"gold": "", "adapted/.keep": "",
		}
		changed, err := g.Git.Output(t.Context(), "diff", "--name-only", "--no-renames", "--diff-filter=d", "-z", g.Base, g.Head)
		testenv.Check(t, err)
		for _, file := range slices.DeleteFunc(git.Fields(changed), func(file string) bool { return !g.Tree.IsTestFile(file) }) {
			given["gold"] += file + "\x00"
		}
		for _, project := range g.verification.Projects {
			given["projects"] += project.Path + "\t" + project.Framework + "\n"
		}
		for name, file := range g.Tree.Unpinned() {
			given["adapted/"+name] = string(file.Data)
		}
		for name, patch := range g.Patches {
			given["edits/"+name] = patch
		}
		testenv.Write(t, filepath.Join(dir.Temp(), strconv.Itoa(i)), given)
		argv = append(argv, "/tmp/"+strconv.Itoa(i))
		if i == 0 || all[i-1].Repo != g.Repo {
			command(t, nil, dir.Work(), "git", "clone", "--quiet", "--no-checkout", "--no-hardlinks", string(g.Git), g.Repo)
		}
	}
	testenv.Write(t, dir.Temp(), map[string]string{"script.sh": gradingScript, "nuget.config": config.Alone(moved)})
	return func() {
		box, err := engine.Open(t.Context(), spec)
		testenv.Check(t, err)
		defer func() { testenv.Check(t, box.Close()) }()
		r, err := sandbox.Run(t.Context(), box, sandbox.Cmd{Argv: argv, Env: map[string]string{
			"CLEAN": clean, "DOTNET_ROLL_FORWARD": "Major", "DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1", "NUGET_XMLDOC_MODE": "skip",
			"CustomAfterDirectoryBuildTargets": "/tmp/adapt.targets", "CustomAfterMicrosoftCommonCrossTargetingTargets": "/tmp/adapt.targets",
			"RestoreConfigFile": "/tmp/nuget.config", "AssayReplaceFeeds": "true", "NUGET_CERT_REVOCATION_MODE": "offline",
		}}, 24*time.Hour)
		if err != nil || r.Code != 0 {
			t.Fatal(err, r.Describe(), endOfLog(dir))
		}
	}
}

// otherVerdicts judges the script's reports by the expected tests, and counts those that differ from Assay's.
// A flaky test can cause one, since the script does not run it again.
func otherVerdicts(t testing.TB, dir sandbox.Dir, all []*graded) (count float64) {
	for i, g := range all {
		g.passed["head"], g.passed["base"] = true, false
		for name, want := range g.passed {
			passed := true
			for n, project := range g.verification.Projects {
				found, err := trx.Read(dir.Temp(), fmt.Sprintf("%d/results/%s/%d/1", i, name, n+1))
				testenv.Check(t, err)
				passed = passed && trx.Run{Platform: trx.VSTest, Report: found}.Grade(project).Passed
			}
			if passed != want {
				t.Logf("%s, %s: the script passes it: %v, and Assay: %v", g.ID, name, passed, want)
				count++
			}
		}
	}
	return count
}

func endOfLog(dir sandbox.Dir) string {
	log, _ := os.ReadFile(filepath.Join(dir.Temp(), "log"))
	return string(log[max(0, len(log)-1000):])
}

// diskMB is the disk that folders take, with each file counted once however many links it has.
func diskMB(t testing.TB, dirs ...string) float64 {
	blocks, total := map[uint64]int64{}, 0.0
	for _, dir := range dirs {
		testenv.Check(t, files.Walk(dir, func(_, _ string, info fs.FileInfo) error {
			stat := info.Sys().(*syscall.Stat_t)
			blocks[stat.Ino] = stat.Blocks
			return nil
		}))
	}
	for _, n := range blocks {
		total += float64(n) * 512 / 1e6
	}
	return total
}

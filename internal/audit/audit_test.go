package audit_test

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/corpus"
	"assay/internal/audit"
	"assay/internal/files"
	"assay/internal/git"
	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results"
)

var released = filepath.Join(testenv.Root(), "e2e", "released", "testdata", "paid.assay")

func newLedger(t *testing.T) *ledger.Ledger { return testenv.OpenLedger(t, testenv.MigratedURL(t)) }

func newLocator(t *testing.T) corpus.Locator {
	return corpus.Locator{Mirrors: git.MirrorsIn(t.TempDir())}
}

// open opens an archive, or what forge makes of it as another run.
func open(t *testing.T, l *ledger.Ledger, path string, forge func(*testenv.Forgery)) *audit.Audit {
	if forge != nil {
		f := testenv.Forge(t, path)
		f.Header["run"] = ledger.NewRunID()
		forge(f)
		path = filepath.Join(t.TempDir(), "forged.assay")
		f.Save(path)
	}
	data, err := os.ReadFile(path)
	testenv.Check(t, err)
	a, err := audit.Open(t.Context(), l, newLocator(t), bytes.NewReader(data))
	testenv.Check(t, err)
	return a
}

func TestRecordsThatContradictEachOtherAreFound(t *testing.T) {
	testenv.Slow(t)
	without := func(f *testenv.Forgery, field string, value any) {
		var jobs []any
		for _, job := range f.Of("job") {
			if job[field] == value {
				jobs = append(jobs, job["id"])
			}
		}
		f.Rows = slices.DeleteFunc(f.Rows, func(r *testenv.ArchiveRow) bool {
			return (r.Kind == "job" && slices.Contains(jobs, r.Row["id"])) || slices.Contains(jobs, r.Row["job"])
		})
	}
	l := newLedger(t)
	for want, forge := range map[string]func(*testenv.Forgery){
		"":                  nil,
		"has no job for it": func(f *testenv.Forgery) { without(f, "arm", "noop") },
		"the plan's corpus hash": func(f *testenv.Forgery) {
			testenv.Rewrite(f, f.Of("task")[0], "data", func(task *proto.Task) { task.Query += " Edit Shop.cs." })
		},
		"numbers have a gap":         func(f *testenv.Forgery) { without(f, "task", 0.0) },
		"and its own account says $": func(f *testenv.Forgery) { f.Of("spend")[0]["usd"] = 0 },
		"tokens, and its own":        func(f *testenv.Forgery) { f.Of("spend")[0]["output"] = 1_000_000 },
		"no attempt of its": func(f *testenv.Forgery) {
			testenv.Rewrite(f, f.Of("outcome")[0], "data", func(o *proto.Outcome) { o.LatencyMs++ })
		},
		"but the one that was graded is": func(f *testenv.Forgery) {
			other := f.Blob("another patch")
			f.Outcomes(func(j testenv.ForgedJob, o *proto.Outcome) {
				if j.Step == proto.StepEdit && j.Arm == "gold" {
					o.Artifacts[proto.ArtifactPatch] = other
				}
			})
		},
	} {
		a := open(t, l, released, forge)
		testenv.Check(t, a.Check(t.Context()))
		if found := fmt.Sprintf("%#v", a.Problems); !strings.Contains(found, want) || (want == "") != (len(a.Problems) == 0) {
			t.Errorf("want %q, found %s", want, found)
		}
	}
}

func TestAPublishedScorecardIsComputedAgain(t *testing.T) {
	testenv.Slow(t)
	l := newLedger(t)
	a := open(t, l, released, nil)
	run, err := l.FindRun(t.Context(), a.Run)
	testenv.Check(t, err)
	card, err := results.Load(t.Context(), l, run)
	testenv.Check(t, err)
	card.Suites[0].Arms[1].Metrics["pass_at_1"] = results.Value{Value: 0.9}
	testenv.Check(t, a.CheckScorecard(card))
	if len(a.Problems) != 1 || a.Problems[0].Arm != "noop" || !strings.Contains(a.Problems[0].Detail, "pass_at_1 is 0.9") {
		t.Errorf("found %#v", a.Problems)
	}
}

func TestATaskThatNamesThisMachineIsNotRun(t *testing.T) {
	testenv.Slow(t)
	here, l := testenv.NewRepo(t), newLedger(t)
	here.Commit("Mine", map[string]string{"a": "b"})
	for _, c := range []struct {
		want   string
		change func(*proto.Task)
	}{
		{"nor an HTTP URL", func(t *proto.Task) { t.Repo.Bundle, t.Repo.Url = "", here.Dir }},
		{"nor an HTTP URL", func(t *proto.Task) { t.Repo.Bundle, t.Repo.Url, t.Repo.Origin = "", "", "ext::true" }},
		{"by their ids", func(t *proto.Task) { t.Commit = "--all" }},
		{"not a path inside", func(t *proto.Task) { t.Repo.Recipe = &proto.Recipe{Solution: "../other.sln"} }},
	} {
		a := open(t, l, released, func(f *testenv.Forgery) {
			for _, row := range f.Of("task") {
				testenv.Rewrite(f, row, "data", c.change)
			}
		})
		p, err := a.Plan(t.Context(), "process")
		testenv.Check(t, err)
		testenv.Check(t, a.Compare(t.Context(), "", nil))
		a.Conclude()
		if p != nil || a.Result != audit.Incomplete || !strings.Contains(a.NotGraded[0].Why, c.want) {
			t.Errorf("want %q, got %s: %#v", c.want, a.Result, a.NotGraded)
		}
	}
}

func compile(t *testing.T, l *ledger.Ledger, path string) *proto.Plan {
	s, err := sweep.Load(path)
	testenv.Check(t, err)
	draft, err := plan.Compile(t.Context(), s, newLocator(t))
	testenv.Check(t, err)
	testenv.Check(t, draft.Ship(t.Context(), l))
	return draft.Plan
}

// archiveOf returns the archive of a run that was cancelled at its start.
func archiveOf(t *testing.T, l *ledger.Ledger, p *proto.Plan) string {
	run := ledger.NewRun{ID: ledger.NewRunID()}
	run.Plan, run.Work, run.Open = plan.Start(p, nil)
	testenv.Check(t, l.CreateRun(t.Context(), run))
	_, err := l.Stop(t.Context(), run.ID, ledger.RunCancelled, &proto.Skip{Reason: proto.ReasonCancelled})
	testenv.Check(t, err)
	var archive bytes.Buffer
	testenv.Check(t, l.Export(t.Context(), run.ID, true, &archive))
	path := filepath.Join(t.TempDir(), "run.assay")
	testenv.Check(t, os.WriteFile(path, archive.Bytes(), 0o600))
	return path
}

func skill(text string) string {
	return "---\nname: review\ndescription: Reviews a change.\n---\n" + text + "\r\n"
}

func TestUnpackedFilesMakeTheSamePlan(t *testing.T) {
	testenv.Slow(t)
	dir, l := t.TempDir(), newLedger(t)
	testenv.Write(t, dir, map[string]string{
		"tasks.yaml":         testenv.ShellTasks(t, 4, ""),
		"v1/review/SKILL.md": skill("Old."), "v2/review/SKILL.md": skill("New."), "v2/review/notes/a.txt": "a",
		"v1/tool.sh": "echo 1", "v2/tool.sh": "echo 2", "AGENTS.md": "Be brief.\r\n",
		"bench/skills/review/SKILL.md": skill("Own."), "bench/bin/check": "true", "bench/unused.txt": "",
		"bench/hooks.json":                     `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "{{arm}}/bin/check"}]}]}}`,
		"bench/kit/.claude-plugin/plugin.json": `{"name": "kit"}`, "bench/kit/skills/review/SKILL.md": skill("Kit."),
		"bench/kit/.mcp.json": `{"mcpServers": {"find": {"command": "${CLAUDE_PLUGIN_ROOT}/find", "env": {"KEY": "${TOKEN}"}}}}`,
		"bench/trial.yaml": `corpus: ../tasks.yaml
budget: {usd: 5}
arms:
  old: &tool {kind: command, files: [../v1/tool.sh], run: [sh, "{{arm}}/tool.sh"]}
  new: {<<: *tool, files: [` + filepath.Join(dir, "v2", "tool.sh") + `]}
  unused: {<<: *tool, files: [unused.txt]}
  skilled: {matrix: {skills: {one: ../v1/review, two: ../v2/review/SKILL.md, own: skills}}}
  hooked: {hooks: hooks.json, files: [bin], instructions: ../AGENTS.md, ablations: [hooks]}
  kit: {plugins: [kit], env: {TOKEN: s3cret-value}}
suites:
  - {suite: loop, arms: [native, old, new, skilled, hooked, {arm: kit, sample: 1}], sample: 3}
  - {suite: loop, arms: [native, kit], tasks: 2, query: message}
  - {suite: localize, arms: [grep, old], tree: head, per_repo: 2}`,
	})
	testenv.Check(t, os.Chmod(filepath.Join(dir, "bench/bin/check"), 0o755))
	testenv.Check(t, os.Symlink("check", filepath.Join(dir, "bench/bin/alias")))
	original := compile(t, l, filepath.Join(dir, "bench", "trial.yaml"))
	a := open(t, newLedger(t), archiveOf(t, l, original), nil)
	into := filepath.Join(t.TempDir(), "again")
	testenv.Check(t, a.Unpack(t.Context(), into))
	text, err := os.ReadFile(a.Unpacked.Sweep)
	testenv.Check(t, err)
	if u := a.Unpacked; len(u.Gaps) > 0 || len(u.Secrets) != 1 || !strings.HasPrefix(u.Secrets[0], "arms.kit.env.TOKEN") {
		t.Fatalf("%+v\n%s", u, text)
	}
	testenv.Write(t, into, map[string]string{"sweep.yaml": strings.Replace(string(text), "***", "s3cret-value", 1)})
	testenv.Check(t, os.RemoveAll(dir))
	// The identity covers each task, and all that is in an arm's digest.
	if again := compile(t, l, a.Unpacked.Sweep); plan.Identity(again) != plan.Identity(original) {
		t.Errorf("the plan was\n%v\nand is\n%v", original, again)
	}
	if audit.CheckFolder(into) == nil {
		t.Error("a second unpacking would write into the first")
	}
}

func TestTheReleasesArchiveUnpacks(t *testing.T) {
	a := open(t, newLedger(t), released, nil)
	testenv.Check(t, a.Unpack(t.Context(), t.TempDir()))
	if gaps := a.Unpacked.Gaps; len(gaps) != 1 || !strings.HasPrefix(gaps[0], "Suite qna is left out") {
		t.Errorf("%q", gaps)
	}
}

func TestUnpackingStaysInItsFolder(t *testing.T) {
	testenv.Slow(t)
	dir, l := t.TempDir(), newLedger(t)
	testenv.Write(t, dir, map[string]string{
		"tasks.yaml": testenv.ShellTasks(t, 1, ""), "tool/run": "true",
		"sweep.yaml": "corpus: tasks.yaml\narms: {mine: {kind: command, files: [tool], run: [sh]}}\nsuites: [{suite: loop, arms: [mine]}]",
	})
	p := compile(t, l, filepath.Join(dir, "sweep.yaml"))
	parent := t.TempDir()
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for _, h := range []tar.Header{
		{Name: "tool/up", Typeflag: tar.TypeSymlink, Linkname: "../.."}, {Name: "tool/up/escaped"}, {Name: "tool/../../escaped"},
		{Name: "tool/root", Typeflag: tar.TypeSymlink, Linkname: parent}, {Name: filepath.Join(parent, "escaped")}, {Name: "tool/.git/config"},
	} {
		testenv.Check(t, w.WriteHeader(&h))
	}
	testenv.Check(t, w.Close())
	var err error
	p.Suites[0].Arms[0].Files, err = l.PutBlob(t.Context(), bytes.NewReader(packed.Bytes()))
	testenv.Check(t, err)
	a := open(t, l, archiveOf(t, l, p), nil)
	testenv.Check(t, a.Unpack(t.Context(), filepath.Join(parent, "again")))
	testenv.Check(t, files.Walk(parent, func(file, name string, info fs.FileInfo) error {
		if (file != parent && !strings.HasPrefix(name, "again")) || info.Mode()&fs.ModeSymlink != 0 || strings.Contains(name, "tool/.git") {
			t.Errorf("it wrote %s", name)
		}
		return nil
	}))
	if len(a.Unpacked.Gaps) != 3 {
		t.Errorf("%q", a.Unpacked.Gaps)
	}
}

func TestInstancesPredictionsAndSubmodulesUnpack(t *testing.T) {
	testenv.Slow(t)
	dir, l, repo, library := t.TempDir(), newLedger(t), testenv.NewRepo(t), testenv.NewRepo(t)
	library.Commit("Start", map[string]string{"lib.txt": "a"})
	repo.Git("-c", "protocol.file.allow=always", "submodule", "add", library.Dir, "vendor/lib")
	base := repo.Commit("Start", map[string]string{"calc.py": "a\n"})
	const fix = `"--- a/calc.py\n+++ b/calc.py\n@@ -1 +1 @@\n-a\n+b\n"`
	testenv.Write(t, dir, map[string]string{
		"repos.yaml": fmt.Sprintf("repos: [{name: acme/calc, url: %q, extensions: [py], recipe: {test: [sh, '{{results}}']}}]", repo.Dir),
		"rows.jsonl": `{"instance_id": "calc-1", "repo": "acme/calc", "base_commit": "` + base + `", ` +
			`"problem_statement": "Make it b", "patch": ` + fix +
			`, "test_patch": "--- /dev/null\n+++ b/test.py\n@@ -0,0 +1 @@\n+t\n", "FAIL_TO_PASS": ["t"], "PASS_TO_PASS": []}`,
		"theirs.jsonl": `{"instance_id": "calc-1", "model_patch": ` + fix + `}`,
		"sweep.yaml": "corpus: [repos.yaml, rows.jsonl]\narms: {theirs: {kind: predictions, files: [theirs.jsonl]}}\n" +
			"suites: [{suite: loop, arms: [theirs]}]",
	})
	original := compile(t, l, filepath.Join(dir, "sweep.yaml"))
	a := open(t, l, archiveOf(t, l, original), func(*testenv.Forgery) {})
	testenv.Check(t, a.Unpack(t.Context(), t.TempDir()))
	testenv.Check(t, os.RemoveAll(library.Dir))
	again := compile(t, l, a.Unpacked.Sweep)
	if len(a.Unpacked.Gaps) > 0 || plan.Identity(again) != plan.Identity(original) || len(again.Suites[0].Tasks[0].Repo.Submodules) != 1 {
		t.Errorf("%q: the plan was\n%v\nand is\n%v", a.Unpacked.Gaps, original, again)
	}
}

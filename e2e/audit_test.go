package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"assay/corpus"
	"assay/internal/audit"
	"assay/internal/testenv"
	"assay/proto"
	"assay/results"
	"assay/worker/script"
)

// auditAnew audits an archive as someone else would, in a home of their own.
func auditAnew(t *testing.T, status int, archive string, flags ...string) (report audit.Report) {
	t.Helper()
	testenv.NewUser(t).Run(status, append([]string{"audit", archive, "--json", "--sandbox", "process"}, flags...)...).JSON(&report)
	return report
}

func TestAnAuditGradesAgainAndFindsForgeries(t *testing.T) {
	t.Parallel()
	author := testenv.NewUser(t)
	author.Write(map[string]string{
		"corpus.yaml": testenv.ShellTasks(t, 2, ""), "fix.sh": testenv.ShellFix(1),
		"sweep.yaml": `corpus: corpus.yaml
arms: {half: {kind: command, files: [fix.sh], run: [sh, "{{arm}}/fix.sh"]}}
suites: [{suite: loop, arms: [noop, half], rollouts: 2}, {suite: localize, arms: [grep]}]`,
	})
	published := author.Run(0, "run", "sweep.yaml", "--sandbox", "process", "--json")
	author.Write(map[string]string{"card.json": published.Stdout})
	archive := filepath.Join(author.Dir, "run.assay")
	if said := author.Run(0, "export", "-o", archive).Stderr; !strings.Contains(said, "source and history of widgets") {
		t.Errorf("export said %q", said)
	}
	forged := func(t *testing.T, forge func(*testenv.Forgery)) string {
		f, path := testenv.Forge(t, archive), filepath.Join(t.TempDir(), "forged.assay")
		forge(f)
		f.Save(path)
		return path
	}

	t.Run("honest, and run again", func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "again")
		r := auditAnew(t, 0, archive, "--unpack", dir, "--scorecard", filepath.Join(author.Dir, "card.json"))
		// The second task has one distinct patch, the empty one.
		if r.Agreed != 8 || r.Tasks != 2 || r.Patches != 3 || r.Figures == 0 || !slices.Equal(r.NotRegraded, []string{"localize"}) ||
			len(r.Unpacked.Gaps) > 0 {
			t.Errorf("%+v %+v", r, r.Unpacked)
		}
		var first, second results.Scorecard
		published.JSON(&first)
		testenv.NewUser(t).Run(0, "run", r.Unpacked.Sweep, "--sandbox", "process", "--json").JSON(&second)
		if arm := second.Suites[0].Arms[1]; second.CorpusHash != first.CorpusHash || arm.Files != first.Suites[0].Arms[1].Files ||
			arm.Metrics["pass_at_1"].Value != 0.5 {
			t.Errorf("the second run has %+v", arm)
		}
		author.Run(2, "audit", archive, "--unpack", dir)
	})
	t.Run("a forged verdict, a swapped patch and a task that is said to be invalid", func(t *testing.T) {
		var passed []testenv.ForgedJob
		path := forged(t, func(f *testenv.Forgery) {
			passed = f.Pass("half")
			other := f.Blob("diff --git a/run.txt b/run.txt\nnew file mode 100644\n--- /dev/null\n+++ b/run.txt\n@@ -0,0 +1 @@\n+no fix\n")
			f.Outcomes(func(j testenv.ForgedJob, o *proto.Outcome) {
				if j.Task != passed[0].Task && j.Step == proto.StepEdit && j.Arm == "half" && j.Rollout == 1 {
					o.Artifacts[proto.ArtifactPatch], o.Digest, o.Edit.Files = other, other, []string{"run.txt"}
				} else if j.Task != passed[0].Task && j.Step == proto.StepVerify {
					o.Blocks = &proto.Skip{Reason: proto.RejectFlaky}
				}
			})
		})
		// In the author's own home, whose cache has no say.
		var r audit.Report
		author.Run(3, "audit", path, "--json", "--sandbox", "process").JSON(&r)
		var found []string
		for _, d := range r.Differences {
			found = append(found, fmt.Sprintf("%v %s %d: %s, %s", d.Task == passed[0].Task, d.Arm, d.Rollout, d.Stored, d.Now))
		}
		slices.Sort(found)
		if want := []string{"false  0: rejected (flaky), valid", "false half 1: pass, fail (tests)",
			"true half 1: pass, fail (tests)", "true half 2: pass, fail (tests)"}; !slices.Equal(found, want) || len(r.Problems) > 0 {
			t.Errorf("found %q and %#v", found, r.Problems)
		}
		if c := r.Conclusions[0]; !strings.Contains(c.Stored.Sentence, "+100.0") || !strings.Contains(c.Now.Sentence, "+25.0") {
			t.Errorf("it was %q, and is %q", c.Stored.Sentence, c.Now.Sentence)
		}
	})
	t.Run("a damaged blob", func(t *testing.T) {
		path := forged(t, func(f *testenv.Forgery) {
			f.Blob("other contents")
			f.Rows[len(f.Rows)-1].Row["id"] = proto.BlobID([]byte("these contents"))
		})
		if said := author.Run(2, "audit", path).Stderr; !strings.Contains(said, "has another hash") {
			t.Error(said)
		}
	})
	t.Run("no containers", func(t *testing.T) {
		if out := author.Run(4, "audit", archive).Stdout; !strings.Contains(out, "0 of 8 agree") || !strings.Contains(out, "--sandbox process") {
			t.Error(out)
		}
		if _, err := os.Stat(filepath.Join(author.Home, "audit")); err == nil {
			t.Error("the audit left its folder behind")
		}
	})
}

func TestAnArchiveHasNoHistoryOfAPublicRepository(t *testing.T) {
	t.Parallel()
	author, server := testenv.NewUser(t), newGitServer(t)
	tasks := testenv.ShellTasks(t, 1, "")
	source := regexp.MustCompile(`url: "(.*?)"`).FindStringSubmatch(tasks)[1]
	clones, git := t.TempDir(), testenv.NewRepo(t).Git
	clone, served, url := filepath.Join(clones, "widgets"), filepath.Join(server.dir, "widgets.git"), server.url+"/widgets.git"
	git("clone", "--quiet", "--bare", source, served)
	git("clone", "--quiet", url, clone)
	export := func(name, location string, flags ...string) (archive, said string) {
		author.Write(map[string]string{
			"corpus.yaml": strings.Replace(tasks, source, location, 1), "sweep.yaml": "corpus: corpus.yaml\nsuites: [{suite: loop, arms: [gold]}]",
		})
		author.Run(0, append([]string{"run", "sweep.yaml", "--sandbox", "process"}, flags...)...)
		archive = filepath.Join(author.Dir, name)
		said = author.Run(0, "export", "-o", archive).Stderr
		f := testenv.Forge(t, archive)
		testenv.Rewrite(f, f.Of("task")[0], "data", func(task *proto.Task) {
			packed := slices.ContainsFunc(f.Of("chunk"), func(row map[string]any) bool { return row["id"] == task.Repo.Bundle })
			if task.Repo.Bundle == "" || packed != strings.Contains(said, "history of widgets") {
				t.Errorf("%s: the pack %q is there: %v, and export said %q", name, task.Repo.Bundle, packed, said)
			}
		})
		return archive, said
	}
	byURL, saidOfURL := export("url.assay", url, "--clones", clones)
	byOrigin, saidOfOrigin := export("origin.assay", clone)
	if saidOfURL+saidOfOrigin != "" {
		t.Errorf("export said %q and %q", saidOfURL, saidOfOrigin)
	}
	testenv.NewUser(t).Run(0, "import", byURL)
	if r := auditAnew(t, 0, byOrigin); r.Agreed != 1 {
		t.Errorf("%+v", r)
	}

	testenv.Check(t, os.RemoveAll(served))
	if r := auditAnew(t, 4, byURL); len(r.Differences) > 0 || !strings.Contains(r.NotGraded[0].Why, "--clone widgets=PATH") {
		t.Errorf("%+v", r)
	}
	if r := auditAnew(t, 0, byURL, "--clones", clones); r.Agreed != 1 {
		t.Errorf("%+v", r)
	}
	if _, said := export("private.assay", clone); said == "" {
		t.Error("the archive lacks a repository whose origin nobody can read")
	}
}

func TestThreeRecordsOfAnAgentsSpendAgree(t *testing.T) {
	testenv.Tool(t, "claude")
	b := newRolloutBench(t, func(_ context.Context, _ string, n int, r script.Request) script.Reply {
		if n == 1 { // it is paid for, and is no turn
			return script.Reply{Text: "I", ErrorType: "overloaded_error"}
		}
		return rolloutStep(r, "Done.", rolloutBash(testenv.ShellFix(1)))
	})
	b.shellSweep("", "payer")
	b.Run(0, "run", "sweep.yaml", "--sandbox", "process")
	b.Run(0, "export", "-o", "run.assay")
	archive, err := os.Open(filepath.Join(b.Dir, "run.assay"))
	testenv.Check(t, err)
	defer archive.Close()
	a, err := audit.Open(t.Context(), b.ledger, corpus.Locator{}, archive)
	testenv.Check(t, err)
	testenv.Check(t, a.Check(t.Context()))
	if s := a.Spend; len(a.Problems) > 0 || s.Transcripts < 0.29 || s.Requests < s.Transcripts {
		t.Errorf("%#v %+v", a.Problems, s)
	}
}

package released

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"assay/internal/fleettest"
	"assay/proto"
	"assay/worker"
	"assay/worker/attempt"
)

// proposal is a model's answer in the search of tune.yaml.
const proposal = `[{"hypothesis": "More files hold more of the change.", "params": {"count": 2}}]`

// fixedRunner has every tool and gives fixed answers, so that keys depend on nothing of this machine.
type fixedRunner struct{}

func (fixedRunner) Probe(context.Context, *proto.Toolset) *proto.Probe {
	return &proto.Probe{Version: "1.0", Sandbox: "docker", Image: "sha256:0123", Dotnet: "10.0.100"}
}

func (fixedRunner) Run(_ context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	o := &proto.Outcome{Class: proto.Class_CLASS_SCORED, Digest: "digest of " + a.Job.Step}
	switch a.Job.Step {
	case "mutate":
		edit := &proto.Splice{File: "src/Cart.cs", Start: 20, Length: 4, Text: "Kart"}
		o.Tasks = []*proto.Task{{
			Id: a.Job.Task.Id + "/mutant", Query: "src/Cart.cs", Truth: &proto.Truth{Verdict: &proto.Verdict{Word: "broken"}},
			Proposal: &proto.Proposal{Edit: edit, Projects: []string{"net8.0 src/Shop.csproj"}},
		}}
	case "propose":
		a.Keep("output", []byte(proposal))
	}
	return o, nil
}

// job is a line of keys.txt.
type job struct{ Sweep, Suite, Task, Step, Arm, Rollout, Scope, Toolset, Stem, Key string }

func (j job) name() string {
	return strings.Join([]string{j.Sweep, j.Suite, j.Task, j.Step, j.Arm, j.Rollout}, " ")
}

func (j job) line() string {
	return j.name() + " = " + strings.Join([]string{j.Scope, j.Toolset, j.Stem, j.Key}, " ")
}

func parseJob(t *testing.T, line string) job {
	f := strings.Fields(line)
	if len(f) != 11 {
		t.Fatalf("not a job: %s", line)
	}
	return job{f[0], f[1], f[2], f[3], f[4], f[5], f[7], f[8], f[9], f[10]}
}

func linesOf(jobs []job, keep func(job) bool) (lines []string) {
	for _, j := range jobs {
		if keep(j) {
			lines = append(lines, j.line())
		}
	}
	return lines
}

const jobsSQL = `
	SELECT r.name AS sweep, s.name AS suite, t.id AS task, j.step, coalesce(nullif(j.arm, ''), '-') AS arm, j.rollout::text,
	       coalesce(nullif(j.scope, ''), '-') AS scope, j.toolset, encode(j.stem, 'hex') AS stem, encode(j.key, 'hex') AS key
	FROM jobs j JOIN runs r ON r.id = j.run JOIN suites s ON (s.run, s.n) = (j.run, j.suite) JOIN tasks t ON (t.run, t.n) = (j.run, j.task)`

// toolsSweep has the built-in arms for other makers' tools.
const toolsSweep = "tools"

func TestKeysAreThoseOfTheRelease(t *testing.T) {
	t.Parallel()
	u, fleet := newUser(t), fleettest.New(t)
	u.database = fleet.DatabaseURL
	u.Env = append(u.Env, "ASSAY_DATABASE_URL="+fleet.DatabaseURL, "ASSAY_NATS_URL="+fleet.NATSURL)
	u.Env = append(u.Env, "ASSAY_SERVER="+u.start("serve", "--listen", "127.0.0.1:0"))
	fleet.Work(worker.Config{Runner: fixedRunner{}, Slots: 8})
	for _, sweep := range []string{"retrieval", "loop", "quota", "others", toolsSweep} {
		u.Run(0, "run", "keys/"+sweep+".yaml")
	}
	u.Run(0, "tune", "tune.yaml")

	var today, was []job
	u.query(&today, jobsSQL)
	all := func(job) bool { return true }
	for _, line := range released(t, "keys.txt", linesOf(today, all)) {
		was = append(was, parseJob(t, line))
	}
	var runs []struct{ Line string }
	u.query(&runs, `SELECT name || ' = ' || identity AS line FROM runs`)
	var identities []string
	for _, run := range runs {
		identities = append(identities, run.Line)
	}
	wasIdentities := released(t, "identities.txt", identities)
	if *record {
		return
	}

	for _, row := range changedArms {
		ofArm := func(j job) bool { return j.Sweep == toolsSweep && j.Suite == row.suite && j.Arm == row.arm }
		wantChanged(t, row.suite+" arm "+row.arm, row.today, row.reason, linesOf(was, ofArm), linesOf(today, ofArm))
		was, today = slices.DeleteFunc(was, ofArm), slices.DeleteFunc(today, ofArm)
		wasIdentities = slices.DeleteFunc(wasIdentities, func(line string) bool { return strings.HasPrefix(line, toolsSweep+" ") })
	}
	for _, row := range readAnew {
		ofArm := func(j job) bool {
			return j.Arm == row.arm && j.Step == row.step && !strings.HasPrefix(j.Scope, "sweep:")
		}
		wantChanged(t, "arm "+row.arm, row.today, row.reason, linesOf(was, ofArm), linesOf(today, ofArm))
		was, today = slices.DeleteFunc(was, ofArm), slices.DeleteFunc(today, ofArm)
	}
	for _, row := range raisedSteps {
		ofStep := func(j job) bool { return j.Step == row.step }
		if slices.ContainsFunc(was, func(j job) bool { return ofStep(j) && strings.HasPrefix(j.Scope, "sweep:") }) {
			t.Fatalf("step %s can be paid for, so its version stays: raising it would buy every stored rollout again", row.step)
		}
		wantChanged(t, "step "+row.step, row.today, row.reason, linesOf(was, ofStep), linesOf(today, ofStep))
		for _, jobs := range [][]job{was, today} { // their scopes and toolsets are still the release's
			for i := range jobs {
				if ofStep(jobs[i]) {
					jobs[i].Stem, jobs[i].Key = "raised", "raised"
				}
			}
		}
	}
	wantAll(t, linesOf(was, all), linesOf(today, all))
	wasIdentities = slices.DeleteFunc(wasIdentities, func(line string) bool { return changedRuns[line] != "" })
	wantAll(t, wasIdentities, identities)
}

// wantChanged checks a row of changes_test.go against the jobs that it is about.
func wantChanged(t *testing.T, what, digest, reason string, was, today []string) {
	t.Helper()
	got := fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.Join(sorted(today), "\n"))))
	switch {
	case len(was) == 0 || reason == "":
		t.Errorf("%s: its row in changes_test.go needs a reason, and jobs in keys.txt", what)
	case slices.Equal(sorted(was), sorted(today)):
		t.Errorf("%s has the keys of the release; remove its row from changes_test.go", what)
	case got != digest:
		t.Errorf("the keys of %s have changed; if its answers have too, write today: %q in its row of changes_test.go", what, got)
	}
}

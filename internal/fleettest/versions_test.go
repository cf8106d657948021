package fleettest

import (
	"maps"
	"strings"
	"testing"
	"time"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
	"assay/worker"
)

var gradings = Run{Jobs: []ledger.Draft{{Step: proto.StepGrade, Arm: "a", Scope: ledger.ScopeAny}}}

// otherVersions are those of an assay whose grading is of another version.
func otherVersions(by int32) proto.Versions {
	versions := maps.Clone(proto.OwnVersions)
	versions[proto.StepGrade] += by
	return versions
}

func TestAWorkerOfAnotherVersionGetsNoJob(t *testing.T) {
	for name, by := range map[string]int32{"older": -1, "newer": 1} {
		t.Run(name, func(t *testing.T) {
			f := slowFleet(t)
			stop := f.Dispatch(forever)
			other := &Script{}
			f.Work(worker.Config{Runner: other, Versions: otherVersions(by)})
			run := f.Submit(gradings)
			testenv.Eventually(t, "the status says why the job waits", func() bool {
				counts, err := f.Ledger.Counts(t.Context(), run)
				return err == nil && strings.Contains(counts[0].Detail, "of the step grade")
			})
			stop()
			stop = f.Dispatch(time.Millisecond)
			expect(t, "once patience has run out", endings(f.Await(run)), "[skipped:step-version]")
			stop()

			f.Dispatch(forever)
			f.Work(worker.Config{Runner: &Script{}})
			testenv.Check(t, f.Ledger.Resume(t.Context(), run))
			expect(t, "attempts", f.Results(f.Await(run)[0].ID), "[scored]")
			expect(t, "jobs that the other worker ran", len(other.Started()), "0")
		})
	}
}

func TestAWorkerHandsBackAJobOfAnotherVersion(t *testing.T) {
	f := slowFleet(t)
	other := &Script{}
	w := f.Work(worker.Config{Runner: other, Versions: otherVersions(-1)})
	job := f.Jobs(f.Submit(gradings))[0].ID
	testenv.Exec(t, f.DatabaseURL, `UPDATE jobs SET state = 'running', fence = 1, key = stem, worker = $1`, w.ID)
	testenv.Eventually(t, "the attempt has ended", func() bool { return len(f.Results(job)) > 0 })
	expect(t, "attempts", f.Results(job), "[handed-back]")
	expect(t, "jobs that it ran", len(other.Started()), "0")
}

func TestAJobOfAnEarlierVersionIsAnsweredOutsideReuse(t *testing.T) {
	f := slowFleet(t)
	f.Work(worker.Config{Runner: &Script{}})
	run := func(earlier bool) []string {
		id := f.Submit(gradings)
		if earlier {
			testenv.Exec(t, f.DatabaseURL, `UPDATE steps SET version = version - 1 WHERE run = $1`, id)
		}
		defer f.Dispatch(forever)()
		return endings(f.Await(id))
	}
	expect(t, "the earlier version's job", run(true), "[scored]")
	expect(t, "a job with its key", run(false), "[scored]")
	expect(t, "another", run(false), "[reused]")
}

package fleettest

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
	"assay/worker"
)

// refuse has Postgres fail each write to a table that meets a condition, until the returned function is called.
func refuse(f *Fleet, table, condition, code string) (allow func()) {
	testenv.Exec(f.t, f.DatabaseURL, fmt.Sprintf(`
		CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''not this row'' USING ERRCODE = ''%s''; END';
		CREATE TRIGGER refuse BEFORE INSERT OR UPDATE ON %s FOR EACH ROW WHEN (%s) EXECUTE FUNCTION refuse()`, code, table, condition))
	return func() { testenv.Exec(f.t, f.DatabaseURL, `DROP FUNCTION refuse CASCADE`) }
}

const (
	badData  = "22000"
	diskFull = "53100"
)

func TestSlowSetupsOfOneRunDelayNoOther(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	began, release := make(chan struct{}, 9), make(chan struct{})
	f.Work(worker.Config{Runner: &Script{Look: func(ctx context.Context, arm string) string {
		if arm == "buggy" {
			panic("no such field")
		} else if strings.HasPrefix(arm, "slow") {
			began <- struct{}{}
			select {
			case <-release:
			case <-ctx.Done():
			}
		}
		return ""
	}}})
	var jobs []ledger.Draft
	for n := range 6 {
		jobs = append(jobs, ledger.Draft{Arm: fmt.Sprint("slow", n)})
	}
	slow := f.Submit(Run{Jobs: jobs})
	f.Submit(Run{Jobs: []ledger.Draft{{Arm: "buggy"}}})
	<-began
	expect(t, "the other run", endings(f.Await(f.Submit(Run{}))), "[scored]")
	close(release)
	expect(t, "the slow run's jobs", len(f.Await(slow)), "6")
}

func TestARunThatKeepsFailingIsPausedAndTheOthersGoOn(t *testing.T) {
	for doing, refused := range map[string][2]string{
		"admitting jobs":   {"jobs", "NEW.arm = 'bad' AND NEW.state = 'ready'"},
		"handing out jobs": {"tickets", "NEW.job = 1"},
	} {
		t.Run(doing, func(t *testing.T) {
			f := slowFleet(t)
			allow := refuse(f, refused[0], refused[1], badData)
			f.Dispatch(forever)
			f.Work(worker.Config{Runner: &Script{}, Slots: 2})
			bad, good := f.Submit(Run{Jobs: []ledger.Draft{{Arm: "bad"}}}), f.Submit(Run{Tasks: 3})
			expect(t, "the other run", endings(f.Await(good)), "[scored scored scored]")
			paused := f.AwaitState(bad, ledger.RunPaused)
			if paused.Reason != proto.ReasonDispatchFailed || !strings.HasPrefix(paused.Detail, doing) ||
				!strings.Contains(paused.Detail, "not this row") {
				t.Errorf("it was paused for %s: %s", paused.Reason, paused.Detail)
			}
			allow()
			testenv.Check(t, f.Ledger.Resume(t.Context(), bad))
			expect(t, "the resumed run", endings(f.Await(bad)), "[scored]")
		})
	}
}

func TestAPanicInOneRunsGrowthPausesOnlyThatRun(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	script, _ := Held("")
	dying := f.Work(worker.Config{Runner: script})
	good := f.Submit(Run{})
	script.AwaitStarted(t, 1)
	f.Work(worker.Config{Runner: &Script{}})
	bad := f.Submit(Run{Open: true}) // its suite has no planner
	dying.Vanish()
	expect(t, "the other run", endings(f.Await(good)), "[scored]")
	if paused := f.AwaitState(bad, ledger.RunPaused); !strings.Contains(paused.Detail, "a bug in assay") {
		t.Errorf("it was paused for %s: %s", paused.Reason, paused.Detail)
	}
}

func TestADatabaseWithoutRoomPausesNoRun(t *testing.T) {
	f := slowFleet(t)
	testenv.Exec(t, f.DatabaseURL, `CREATE SEQUENCE tries`)
	allow := refuse(f, "jobs", "CASE WHEN NEW.state = 'ready' THEN nextval('tries') <= 10 END", diskFull)
	defer allow()
	f.Dispatch(forever)
	f.Work(worker.Config{Runner: &Script{}})
	expect(t, "the run", endings(f.Await(f.Submit(Run{}))), "[scored]")
}

func TestADamagedJobIsLostAndItsWorkerGoesOn(t *testing.T) {
	f := slowFleet(t)
	bad := f.Submit(Run{})
	testenv.Exec(t, f.DatabaseURL, `UPDATE suites SET settings = '\xff'`)
	f.Dispatch(forever)
	f.Work(worker.Config{Runner: &Script{}})
	expect(t, "the damaged job", endings(f.Await(bad)), "[lost:error]")
	expect(t, "the next run", endings(f.Await(f.Submit(Run{}))), "[scored]")
}

func TestReadersStarveNeitherTheDispatcherNorAWorker(t *testing.T) {
	f := slowFleet(t)
	read := f.Submit(Run{Tasks: 2})
	shared := testenv.OpenLedger(t, f.DatabaseURL)
	reading, stop := context.WithCancel(t.Context())
	var readers sync.WaitGroup
	defer func() { stop(); readers.Wait() }()
	for range 200 {
		readers.Go(func() { _ = shared.EachTask(reading, read, func(*ledger.Task) error { <-reading.Done(); return nil }) })
	}
	testenv.Eventually(t, "the readers hold every connection", func() bool {
		soon, cancel := context.WithTimeout(reading, time.Second)
		defer cancel()
		return shared.Ping(soon) != nil
	})
	own := f.Ledger
	f.Ledger = shared
	f.Dispatch(forever)
	f.Work(worker.Config{Ledger: shared, Runner: &Script{}})
	f.Ledger = own
	expect(t, "the run", endings(f.Await(f.Submit(Run{}))), "[scored]")
}

func TestGrowthKeepsABudgetThatWasRaisedMeanwhile(t *testing.T) {
	f := slowFleet(t)
	run, ctx := f.Submit(Run{Open: true, Budget: 1}), t.Context()
	grown, err := f.Ledger.Plan(ctx, run)
	testenv.Check(t, err)
	testenv.Check(t, f.Ledger.SetBudget(ctx, run, 9))
	grown.Suites[0].Settled = true
	testenv.Check(t, f.Ledger.Grow(ctx, run, 0, grown, Run{}.Work(1), false))
	stored, err := f.Ledger.Plan(ctx, run)
	testenv.Check(t, err)
	expect(t, "budget and growth", []any{stored.Budget.Usd, stored.Suites[0].Settled}, "[9 true]")
}

func TestALateAnswerIsGraded(t *testing.T) {
	f := slowFleet(t)
	script, finish := Held("paid for")
	w := f.Work(worker.Config{Runner: script})
	stop := f.Dispatch(time.Millisecond)
	run := f.Submit(Run{Jobs: []ledger.Draft{{Arm: "a"}, {Arm: "b", Needs: []int{0}}, {Arm: "b", Rollout: 1, Needs: []int{1}}}})
	script.AwaitStarted(t, 1)
	w.Vanish()
	finish()
	awaitSpool(t, w.Home, 1)
	expect(t, "jobs", endings(f.Await(run)), "[skipped:no-worker skipped:no-worker skipped:no-worker]")
	stop()
	w.Link.Mend()
	awaitSpool(t, w.Home, 0)
	f.Dispatch(forever)
	expect(t, "jobs after the worker came back", endings(f.Await(run)), "[scored scored scored]")
}

package fleettest

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"assay/internal/testenv"
	"assay/proto"
	"assay/worker"
	"assay/worker/attempt"
)

func TestARefusedOutcomeHoldsUpNoOther(t *testing.T) {
	f := slowFleet(t)
	refuse(f, "outcomes", "NEW.detail = 't1'", badData)
	f.Dispatch(forever)
	w := f.Work(worker.Config{Slots: 3, Runner: &Script{Do: func(_ context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		return Scored(a.Job.Task.Id), nil
	}}})
	expect(t, "jobs", endings(f.Await(f.Submit(Run{Tasks: 3}))), "[scored lost:unrecordable scored]")
	w.Stop()
	aside, _ := filepath.Glob(filepath.Join(w.Home, "spool", "*.refused"))
	expect(t, "outcomes set aside", len(aside), "2")
}

func TestAnOutcomeOnDiskThatIsRefusedStopsNoWorker(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	script, finish := Held("refused")
	w := f.Work(worker.Config{Runner: script})
	stuck := f.Submit(Run{})
	script.AwaitStarted(t, 1)
	refuse(f, "attempts", "NEW.fence = 1 AND NEW.result <> 'expired' AND NEW.worker = '"+w.ID+"'", badData)
	finish()
	awaitSpool(t, w.Home, 1)
	w.Stop()
	f.Work(worker.Config{Runner: &Script{}, Home: w.Home})
	expect(t, "the job", endings(f.Await(stuck)), "[scored]")
}

func TestAnOutcomeIsSpooledOnceThereIsRoom(t *testing.T) {
	f := slowFleet(t)
	core, logged := observer.New(zap.WarnLevel)
	f.log = zap.New(core)
	f.Dispatch(forever)
	script, finish := Held("paid for")
	w := f.Work(worker.Config{Runner: script})
	testenv.Write(t, w.Home, map[string]string{"spool": "a file in the folder's place"})
	run := f.Submit(Run{})
	script.AwaitStarted(t, 1)
	w.Link.Cut()
	finish()
	testenv.Eventually(t, "the spool has failed", func() bool { return logged.FilterMessageSnippet("on disk failed").Len() > 0 })
	testenv.Check(t, os.Remove(filepath.Join(w.Home, "spool")))
	awaitSpool(t, w.Home, 1)
	w.Link.Mend()
	expect(t, "the job", f.Results(f.Await(run)[0].ID), "[scored]")
}

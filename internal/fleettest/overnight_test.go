package fleettest

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
	"assay/worker"
	"assay/worker/attempt"
)

// tick starts a run as the schedule "night" would.
func (f *Fleet) tick(r Run) string {
	ctx, s := f.t.Context(), ledger.Schedule{Name: "night", Cron: rand.Text(), Next: time.Unix(0, 0)}
	run := ledger.NewRun{ID: rand.Text(), Work: r.Work(0), Plan: &proto.Plan{
		Name: r.name(), Budget: &proto.Budget{Usd: r.Budget}, Attempts: Attempts, Suites: []*proto.Suite{{Name: "suite"}}}}
	testenv.Check(f.t, f.Ledger.AddSchedule(ctx, s, run.Plan, true))
	if started, err := f.Ledger.Tick(ctx, s, time.Now(), run); !started {
		f.t.Fatal("the tick started no run: ", err)
	}
	return run.ID
}

func (f *Fleet) put(text string) string {
	id, err := f.Ledger.PutBlob(f.t.Context(), strings.NewReader(text))
	testenv.Check(f.t, err)
	return id
}

// has returns those of the texts that are stored as blobs.
func (f *Fleet) has(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool {
		_, err := f.Ledger.Blob(f.t.Context(), proto.BlobID([]byte(text)))
		if !errors.Is(err, ledger.ErrNotFound) {
			testenv.Check(f.t, err)
		}
		return err != nil
	})
}

// collect collects a year from now, when all that has ended is old.
func (f *Fleet) collect(c ledger.Collection) ledger.Collected {
	f.t.Helper()
	c.Grace = ledger.SafeGrace
	done, err := f.Ledger.Collect(f.t.Context(), time.Now().AddDate(1, 0, 0), c)
	testenv.Check(f.t, err)
	return done
}

// leaver is a script whose edits cost a dollar, and leave a checkpoint and artifacts that are named after their task.
// The edit of t1 is lost, and that of t2 never ends.
func leaver(f *Fleet) *Script {
	return &Script{Do: func(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		if a.Job.Step != "edit" {
			return Scored(""), nil
		}
		task := a.Job.Task.Id
		for _, name := range []string{"output", proto.ArtifactPatch, proto.ArtifactTranscript} {
			a.Keep(name, []byte(task+" "+name))
		}
		checkpoint := &proto.Checkpoint{Session: map[string]*proto.Pieces{"file": {Blobs: []string{f.put(task + " session")}}}}
		err := errors.Join(f.Ledger.PutCheckpoint(ctx, a.Job, checkpoint), f.Ledger.AddSpend(ctx, a.Job, &proto.Spend{Id: rand.Text(), Usd: 1}))
		switch task {
		case "t1":
			return nil, errBroken
		case "t2":
			<-ctx.Done()
			return nil, context.Cause(ctx)
		}
		return Scored(""), err
	}}
}

func TestATickPaysAgainAndReusesWhatIsDeterministic(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	f.Work(worker.Config{Runner: spender(f)})
	r := Run{Budget: 1.5, Jobs: []ledger.Draft{{Step: "verify", Scope: ledger.ScopeAny}, paidEdit, {Step: "time"}}}
	f.Await(f.Submit(r))
	for range 2 {
		run := f.tick(r)
		expect(t, "a tick's jobs", endings(f.Await(run)), "[reused scored scored]")
		expect(t, "its account", f.account(t, run), "$1.00 of $1.50")
	}
	expect(t, "the jobs of a run by hand", endings(f.Await(f.Submit(r))), "[reused reused scored]")
}

func TestATickContinuesNoCheckpointOfAnotherRun(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	f.Work(worker.Config{Runner: &Script{Do: func(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		if c, err := f.Ledger.Checkpoint(ctx, a.Job); err != nil || c != nil {
			return Scored("continued"), err
		}
		return (&proto.Skip{Reason: "begun"}).Skipped(), f.Ledger.PutCheckpoint(ctx, a.Job, &proto.Checkpoint{Finished: true})
	}}})
	r := Run{Budget: 1, Jobs: []ledger.Draft{paidEdit}}
	f.Await(f.Submit(r))
	expect(t, "a tick", endings(f.Await(f.tick(r))), "[skipped:begun]")
	expect(t, "a run by hand", endings(f.Await(f.Submit(r))), "[scored]")
}

func TestACollectionTakesOnlyWhatNothingNeeds(t *testing.T) {
	f, ctx := slowFleet(t), t.Context()
	f.Dispatch(forever)
	script := leaver(f)
	f.Work(worker.Config{Runner: script})
	r := Run{Tasks: 2, Budget: 9, Jobs: []ledger.Draft{{Step: "edit", Scope: paidEdit.Scope}, paidJobs[1]}}
	run := f.Submit(r)
	f.Await(run)
	f.put("stray")
	arms := []*proto.Arm{{Files: f.put("scheduled")}}
	testenv.Check(t, f.Ledger.AddSchedule(ctx, ledger.Schedule{Name: "night"}, &proto.Plan{Suites: []*proto.Suite{{Arms: arms}}}, false))
	stored := func() []string {
		return f.has("t0 output", "t0 patch", "t0 transcript", "t0 session", "t1 output", "t1 transcript", "t1 session", "stray", "scheduled")
	}

	dry := f.collect(ledger.Collection{DryRun: true})
	expect(t, "a dry run", fmt.Sprint(dry.Checkpoints, dry.Blobs, dry.Bytes > 0, len(stored())), "1 6 true 9")
	young := f.collect(ledger.Collection{OlderThan: 2 * 365 * 24 * time.Hour})
	expect(t, "while the run is young", stored(), "[t0 output t0 patch t0 transcript t1 output t1 transcript t1 session scheduled]")
	testenv.Check(t, f.Ledger.SetBaseline(ctx, "main", run))
	expect(t, "of a baseline", f.collect(ledger.Collection{}).Blobs, "0")
	testenv.Exec(t, f.DatabaseURL, `DELETE FROM baselines`)
	old := f.collect(ledger.Collection{})
	expect(t, "once it is old", stored(), "[t0 patch t0 transcript t1 session scheduled]")
	expect(t, "the bytes", young.Bytes+old.Bytes, fmt.Sprint(dry.Bytes))
	expect(t, "its account", f.account(t, run), "$3.00 of $9.00")

	var archive bytes.Buffer
	testenv.Check(t, f.Ledger.Export(ctx, run, true, &archive))
	elsewhere := testenv.Ledger(t)
	_, _, err := elsewhere.Restore(ctx, &archive)
	testenv.Check(t, err)
	gone, err := elsewhere.Collect(ctx, time.Now().Add(time.Hour), ledger.Collection{Runs: true})
	testenv.Check(t, err)
	expect(t, "runs and blobs removed with the archive", fmt.Sprint(len(gone.Runs), gone.Blobs), "1 2")

	r.Tasks = 3
	unfinished := f.Submit(r)
	testenv.Eventually(t, "the last rollout has a checkpoint", func() bool {
		c, _ := f.Ledger.LatestCheckpoint(ctx, f.Jobs(unfinished)[4].ID)
		return c != nil
	})
	expect(t, "the paid rollout", endings(f.Jobs(unfinished))[0], "reused")
	expect(t, "runs removed beside it", f.collect(ledger.Collection{Runs: true}).Runs, "[]")
	expect(t, "of the unfinished run", f.has("t1 output", "t2 session"), "[t1 output t2 session]")
	_, err = f.Ledger.Collect(ctx, time.Now(), ledger.Collection{})
	testenv.Refused(t, err, "--grace")
}

func TestACollectionSparesWhatWasJustStoredOrLookedUp(t *testing.T) {
	f, ctx := slowFleet(t), t.Context()
	f.put("again")
	f.put("old")
	testenv.Check(t, f.Ledger.AddBundle(ctx, "repo", f.put("pack"), []string{"c"}))
	testenv.Exec(t, f.DatabaseURL, `UPDATE blobs SET used_at = now() - interval '1 day'`)
	f.put("again")
	f.put("new")
	_, err := f.Ledger.FindBundle(ctx, "repo", []string{"c"})
	testenv.Check(t, err)
	done, err := f.Ledger.Collect(ctx, time.Now(), ledger.Collection{Grace: time.Hour})
	testenv.Check(t, err)
	expect(t, "left", fmt.Sprint(f.has("again", "old", "pack", "new"), done.Recent), "[again pack new] 3")
}

func TestOldRunsGoOnlyIfNothingLeansOnThem(t *testing.T) {
	f, ctx := slowFleet(t), t.Context()
	f.Dispatch(forever)
	f.Work(worker.Config{Runner: spender(f), Slots: 2})
	var runs []string
	add := func(run string) { f.Await(run); runs = append(runs, run) }
	free, paid := Run{Jobs: []ledger.Draft{{Arm: "a", Scope: ledger.ScopeAny}}}, Run{Budget: 5, Jobs: []ledger.Draft{paidEdit}}
	add(f.Submit(free))
	add(f.Submit(free))
	testenv.Check(t, f.Ledger.SetBaseline(ctx, "main", runs[1]))
	add(f.tick(paid))
	add(f.Submit(paid)) // reuses that tick
	add(f.tick(paid))
	add(f.tick(free))
	want := fmt.Sprint([]string{
		"run " + runs[1] + " reuses", "it is the baseline main", "", "", "it holds paid work", "it is the last run of the schedule night",
	})
	for _, dry := range []bool{true, false} {
		done, reasons := f.collect(ledger.Collection{Runs: true, DryRun: dry}), make([]string, len(runs))
		for _, kept := range done.Kept {
			because, _, _ := strings.Cut(strings.Replace(kept.Because, runs[5], runs[1], 1), " its outcomes")
			reasons[slices.Index(runs, kept.ID)], _, _ = strings.Cut(because, " that")
		}
		expect(t, "why runs are kept", reasons, want)
		_, err := f.Ledger.FindRun(ctx, runs[2])
		expect(t, "the first tick is there", err == nil, fmt.Sprint(dry))
	}
	expect(t, "jobs left of it", len(f.Jobs(runs[2])), "0")
	again := f.Submit(paid)
	expect(t, "the sweep once more", fmt.Sprint(endings(f.Await(again)), f.account(t, again)), "[reused] $1.00 of $5.00")
}

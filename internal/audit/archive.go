// Package audit checks an archive that someone else made, grades its patches again, and unpacks its experiment.
// It takes nothing in the archive on trust, and works in a ledger and a home that are thrown away afterwards.
package audit

import (
	"cmp"
	"context"
	"io"
	"slices"

	"assay/corpus"
	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/proto"
	"assay/results"
	"assay/suites"
)

// Audit is one under way.
type Audit struct {
	Report

	ledger  *ledger.Ledger
	locator corpus.Locator
	run     ledger.Run
	plan    *proto.Plan
	tasks   []*ledger.Task
	// card is the scorecard of the outcomes as the archive has them.
	card *results.Scorecard
	// again has the task of the new grading for each of the archive's that is verified again.
	again map[*ledger.Task]*regraded
}

// Open restores an archive into an empty ledger, which checks each blob against its address.
func Open(ctx context.Context, l *ledger.Ledger, locator corpus.Locator, archive io.Reader) (*Audit, error) {
	id, _, err := l.Restore(ctx, archive)
	if err != nil {
		return nil, err
	}
	a := &Audit{ledger: l, locator: locator, again: map[*ledger.Task]*regraded{}}
	a.run, err = l.FindRun(ctx, id)
	if err == nil {
		a.plan, err = l.Plan(ctx, id)
	}
	if err != nil {
		return nil, err
	}
	a.Report = newReport(a.run, a.plan)
	err = l.EachTask(ctx, id, func(t *ledger.Task) error { a.tasks = append(a.tasks, t); return nil })
	if err == nil {
		a.card, err = a.score(ctx)
	}
	if err != nil && ctx.Err() == nil {
		return nil, fault.Inputf("the archive's run cannot be scored: %w", err)
	}
	var named corpus.Corpus
	for n := range a.plan.Suites {
		for _, t := range a.tasksOf(n) {
			if !slices.Contains(named.Names(), t.Repo.GetName()) {
				named.Repos = append(named.Repos, &corpus.Repo{Name: t.Repo.GetName()})
			}
		}
	}
	return a, cmp.Or(err, locator.Check(&named))
}

// score computes the run's scorecard. The scorers expect outcomes that a worker made, which an archive's need not be.
func (a *Audit) score(ctx context.Context) (card *results.Scorecard, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.Inputf("an outcome or a task is incomplete (%v)", cause)
		}
	}()
	return results.Load(ctx, a.ledger, a.run)
}

// tasksOf returns all of a suite's tasks: those with jobs, and the candidates that were never needed.
func (a *Audit) tasksOf(suite int) (tasks []*proto.Task) {
	for _, t := range a.tasks {
		if t.Suite == suite && t.Task.Proposal == nil {
			tasks = append(tasks, t.Task)
		}
	}
	return append(tasks, a.plan.Suites[suite].Tasks...)
}

// hasPatches reports whether a suite's answers are patches that Assay graded.
func hasPatches(s *proto.Suite) bool { return suites.Named(s.Suite).Edits && s.Imported == "" }

// jobOf returns a task's job, or one without an id if it has none such.
func jobOf(t *ledger.Task, step, arm string, rollout int) ledger.Job {
	at := slices.IndexFunc(t.Jobs, func(j ledger.Job) bool { return j.Step == step && j.Arm == arm && j.Rollout == rollout })
	if at < 0 {
		return ledger.Job{}
	}
	return t.Jobs[at]
}

func verificationOf(t *ledger.Task) *proto.Outcome { return jobOf(t, proto.StepVerify, "", 0).Outcome }

func scored(o *proto.Outcome) bool { return o.GetClass() == proto.Class_CLASS_SCORED }

// patchOf returns the address of the patch that a job answered with, or "".
func patchOf(j ledger.Job) string {
	if j.Step != proto.StepEdit || !scored(j.Outcome) {
		return ""
	}
	return j.Outcome.Artifacts[proto.ArtifactPatch]
}

// has reports whether the ledger has a blob.
func (a *Audit) has(ctx context.Context, blob string) bool {
	return blob != "" && a.ledger.RequireBlobs(ctx, []string{blob}) == nil
}

func (a *Audit) place(t *ledger.Task, j ledger.Job) Place {
	return Place{Suite: a.plan.Suites[t.Suite].Name, Task: t.Task.Id, Arm: j.Arm, Rollout: j.Rollout}
}

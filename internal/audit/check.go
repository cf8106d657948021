package audit

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/internal/agentcli"
	"assay/internal/ledger"
	"assay/internal/transcript"
	"assay/orchestrator/plan"
	"assay/proto"
	"assay/suites"
)

// Check looks for what the archive's records say against each other. It runs nothing.
func (a *Audit) Check(ctx context.Context) error {
	bills, err := a.ledger.Bills(ctx, a.run.ID)
	if err != nil {
		return err
	}
	a.checkTasks()
	for _, t := range a.tasks {
		suite := a.plan.Suites[t.Suite]
		if suite.Imported == "" {
			a.checkJobs(t, suite)
		}
		for _, j := range t.Jobs {
			a.Jobs++
			if !scored(j.Outcome) {
				continue
			}
			if hasPatches(suite) {
				a.checkGrading(t, j)
			}
			if err := cmp.Or(a.checkAttempts(ctx, t, j), a.checkSpend(ctx, t, j, bills[j.ID])); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *Audit) problem(check string, at Place, format string, args ...any) {
	a.Problems = append(a.Problems, Problem{at, check, fmt.Sprintf(format, args...)})
}

// checkTasks finds tasks that were removed, added or changed after planning, where the run stored all that it planned.
func (a *Audit) checkTasks() {
	whole := new(proto.Plan)
	for n, s := range a.plan.Suites {
		sampled := func(arm *proto.Arm) bool {
			return slices.ContainsFunc(a.tasksOf(n), func(t *proto.Task) bool { return slices.Contains(t.WithoutArms, arm.Name) })
		}
		// A task that no arm is asked has no jobs, and so is not stored.
		allSampled := len(s.Arms) > 0 && !slices.ContainsFunc(s.Arms, func(arm *proto.Arm) bool { return !sampled(arm) })
		rescored := slices.ContainsFunc(s.Notes, func(note string) bool { return strings.HasPrefix(note, "Rescored:") })
		if def := suites.Named(s.Suite); def.Yields != nil || def.Internal || s.Imported != "" || allSampled || rescored ||
			a.plan.Rehearsal || strings.HasPrefix(a.plan.Name, ledger.TryPrefix) {
			a.note("The tasks are not checked against the corpus hash, since such a run need not store all that it planned.")
			return
		}
		whole.Suites = append(whole.Suites, &proto.Suite{Tasks: a.tasksOf(n)})
	}
	if n := len(a.tasks); n > 0 && a.tasks[n-1].N != n-1 {
		a.problem(CheckJobs, Place{}, "the tasks' numbers have a gap, so one was removed")
	}
	if plan.CorpusHash(whole) != a.plan.CorpusHash {
		a.problem(CheckJobs, Place{}, "the tasks do not have the plan's corpus hash, so one was removed, added or changed")
	}
}

// checkJobs compares a task's jobs with those that its suite plans.
func (a *Audit) checkJobs(t *ledger.Task, suite *proto.Suite) {
	type cell struct {
		arm     string
		rollout int
	}
	steps := map[cell][]string{}
	for _, j := range t.Jobs {
		if j.Outcome == nil && a.run.State == ledger.RunDone {
			a.problem(CheckJobs, a.place(t, j), "its %s job has no outcome, although the run is done", j.Step)
		}
		if at := (cell{j.Arm, j.Rollout}); j.Arm != "" {
			steps[at] = append(steps[at], j.Step)
		}
	}
	if len(steps) == 0 && (!hasPatches(suite) || suite.Quota > 0 || a.run.State != ledger.RunDone) {
		return // it only prepares, or is a candidate that was not asked
	}
	for _, arm := range suite.Arms {
		for n := 1; n <= int(suite.Rollouts) && !slices.Contains(t.Task.WithoutArms, arm.Name); n++ {
			has, at := steps[cell{arm.Name, n}], a.place(t, ledger.Job{Arm: arm.Name, Rollout: n})
			delete(steps, cell{arm.Name, n})
			if len(has) == 0 {
				a.problem(CheckJobs, at, "this rollout was planned, and the archive has no job for it")
				break // which also bounds the work, whatever number the plan states
			} else if hasPatches(suite) && !slices.Equal(has, []string{proto.StepEdit, proto.StepGrade}) {
				a.problem(CheckJobs, at, "a rollout is an edit and its grading, and this one has: %s", strings.Join(has, ", "))
			}
		}
	}
	for _, j := range t.Jobs {
		if j.Arm != "" && (j.Rollout < 1 || j.Rollout > int(suite.Rollouts) || slices.Contains(t.Task.WithoutArms, j.Arm)) {
			a.problem(CheckJobs, a.place(t, j), "its %s job is not in the plan", j.Step)
		}
	}
}

// checkGrading compares a scored edit with its patch, and a scored grading with its edit.
func (a *Audit) checkGrading(t *ledger.Task, j ledger.Job) {
	at, edit, grade := a.place(t, j), jobOf(t, proto.StepEdit, j.Arm, j.Rollout), j.Outcome.Grade
	unedited := func(file string) bool { return !slices.Contains(edit.Outcome.GetEdit().GetFiles(), file) }
	switch patch := patchOf(edit); {
	case j.Step == proto.StepEdit && patch != "" && patch != j.Outcome.Digest:
		a.problem(CheckPatch, at, "the stored patch is %.12s, but the one that was graded is %.12s", patch, j.Outcome.Digest)
	case j.Step == proto.StepEdit && patch == "" && j.Outcome.Digest != proto.Hash(j.Outcome.Detail):
		a.problem(CheckPatch, at, "the edit has no patch, although one was graded")
	case j.Step != proto.StepGrade:
	case !scored(edit.Outcome):
		a.problem(CheckPatch, at, "it has a verdict, but its edit has no answer")
	case grade == nil || grade.Passed != (grade.Failure == ""):
		a.problem(CheckPatch, at, "its verdict contradicts its cause of failure")
	case grade.Passed && patch == "":
		a.problem(CheckPatch, at, "it passed without a patch")
	case slices.ContainsFunc(slices.Concat(grade.EditedTests, grade.EditedBuildFiles), unedited):
		a.problem(CheckPatch, at, "its grading names files that its edit did not touch")
	}
}

// checkAttempts compares a job's outcome with those that its attempts reported.
func (a *Audit) checkAttempts(ctx context.Context, t *ledger.Task, j ledger.Job) error {
	if a.plan.Suites[t.Suite].Imported != "" {
		return nil
	}
	attempts, err := a.ledger.Attempts(ctx, cmp.Or(j.Source, j.ID))
	stored := proto.Encode(j.Outcome)
	same := func(attempt ledger.Attempt) bool {
		reported, err := proto.Decode[proto.Outcome](attempt.Outcome)
		return err == nil && bytes.Equal(proto.Encode(reported), stored)
	}
	if err == nil && !slices.ContainsFunc(attempts, same) {
		a.problem(CheckAttempt, a.place(t, j), "no attempt of its %s job reported the outcome that is stored", j.Step)
	}
	return err
}

// slack allows for the order in which dollars were summed.
const slack = 1e-6

// checkSpend compares three records of a rollout's cost. The requests also count attempts that were thrown away, and the
// transcript lacks the requests of subagents, so each may exceed the next.
func (a *Audit) checkSpend(ctx context.Context, t *ledger.Task, j ledger.Job, bill ledger.Bill) error {
	account, at := j.Outcome.Rollout, a.place(t, j)
	if account == nil || a.plan.Rehearsal {
		return nil
	}
	unbroken := account.Resumes+account.Restarts == 0
	switch {
	case bill.USD < account.Usd-slack, unbroken && bill.Attempts == 1 && bill.USD-bill.Estimated > account.Usd+slack:
		a.problem(CheckSpend, at, "its requests cost $%.4f, and its own account says $%.4f", bill.USD, account.Usd)
	case bill.Tokens < account.Tokens, unbroken && bill.Attempts == 1 && bill.Estimated == 0 && bill.Tokens > account.Tokens:
		a.problem(CheckSpend, at, "its requests have %d tokens, and its own account says %d", bill.Tokens, account.Tokens)
	}
	usd, tokens, err := a.usageOf(ctx, j.Outcome)
	if usd > bill.USD+slack || tokens > bill.Tokens {
		a.problem(CheckSpend, at, "its transcript shows $%.4f and %d tokens, and its requests only $%.4f and %d",
			usd, tokens, bill.USD, bill.Tokens)
	}
	s := cmp.Or(a.Spend, new(Spend))
	a.Spend = &Spend{s.Rollouts + 1, s.Requests + bill.USD, s.Accounts + account.Usd, s.Transcripts + usd}
	return err
}

// usageOf sums the usage that an outcome's transcript notes, which is none in one from before that was noted.
func (a *Audit) usageOf(ctx context.Context, o *proto.Outcome) (usd float64, tokens int64, err error) {
	blob := o.Artifacts[proto.ArtifactTranscript]
	format, err := agentcli.For(o.TranscriptFormat)
	if blob == "" || err != nil {
		return 0, 0, err
	}
	read := transcript.New(format)
	err = a.ledger.CopyBlob(ctx, blob, read)
	read.Flush()
	for _, turn := range read.Turns {
		if u := turn.Usage; u != nil {
			usd, tokens = usd+u.USD, tokens+u.Input+u.Output+u.CacheRead+u.CacheWrite
		}
	}
	return usd, tokens, err
}

package audit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/internal/ledger"
	"assay/orchestrator/plan"
	"assay/proto"
	"assay/results"
)

// regraded is a task of the new grading, which stands for the same task in all of the archive's suites.
type regraded struct {
	task *proto.Task
	// patches are its distinct ones, by address. The n-th is the answer of the n-th arm.
	patches []string
	// hindrance says why it cannot be graded here.
	hindrance string
	// done has its jobs, once they have run.
	done *ledger.Task
}

func armName(n int) string { return fmt.Sprint("patch-", n+1) }

// Plan returns the plan that verifies the tasks and grades each distinct patch in a sandbox, or nil if it would have no job.
// Its arms are predictions, so it calls no model, and it knows nothing of the archive's verdicts.
func (a *Audit) Plan(ctx context.Context, sandbox string) (*proto.Plan, error) {
	suite, all := a.collect(ctx)
	byRepo := map[string][]*regraded{}
	for _, r := range all {
		if err := vet(r.task); err != nil {
			r.hindrance = err.Error()
			continue
		}
		key := string(proto.Encode(r.task.Repo))
		byRepo[key] = append(byRepo[key], r)
	}
	var patches []map[string]string
	for _, key := range slices.Sorted(maps.Keys(byRepo)) {
		var commits []string
		for _, r := range byRepo[key] {
			commits = append(commits, commitsOf(r.task)...)
		}
		repo, err := a.obtain(ctx, byRepo[key][0].task.Repo, slices.Compact(slices.Sorted(slices.Values(commits))))
		for _, r := range byRepo[key] {
			if err != nil {
				r.hindrance = err.Error()
				continue
			}
			r.task.Repo, r.task.Id = repo, fmt.Sprintf("%s#%d", r.task.Id, len(suite.Tasks))
			suite.Tasks = append(suite.Tasks, r.task)
			for n, blob := range r.patches {
				patch, err := a.ledger.Blob(ctx, blob)
				if err != nil {
					return nil, err
				}
				if n == len(patches) {
					patches = append(patches, map[string]string{})
				}
				patches[n][r.task.Id] = string(patch)
			}
		}
	}
	for n := range patches {
		arm := &proto.Arm{Name: armName(n), Kind: proto.KindPredictions}
		if err := plan.ShipPatches(ctx, a.ledger, arm, patches[n]); err != nil {
			return nil, err
		}
		suite.Arms = append(suite.Arms, arm)
		for _, r := range all {
			if n >= len(r.patches) {
				r.task.WithoutArms = append(r.task.WithoutArms, arm.Name)
			}
		}
	}
	if len(suite.Tasks) == 0 {
		return nil, ctx.Err()
	}
	return &proto.Plan{
		Name: "audit", Suites: []*proto.Suite{suite}, Budget: new(proto.Budget), Fresh: true, Sandbox: sandbox, Attempts: 3,
	}, nil
}

// collect gathers each task that has a verification or a patch, with its distinct patches.
func (a *Audit) collect(ctx context.Context) (suite *proto.Suite, all []*regraded) {
	suite = &proto.Suite{Name: "audit", Rollouts: 1, Settings: new(proto.Settings), NewApi: proto.NewAPIKeep}
	byContent := map[string]*regraded{}
	for _, t := range a.tasks {
		stored := a.plan.Suites[t.Suite]
		if !hasPatches(stored) || !slices.ContainsFunc(t.Jobs, func(j ledger.Job) bool { return scored(j.Outcome) }) {
			continue
		}
		suite.Suite, suite.Tree = stored.Suite, stored.Tree
		task := &proto.Task{Id: t.Task.Id, Repo: t.Task.Repo, Commit: t.Task.Commit, Change: t.Task.Change}
		key := string(proto.Encode(task))
		if byContent[key] == nil {
			byContent[key] = &regraded{task: task}
			all = append(all, byContent[key])
		}
		r := byContent[key]
		a.again[t] = r
		for _, j := range t.Jobs {
			if patch := patchOf(j); !slices.Contains(r.patches, patch) && a.has(ctx, patch) {
				r.patches = append(r.patches, patch)
			}
		}
	}
	return suite, all
}

// Compare sets the verdicts of the run that [Audit.Plan] led to against the archive's. Without a run, failure says why there is none.
func (a *Audit) Compare(ctx context.Context, run string, failure error) error {
	done := map[string]*ledger.Task{}
	if err := a.ledger.EachTask(ctx, run, func(t *ledger.Task) error { done[t.Task.Id] = t; return nil }); err != nil {
		return err
	}
	overruled, counted := map[int64]*proto.Outcome{}, map[*regraded]bool{}
	for _, t := range a.tasks {
		r := a.again[t]
		if r != nil {
			r.done = cmp.Or(done[r.task.Id], new(ledger.Task))
			if failure != nil {
				r.hindrance = cmp.Or(r.hindrance, failure.Error())
			}
			a.compareTask(t, r, overruled)
		}
		if r != nil && !counted[r] {
			counted[r] = true
			a.count(r.done)
		}
		for _, j := range t.Jobs {
			if hasPatches(a.plan.Suites[t.Suite]) && j.Step == proto.StepEdit {
				a.compareRollout(t, j, r, overruled)
			}
		}
	}
	if err := a.compareTools(ctx, run); err != nil {
		return err
	}
	return a.compareConclusions(ctx, overruled)
}

func (a *Audit) count(done *ledger.Task) {
	for _, j := range done.Jobs {
		if j.Step == proto.StepVerify && scored(j.Outcome) {
			a.Tasks++
		} else if j.Step == proto.StepGrade && scored(j.Outcome) {
			a.Patches++
		}
	}
}

// why says why a job has no answer.
func why(o *proto.Outcome) string {
	if o == nil {
		return "the audit was interrupted"
	}
	return fmt.Sprintf("%s (%s): %s", o.Class.Word(), o.Reason, o.Detail)
}

func validity(o *proto.Outcome) string {
	if o.Blocks != nil {
		return "rejected (" + o.Blocks.Reason + ")"
	}
	return "valid"
}

// compareTask compares the verifications. A task that is rejected here for its packages says more about this machine's feeds than itself.
func (a *Audit) compareTask(t *ledger.Task, r *regraded, overruled map[int64]*proto.Outcome) {
	was, is, at := verificationOf(t), verificationOf(r.done), a.place(t, ledger.Job{})
	switch {
	case r.hindrance != "":
	case !scored(is):
		r.hindrance = "the task's verification is " + why(is)
	case is.Blocks.GetReason() == proto.RejectNoRestore && was.GetBlocks() == nil:
		r.hindrance = "the task does not restore here: " + is.Blocks.Detail
	case !scored(was):
		a.problem(CheckJobs, at, "it has answers, although its verification has none")
	case (was.Blocks == nil) != (is.Blocks == nil):
		a.Differences = append(a.Differences,
			Difference{at, validity(was), validity(is), cmp.Or(is.Blocks.GetDetail(), "its tests fail before the real change, and pass after it")})
		for _, j := range t.Jobs {
			if is.Blocks != nil && j.Step == proto.StepGrade {
				overruled[j.ID] = is.Blocks.Skipped()
			}
		}
	}
	if r.hindrance != "" {
		a.NotGraded = append(a.NotGraded, NotGraded{at, r.hindrance})
	}
}

func verdict(o *proto.Outcome) string {
	switch grade := o.GetGrade(); {
	case o == nil:
		return "no verdict"
	case !scored(o):
		return o.Class.Word() + " (" + o.Reason + ")"
	case grade.GetPassed():
		return "pass"
	default:
		return "fail (" + grade.GetFailure() + ")"
	}
}

func (a *Audit) compareRollout(t *ledger.Task, edit ledger.Job, r *regraded, overruled map[int64]*proto.Outcome) {
	at, patch, graded := a.place(t, edit), patchOf(edit), jobOf(t, proto.StepGrade, edit.Arm, edit.Rollout)
	if patch == "" {
		a.WithoutPatch++
		return
	}
	a.Rollouts++
	n := slices.Index(r.patches, patch)
	applied, was, is := jobOf(r.done, proto.StepEdit, armName(n), 1), graded.Outcome, jobOf(r.done, proto.StepGrade, armName(n), 1).Outcome
	if files := applied.Outcome.GetEdit().GetFiles(); patchOf(applied) != "" && !slices.Equal(files, edit.Outcome.Edit.GetFiles()) {
		a.problem(CheckPatch, at, "its patch changes [%s], and its outcome says [%s]",
			strings.Join(files, ", "), strings.Join(edit.Outcome.Edit.GetFiles(), ", "))
	}
	switch {
	case r.hindrance != "" || verificationOf(r.done).GetBlocks() != nil && verificationOf(t).GetBlocks() == nil: // said of the task
	case n < 0:
		a.NotGraded = append(a.NotGraded, NotGraded{at, "its patch was removed before the archive was made"})
	case !scored(is):
		a.NotGraded = append(a.NotGraded, NotGraded{at, "its grading is " + why(is)})
	case scored(was) && was.Grade.GetPassed() == is.Grade.GetPassed():
		a.Agreed++
	default:
		cause := cmp.Or(is.Detail, fmt.Sprintf("all %d expected tests passed", is.Grade.GetExpected()))
		if failed := is.Grade.GetFailed(); len(failed) > 0 {
			cause += "; " + failed[0].Name + " " + failed[0].Status
		}
		overruled[graded.ID] = is
		if scored(was) {
			a.Differences = append(a.Differences, Difference{at, verdict(was), verdict(is), cause})
		} else {
			a.FirstGraded = append(a.FirstGraded, Difference{at, verdict(was), verdict(is), cause})
		}
	}
}

// compareTools names what the gradings ran with, then and now, where that is not the same.
func (a *Audit) compareTools(ctx context.Context, run string) error {
	then, errThen := a.ledger.Toolsets(ctx, a.run.ID)
	now, errNow := a.ledger.Toolsets(ctx, run)
	for _, tool := range []struct {
		name string
		of   func(*proto.Probe) string
	}{{"sandbox", (*proto.Probe).GetSandbox}, {"image", (*proto.Probe).GetImage}, {".NET SDK", (*proto.Probe).GetDotnet}} {
		used := func(toolsets []ledger.Toolset) string {
			var values []string
			for _, t := range toolsets {
				if t.Spec.GetArm().GetKind() == proto.KindOracle && tool.of(t.Probe) != "" {
					values = append(values, tool.of(t.Probe))
				}
			}
			return cmp.Or(strings.Join(slices.Compact(slices.Sorted(slices.Values(values))), ", "), "none")
		}
		if a.Tasks > 0 && used(then) != used(now) {
			a.Environment = append(a.Environment, Change{tool.name, used(then), used(now)})
		}
	}
	return cmp.Or(errThen, errNow)
}

// verdictsOf returns what a comparison comes to: on its metric, and for agents on success and on cost.
func verdictsOf(c *results.Conclusion) (verdicts [3]string) {
	if c.Success != nil && c.Cost != nil {
		verdicts[1], verdicts[2] = c.Success.Verdict, c.Cost.Verdict
	}
	verdicts[0] = c.Verdict
	return verdicts
}

// compareConclusions scores the run again with the new verdicts in place of the archive's.
func (a *Audit) compareConclusions(ctx context.Context, overruled map[int64]*proto.Outcome) error {
	if err := a.ledger.Overrule(ctx, a.run.ID, overruled); err != nil {
		return err
	}
	card, err := a.score(ctx)
	if err != nil {
		return err
	}
	for n, s := range a.card.Suites {
		for i, d := range s.Differences {
			was, is := d.Conclusion, card.Suites[n].Differences[i].Conclusion
			if was != nil && is != nil && hasPatches(a.plan.Suites[n]) {
				a.Conclusions = append(a.Conclusions, Conclusion{s.Name, d.Arm, d.Baseline, verdictsOf(was) != verdictsOf(is), was, is})
			}
		}
	}
	return nil
}

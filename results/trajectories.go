package results

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay/internal/agentcli"
	"assay/internal/ledger"
	"assay/internal/mask"
	"assay/internal/transcript"
	"assay/proto"
	"assay/results/atif"
	"assay/results/score"
)

// Selection picks rollouts of a run. An empty field fits all, and a Job may be a rollout's grading.
type Selection struct {
	Suite   string `json:"suite,omitempty"`
	Arm     string `json:"arm,omitempty"`
	Rollout int    `json:"rollout,omitempty"`
	Job     int64  `json:"job,omitempty"`
}

// told returns the job that has a rollout's transcript, if the rollout is selected.
func (s Selection) told(suite string, task *ledger.Task, r *Rollout) (ledger.Job, bool) {
	own := slices.DeleteFunc(slices.Clone(task.Jobs), func(j ledger.Job) bool { return j.Arm != r.Arm || j.Rollout != r.Number })
	at := slices.IndexFunc(own, func(j ledger.Job) bool { return j.Outcome.GetArtifacts()[proto.ArtifactTranscript] != "" })
	if at < 0 || cmp.Or(s.Suite, suite) != suite || cmp.Or(s.Arm, r.Arm) != r.Arm || cmp.Or(s.Rollout, r.Number) != r.Number {
		return ledger.Job{}, false
	}
	return own[at], s.Job == 0 || slices.ContainsFunc(own, func(j ledger.Job) bool { return j.ID == s.Job })
}

// EachTrajectory calls fn with each selected rollout that has ended with a transcript. The values of the arms' variables are masked.
func EachTrajectory(ctx context.Context, l *ledger.Ledger, run ledger.Run, wanted Selection, fn func(*atif.Trajectory) error) error {
	plan, err := l.Plan(ctx, run.ID)
	if err != nil {
		return err
	}
	var tasks []*ledger.Task // reading a transcript takes another connection
	err = l.EachTask(ctx, run.ID, func(task *ledger.Task) error {
		if callsModel(plan.Suites[task.Suite]) {
			tasks = append(tasks, task)
		}
		return nil
	})
	if err != nil {
		return err
	}
	e, err := loadEvidence(ctx, l, run.ID, plan)
	if err != nil {
		return err
	}
	for _, task := range tasks {
		for _, r := range Rollouts(run, task) {
			job, selected := wanted.told(plan.Suites[task.Suite].Name, task, r)
			if !selected {
				continue
			}
			trajectory, err := e.trajectory(ctx, l, task, r, job)
			if err == nil && trajectory != nil {
				err = fn(trajectory)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// trajectory returns nil if the transcript has been removed.
func (e evidence) trajectory(
	ctx context.Context, l *ledger.Ledger, task *ledger.Task, r *Rollout, job ledger.Job,
) (*atif.Trajectory, error) {
	o, suite, hidden := job.Outcome, e.plan.Suites[task.Suite], mask.OfPlan(e.plan)
	format, err := agentcli.For(o.TranscriptFormat)
	if err != nil {
		return nil, err
	}
	said, err := l.Artifact(ctx, o.Artifacts[proto.ArtifactTranscript])
	if err != nil || string(said) == ledger.RemovedNote {
		return nil, err
	}
	whole := atif.Rollout{Agent: cmp.Or(o.TranscriptFormat, proto.KindClaude), Metered: o.Rollout, Spent: e.costs[job.ID].USD, Job: atif.Job{
		Run: job.Run, Suite: suite.Name, Task: task.Task.Id, Arm: r.Arm, Rollout: r.Number, Job: job.ID,
		Status: r.Status, Reason: r.Reason, Rehearsal: e.plan.Rehearsal,
	}}
	if blob := o.Artifacts[proto.ArtifactPrompt]; blob != "" {
		prompt, err := l.Artifact(ctx, blob)
		if err != nil {
			return nil, err
		}
		whole.Prompt = hidden.Text(string(prompt))
	} else {
		whole.Prompt = strings.ReplaceAll(cmp.Or(o.Rollout.GetPrompt(), e.agent(task, r.Arm).GetPrompt()), "{{query}}", task.Task.Query)
		whole.Notes = "The prompt was not stored, so the first step is its template with the task's text."
	}
	if scorer, known := score.For(suite); known && r.Status == statusScored {
		e.activities[o] = score.ActivityOfAgent(transcript.Parse(format, said), e.agent(task, r.Arm))
		whole.Scores = scorer.Score(e.of(r))
	}
	return atif.Of(transcript.Parse(format, []byte(hidden.Text(string(said)))), whole), nil
}

package results

import (
	"cmp"
	"context"
	"slices"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/score"
)

// Job is all that is known of one job.
type Job struct {
	Job    int64  `json:"job"`
	Run    string `json:"run"`
	Suite  string `json:"suite"`
	Task   string `json:"task"`
	Repo   string `json:"repo"`
	Commit string `json:"commit,omitempty"`
	Query  string `json:"query,omitempty"`
	// Title and Wording are set where the query is a change's statement or message. Wording says which, in words.
	Title   string `json:"title,omitempty"`
	Wording string `json:"wording,omitempty"`
	Step    string `json:"step"`
	Arm     string `json:"arm"`
	Rollout int    `json:"rollout"`
	// Status is a class, "pending" or "running".
	Status    string `json:"status"`
	Reason    string `json:"reason,omitempty"`
	Detail    string `json:"detail,omitempty"`
	Truncated bool   `json:"truncated,omitempty"`
	Rehearsal bool   `json:"rehearsal,omitempty"`
	// ReusedFrom is the job of an earlier run that did the work. The attempts are then that job's.
	ReusedFrom int64 `json:"reused_from,omitempty"`
	// Answer is the ranked files, for a retrieval job.
	Answer []string `json:"answer,omitempty"`
	// Hint says why the tool's output may have been misread.
	Hint string `json:"hint,omitempty"`
	// Grade and LowSignal are what the tool said of its own answer, and Labels of its state, such as "index_mode".
	Grade     string            `json:"grade,omitempty"`
	LowSignal bool              `json:"low_signal,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
	*score.Match
	// Edges or Findings are the answer of a job that was asked for a set, against its truth.
	Edges    *EdgeMatch          `json:"edges,omitempty"`
	Findings *score.FindingMatch `json:"findings,omitempty"`
	// Proposal is set for a job that was asked whether an edit compiles.
	Proposal *Proposal `json:"proposal,omitempty"`
	// Absent are the files of the change that are left out of the truth.
	Absent []string `json:"absent,omitempty"`
	// Verification is the task's; Verdict, Edited and Patch are the rollout's.
	Verification *Verification `json:"verification,omitempty"`
	Verdict      *Verdict      `json:"verdict,omitempty"`
	Edited       []string      `json:"edited,omitempty"`
	Patch        string        `json:"patch,omitempty"`
	// FilesLeftOut were in the workspace and are no part of the edit. TestsLeftOut are an instance's, and no edit must pass them.
	FilesLeftOut []Omission `json:"files_left_out,omitempty"`
	TestsLeftOut []Omission `json:"tests_left_out,omitempty"`
	// Session and Spent are those of a rollout that a model drove.
	Session *Session `json:"session,omitempty"`
	Spent   float64  `json:"spent_usd,omitempty"`

	Scores   score.Scores `json:"scores,omitempty"`
	Attempts []Attempt    `json:"attempts,omitzero"`

	// Steps are the outcomes of the job's rollout, or its own if it has none.
	Steps map[string]*proto.Outcome `json:"-"`
}

// Omission is something that is left out, with the reason.
type Omission struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

func omissions(stored []*proto.Omission) (all []Omission) {
	for _, o := range stored {
		all = append(all, Omission{o.Name, o.Reason})
	}
	return all
}

// Attempt is an ended attempt with its evidence.
type Attempt struct {
	ledger.Attempt
	// Artifacts are texts by name, such as "output" and "log".
	Artifacts map[string]string `json:"artifacts"`
	// TranscriptFormat is that of the artifact "transcript".
	TranscriptFormat string `json:"transcript_format,omitempty"`
}

// LoadJob reads a job with its attempts and their artifacts, and scores it.
func LoadJob(ctx context.Context, l *ledger.Ledger, id int64) (*Job, error) {
	task, err := l.TaskOfJob(ctx, id)
	if err != nil {
		return nil, err
	}
	stored := task.Jobs[slices.IndexFunc(task.Jobs, func(j ledger.Job) bool { return j.ID == id })]
	run, err := l.FindRun(ctx, stored.Run)
	if err != nil {
		return nil, err
	}
	plan, err := l.Plan(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	job := Describe(run, plan, task, stored)
	job.Commit, job.Query, job.Absent = task.Task.Commit, task.Task.Query, task.Task.Truth.GetAbsent()
	job.Title, job.Wording = task.Task.Wording.GetTitle(), describeWording(task.Task.Wording)
	for _, r := range Rollouts(run, task) {
		if r.Arm != stored.Arm || r.Number != stored.Rollout {
			continue
		}
		job.Steps = r.Steps
		e, err := job.addSession(ctx, l, plan, task, r)
		if err != nil {
			return nil, err
		}
		if scorer, ok := score.For(plan.Suites[task.Suite]); ok && r.Status == statusScored {
			job.Scores = scorer.Score(e.of(r))
		}
	}
	if found := stored.Outcome.GetRetrieval(); found != nil {
		job.Answer, job.Match = found.Paths, new(score.Compare(found.Paths, task.Task.Truth.GetFiles()))
		job.Grade, job.LowSignal, job.Hint = found.Grade, found.LowSignal, found.Hint
	}
	job.addSet(stored.Outcome.GetSet(), task.Task.Truth)
	job.addProposal(task.Task)
	job.Labels, job.Verification = stored.Outcome.GetLabels(), verificationOf(run, plan.Suites[task.Suite], task)
	if err := job.Verification.addTime(ctx, l); err != nil {
		return nil, err
	}
	if err := job.addEdit(ctx, l, task); err != nil {
		return nil, err
	}
	job.FilesLeftOut = omissions(job.Steps[proto.StepEdit].GetEdit().GetLeftOut())
	job.TestsLeftOut = omissions(task.Jobs[0].Outcome.GetVerification().GetLeftOut())
	job.Attempts, err = loadAttempts(ctx, l, cmp.Or(stored.Source, id))
	return job, err
}

// Describe says what a job is and how it stands, without its evidence.
func Describe(run ledger.Run, plan *proto.Plan, task *ledger.Task, stored ledger.Job) *Job {
	standing := standingOf(run, stored)
	if stored.State == ledger.StatusRunning {
		standing = Check{Status: ledger.StatusRunning, Detail: "on worker " + stored.Worker}
	} else if stored.Unserved != "" && run.State == ledger.RunActive {
		standing.Reason, standing.Detail = ledger.ReasonNoWorker, stored.Unserved
	}
	return &Job{
		Job: stored.ID, Run: run.ID, Suite: plan.Suites[task.Suite].Name, Task: task.Task.Id, Repo: task.Task.Repo.GetName(),
		Step: stored.Step, Arm: stored.Arm, Rollout: stored.Rollout, ReusedFrom: stored.Source, Truncated: stored.Outcome.GetTruncated(),
		Status: standing.Status, Reason: standing.Reason, Detail: standing.Detail, Rehearsal: plan.Rehearsal,
		Steps: map[string]*proto.Outcome{stored.Step: stored.Outcome},
	}
}

func loadAttempts(ctx context.Context, l *ledger.Ledger, job int64) ([]Attempt, error) {
	stored, err := l.Attempts(ctx, job)
	if err != nil {
		return nil, err
	}
	attempts := make([]Attempt, len(stored))
	for i, s := range stored {
		outcome, err := proto.Decode[proto.Outcome](s.Outcome)
		if err != nil {
			return nil, err
		}
		attempts[i] = Attempt{s, map[string]string{}, outcome.TranscriptFormat}
		for name, blob := range outcome.Artifacts {
			data, err := l.Artifact(ctx, blob)
			if err != nil {
				return nil, err
			}
			attempts[i].Artifacts[name] = string(data)
		}
	}
	return attempts, nil
}

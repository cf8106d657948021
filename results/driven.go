package results

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/internal/agentcli"
	"assay/internal/ledger"
	"assay/internal/transcript"
	"assay/proto"
	"assay/results/score"
	"assay/results/use"
	"assay/suites"
)

// Driven accounts for an arm that a model drives.
type Driven struct {
	Model string `json:"model"`
	// Spent is what all the arm's jobs cost: the lost, unfinished and reused ones too.
	Spent float64 `json:"spent_usd"`
	// Resumed and Restarted count the scored rollouts that went on from a checkpoint, and that had to start over.
	Resumed   int `json:"resumed"`
	Restarted int `json:"restarted"`
}

// RehearsalNote goes with every output of a rehearsal.
const RehearsalNote = "This is a rehearsal: the model was scripted, and no number is a measurement."

// callsModel reports whether a model drives or judges any of a suite's arms.
func callsModel(s *proto.Suite) bool { return len(s.Agents()) > 0 }

// evidence is what the scores of a model's rollouts need besides their outcomes.
type evidence struct {
	plan  *proto.Plan
	costs map[int64]ledger.Cost
	// activities and uses are by the outcome that has the transcript.
	activities map[*proto.Outcome]*score.Activity
	uses       map[*proto.Outcome]readUse
}

type readUse struct {
	offer  use.Offer
	called *use.Rollout
}

func loadEvidence(ctx context.Context, l *ledger.Ledger, run string, plan *proto.Plan) (evidence, error) {
	costs, err := l.Costs(ctx, run)
	return evidence{plan, costs, map[*proto.Outcome]*score.Activity{}, map[*proto.Outcome]readUse{}}, err
}

// read takes in the transcripts of a task's scored jobs, one at a time, and keeps only what they come to, until the next task.
// The arm's rules are this run's, also for an outcome that it reuses.
func (e evidence) read(ctx context.Context, l *ledger.Ledger, task *ledger.Task) error {
	clear(e.activities)
	clear(e.uses)
	for _, job := range task.Jobs {
		blob := job.Outcome.GetArtifacts()[proto.ArtifactTranscript]
		if blob == "" || job.Outcome.Class != proto.Class_CLASS_SCORED {
			continue
		}
		format, err := agentcli.For(job.Outcome.TranscriptFormat)
		if err != nil {
			return err
		}
		t := transcript.New(format)
		if err := l.CopyBlob(ctx, blob, t); err != nil {
			return fmt.Errorf("read the transcript of job %d: %w", job.ID, err)
		}
		t.Flush()
		e.add(task, job, t)
	}
	return nil
}

func (e evidence) add(task *ledger.Task, job ledger.Job, t *transcript.Transcript) {
	agent := e.agent(task, job.Arm)
	e.activities[job.Outcome] = score.ActivityOfAgent(t, agent)
	if t.Started() {
		offer := use.OfferOf(t, agent)
		e.uses[job.Outcome] = readUse{offer, use.Of(t, agent, offer, slices.Concat(task.Task.Truth.GetFiles(), task.Task.ChangedFiles))}
	}
}

func (e evidence) agent(task *ledger.Task, arm string) *proto.Agent {
	return suites.ArmNamed(e.plan.Suites[task.Suite], arm).GetAgent()
}

// of completes a scored rollout, whose Job is then the one that called the model.
func (e evidence) of(r *Rollout) score.Rollout {
	whole := r.Rollout
	whole.USD, whole.Activity = e.costs[r.Job.ID].Kept, e.activities[r.Driven()]
	return whole
}

// describeDriven adds the accounts of the arms that a model drives.
func (t *table) describeDriven(s *Suite) {
	called := slices.ContainsFunc(s.Arms, func(a Arm) bool { return a.Metrics[proto.CountedChecks].Value > 0 })
	s.Scorer = s.Scorer.ShownFor(t.suite.Arms, called)
	var limits []string
	distinct := map[float64]bool{}
	for i, arm := range t.suite.Arms {
		if arm.Agent == nil {
			continue
		}
		own := t.tallies[i]
		own.Model = cmp.Or(joinKeys(own.models), arm.Agent.Model)
		s.Arms[i].Driven = &own.Driven
		for _, limit := range slices.Sorted(maps.Keys(own.limits)) {
			text := fmt.Sprintf("%s $%g", arm.Name, limit)
			distinct[limit] = true
			if limit == 0 {
				text = arm.Name + " none"
			}
			limits = append(limits, text)
		}
	}
	if len(distinct) > 1 {
		s.notef("The rollouts ran under different dollar limits (%s), so some had less room than others.", strings.Join(limits, ", "))
	}
}

// Session is how the model's part of a rollout went.
type Session struct {
	Model string `json:"model"`
	// Limit is the one that ended it, such as "turns".
	Limit    string  `json:"limit,omitempty"`
	USDLimit float64 `json:"usd_limit,omitempty"`
	Resumes  int     `json:"resumes"`
	Restarts int     `json:"restarts"`
	// Transcript is for reading; the attempt's artifact has it as the CLI printed it.
	Transcript string `json:"transcript"`
}

// addSession adds the cost and the session of the job's rollout, and returns the evidence for its scores.
func (j *Job) addSession(ctx context.Context, l *ledger.Ledger, plan *proto.Plan, task *ledger.Task, r *Rollout) (evidence, error) {
	e, err := loadEvidence(ctx, l, j.Run, plan)
	if err != nil {
		return e, err
	}
	for _, job := range task.Jobs {
		if job.Arm == j.Arm && job.Rollout == j.Rollout {
			j.Spent += e.costs[job.ID].USD
		}
	}
	rollout, blob := r.Driven().GetRollout(), r.Driven().GetArtifacts()[proto.ArtifactTranscript]
	if rollout == nil {
		return e, nil
	}
	j.Session = &Session{
		Model: rollout.Model, Limit: rollout.Limit, USDLimit: rollout.UsdLimit, Resumes: int(rollout.Resumes), Restarts: int(rollout.Restarts),
	}
	if blob == "" {
		return e, nil
	}
	format, err := agentcli.For(r.Driven().TranscriptFormat)
	if err != nil {
		return e, err
	}
	data, err := l.Artifact(ctx, blob)
	j.Session.Transcript = ReadableAs(r.Driven().TranscriptFormat, data)
	e.activities[r.Driven()] = score.ActivityOfAgent(transcript.Parse(format, data), e.agent(task, j.Arm))
	return e, err
}

// Readable is [ReadableAs] for a transcript that names no format.
func Readable(stored []byte) string { return ReadableAs("", stored) }

// ReadableAs returns a stored transcript as turns, calls and shortened results. One of an unknown format is left as it is.
func ReadableAs(format string, stored []byte) string {
	cli, err := agentcli.For(format)
	if err != nil || string(stored) == ledger.RemovedNote {
		return string(stored)
	}
	var text strings.Builder
	transcript.Print(cli, &text, stored)
	return text.String()
}

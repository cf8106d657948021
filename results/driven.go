package results

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/internal/ledger"
	"assay/internal/transcript"
	"assay/proto"
	"assay/results/score"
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

// driven reports whether a model drives or judges any of the suite's arms.
func (t *table) driven() bool { return len(t.suite.Agents()) > 0 }

// evidence is what the scores of a model's rollouts need besides their outcomes.
type evidence struct {
	costs map[int64]ledger.Cost
	// activities are by the transcript's blob.
	activities map[string]*score.Activity
}

func loadEvidence(ctx context.Context, l *ledger.Ledger, run string) (evidence, error) {
	costs, err := l.Costs(ctx, run)
	return evidence{costs, map[string]*score.Activity{}}, err
}

// read takes in the transcripts of scored jobs, one at a time, and keeps only what they come to.
func (e evidence) read(ctx context.Context, l *ledger.Ledger, jobs []ledger.Job) error {
	for _, job := range jobs {
		blob := job.Outcome.GetArtifacts()[proto.ArtifactTranscript]
		if blob == "" || job.Outcome.Class != proto.Class_CLASS_SCORED {
			continue
		}
		var t transcript.Transcript
		if err := l.CopyBlob(ctx, blob, &t); err != nil {
			return fmt.Errorf("read the transcript of job %d: %w", job.ID, err)
		}
		t.Flush()
		e.activities[blob] = score.ActivityOf(&t)
	}
	return nil
}

// of completes a scored rollout, whose Job is then the one that called the model.
func (e evidence) of(r *Rollout) score.Rollout {
	whole := r.Rollout
	whole.USD, whole.Activity = e.costs[r.Job.ID].Kept, e.activities[r.Driven().GetArtifacts()[proto.ArtifactTranscript]]
	return whole
}

// tally is what is counted of an arm's jobs for its [Driven] and its [Authors].
type tally struct {
	Driven
	authors Authors
	origins origins
	models  map[string]bool
	// limits are the dollar limits that its scored rollouts ran under.
	limits map[float64]bool
}

func (t *tally) add(rollout *proto.Rollout) {
	if rollout == nil {
		return
	}
	t.models[rollout.Model], t.limits[rollout.UsdLimit] = true, true
	t.Resumed += min(int(rollout.Resumes), 1)
	t.Restarted += min(int(rollout.Restarts), 1)
}

// describeDriven adds the accounts of the arms that a model drives.
func (t *table) describeDriven(s *Suite) {
	var limits []string
	distinct := map[float64]bool{}
	for i, arm := range t.suite.Arms {
		if arm.Agent == nil {
			continue
		}
		own := t.tallies[i]
		if own.Model = joinKeys(own.models); own.Model == "" {
			own.Model = arm.Agent.Model
		}
		s.Arms[i].Driven = &own.Driven
		for _, limit := range slices.Sorted(maps.Keys(own.limits)) {
			text := fmt.Sprintf("%s $%g", arm.Name, limit)
			if distinct[limit] = true; limit == 0 {
				text = arm.Name + " none"
			}
			limits = append(limits, text)
		}
	}
	if len(distinct) > 1 {
		s.Notes = append(s.Notes, "The rollouts ran under different dollar limits ("+strings.Join(limits, ", ")+"), so some had less room than others.")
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
func (j *Job) addSession(ctx context.Context, l *ledger.Ledger, task *ledger.Task, r *Rollout) (evidence, error) {
	e, err := loadEvidence(ctx, l, j.Run)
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
	j.Session = &Session{Model: rollout.Model, Limit: rollout.Limit, USDLimit: rollout.UsdLimit, Resumes: int(rollout.Resumes), Restarts: int(rollout.Restarts)}
	if blob == "" {
		return e, nil
	}
	data, err := l.Artifact(ctx, blob)
	j.Session.Transcript, e.activities[blob] = Readable(data), score.ActivityOf(transcript.Parse(data))
	return e, err
}

// Readable returns a stored transcript as turns, calls and shortened results.
func Readable(stored []byte) string {
	if string(stored) == ledger.RemovedNote {
		return ledger.RemovedNote
	}
	var text bytes.Buffer
	transcript.Print(&text, stored)
	return text.String()
}

package api

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/proto"
	"assay/results"
	"assay/results/report"
)

// JobRequest names a job.
type JobRequest struct {
	Job int64 `path:"job" json:"-"`
	// Full leaves nothing out of the text.
	Full bool `json:"full"`
}

// Shown is a job, and the same as text.
type Shown struct {
	Job  *results.Job `json:"job"`
	Text string       `json:"text"`
}

// Show reads a job.
var Show = define("GET /jobs/{job}", "Read a job's answer, scores, attempts and logs", func(
	ctx context.Context, s *Service, in JobRequest,
) (Shown, error) {
	job, err := results.LoadJob(ctx, s.Ledger, in.Job)
	if err != nil {
		return Shown{}, err
	}
	var text strings.Builder
	report.Job(&text, job, in.Full)
	return Shown{job, text.String()}, nil
})

// TranscriptRequest names a rollout's job.
type TranscriptRequest struct {
	Job int64 `path:"job" json:"-"`
	// Seen is the address of a transcript that need not be sent again.
	Seen string `json:"seen"`
}

// Told is a rollout's transcript, with how the job and its run stand.
type Told struct {
	Run ledger.Run `json:"run"`
	// Status is "pending", "running" or a class.
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Blob is the address of the transcript. It and Transcript are empty if there is none, or it was seen.
	Blob       string `json:"blob,omitempty"`
	Transcript []byte `json:"transcript,omitempty"`
	// Format is the kind of agent that printed it; empty for Claude Code.
	Format string `json:"format,omitempty"`
}

// Transcript reads the transcript of a job's outcome, or else of its latest checkpoint.
var Transcript = define("GET /jobs/{job}/transcript", "Read a rollout's transcript, as far as it has come", func(
	ctx context.Context, s *Service, in TranscriptRequest,
) (t Told, err error) {
	task, err := s.Ledger.TaskOfJob(ctx, in.Job)
	if err != nil {
		return t, err
	}
	job := task.Jobs[slices.IndexFunc(task.Jobs, func(j ledger.Job) bool { return j.ID == in.Job })]
	toolsets, err := s.Ledger.Toolsets(ctx, job.Run)
	if err != nil {
		return t, err
	} else if !slices.ContainsFunc(toolsets, func(t ledger.Toolset) bool { return t.Digest == job.Toolset && t.Spec.Arm.Agent != nil }) {
		return t, fault.Inputf("no model drives %s job %d, so it has no transcript; `assay show %[2]d` prints its output and log",
			job.Step, job.ID)
	}
	t.Run, err = s.Ledger.FindRun(ctx, job.Run)
	if err != nil {
		return t, err
	}
	switch o := job.Outcome; {
	case o != nil:
		t.Status, t.Reason, t.Detail = o.Class.Word(), o.Reason, o.Detail
	case job.State == ledger.StatusRunning:
		t.Status = ledger.StatusRunning
	default:
		t.Status = ledger.StatusPending
	}
	checkpoint, err := s.Ledger.LatestCheckpoint(ctx, job.ID)
	blob := cmp.Or(job.Outcome.GetArtifacts()[proto.ArtifactTranscript], checkpoint.GetArtifacts()[proto.ArtifactTranscript])
	if err == nil && blob != "" && blob != in.Seen {
		t.Blob, t.Format = blob, cmp.Or(job.Outcome.GetTranscriptFormat(), checkpoint.GetTranscriptFormat())
		t.Transcript, err = s.Ledger.ArtifactOf(ctx, checkpoint, blob)
	}
	return t, err
})

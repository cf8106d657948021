package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"assay/proto"
)

// Claim starts an attempt at each of the jobs that is queued for the worker, and raises its fence.
// The rest were redelivered, taken back or finished, and are left out. A job that the worker has
// claimed already comes back with the same fence, so a claim whose answer was lost can be repeated.
// A job that cannot be read loses its attempt, and is left out too.
func (l *Ledger) Claim(ctx context.Context, worker string, ids []int64) ([]*proto.Job, error) {
	rows, err := list[struct {
		ID                             int64
		Run, Step, Arm                 string
		Fence, Rollout                 int32
		Task, Settings, Toolset, Probe []byte
		Budget                         []byte
		NeedSteps                      []string
		Needs                          [][]byte
		ReadsNeeds                     bool
		StepVersion                    int32
		ResumedAt                      time.Time
	}](ctx, l.pool, `
		WITH claimed AS (
			UPDATE jobs j SET state = 'running', fence = fence + (state = 'queued')::integer, at = now()
			WHERE id = ANY ($2) AND worker || '' = $1 AND state || '' IN ('queued', 'running')
			  AND EXISTS (SELECT FROM workers WHERE id = $1)
			  AND (state = 'running' OR (SELECT r.state FROM runs r WHERE r.id = j.run) = 'active')
			RETURNING *)
		SELECT j.id, j.run, j.step, j.arm, j.fence, j.rollout,
		       (SELECT data FROM tasks WHERE run = j.run AND n = j.task),
		       (SELECT settings FROM suites WHERE run = j.run AND n = j.suite),
		       t.spec, t.probe, (SELECT budget FROM runs WHERE id = j.run), need.steps, need.outcomes, j.reads_needs,
		       (SELECT coalesce(max(version), 0) FROM steps WHERE run = j.run AND toolset = j.toolset AND step = j.step),
		       (SELECT resumed_at FROM runs WHERE id = j.run)
		FROM claimed j
		JOIN toolsets t ON t.run = j.run AND t.digest = j.toolset,
		LATERAL (
			SELECT array_agg(d.step) AS steps, array_agg(o.data) AS outcomes FROM jobs d JOIN outcomes o ON o.job = d.id
			WHERE j.needs <> '{}' AND d.run = j.run AND d.task = j.task AND d.n = ANY (j.needs)
			  AND (j.reads_needs OR d.step = '`+proto.StepVerify+`')) need
		ORDER BY j.id`, worker, ids)
	if err != nil {
		return nil, fmt.Errorf("claim jobs: %w", err)
	}
	var jobs []*proto.Job
	for _, r := range rows {
		job := &proto.Job{Id: r.ID, Run: r.Run, Fence: r.Fence, Step: r.Step, Arm: r.Arm, Rollout: r.Rollout, Needs: map[string]*proto.Outcome{}}
		job.StepVersion, job.ResumedAt = r.StepVersion, r.ResumedAt.UnixMicro()
		errs := make([]error, 5+len(r.Needs))
		job.Task, errs[0] = proto.Decode[proto.Task](r.Task)
		job.Settings, errs[1] = proto.Decode[proto.Settings](r.Settings)
		job.Toolset, errs[2] = proto.Decode[proto.Toolset](r.Toolset)
		job.Probe, errs[3] = proto.Decode[proto.Probe](r.Probe)
		job.Budget, errs[4] = proto.Decode[proto.Budget](r.Budget)
		for n, step := range r.NeedSteps {
			job.Needs[step], errs[5+n] = proto.Decode[proto.Outcome](r.Needs[n])
		}
		if err := errors.Join(errs...); err != nil {
			lost := &proto.Completion{Run: r.Run, Job: r.ID, Fence: r.Fence, Worker: worker, Outcome: &proto.Outcome{
				Class: proto.Class_CLASS_LOST, Reason: "error", Detail: proto.Text("the stored job is damaged: " + err.Error()),
			}}
			if err := l.Complete(ctx, []*proto.Completion{lost}); err != nil {
				return nil, err
			}
			continue
		}
		job.Task.Truth = nil
		if verified := job.Needs[proto.StepVerify]; verified != nil && !r.ReadsNeeds {
			job.Needs[proto.StepVerify] = &proto.Outcome{Verification: verified.Verification.BuildOnly()}
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

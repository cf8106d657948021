package ledger

import (
	"context"
	"errors"
	"fmt"

	"assay/internal/ledger/jobsql"
	"assay/proto"
)

// Claim starts an attempt at each of the jobs for which the worker has a ticket, and raises its fence.
// The rest were redelivered, taken back or finished, and are left out. A job that the worker has
// claimed already comes back with the same fence, so a claim whose answer was lost can be repeated.
// A job that cannot be read loses its attempt, and is left out too.
func (s JobStore) Claim(ctx context.Context, worker string, ids []int64) ([]*proto.Job, error) {
	rows, err := transitions.ClaimJobs(ctx, s.pool, jobsql.ClaimJobsParams{IDs: ids, Worker: worker, VerifyStep: proto.StepVerify})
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
			if err := s.Complete(ctx, []*proto.Completion{lost}); err != nil {
				return nil, err
			}
			continue
		}
		job.Task.Truth, job.Task.ChangedFiles = nil, nil
		if verified := job.Needs[proto.StepVerify]; verified != nil && !r.ReadsNeeds {
			job.Needs[proto.StepVerify] = &proto.Outcome{Verification: verified.Verification.BuildOnly()}
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

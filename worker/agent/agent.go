// Package agent drives an agent's CLI through one rollout: it starts that in an arm's box, lets it
// reach the model through the gateway, watches it, and checkpoints it between turns.
package agent

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"assay/internal/agentcli"
	"assay/internal/agentcli/cli"
	"assay/internal/placeholder"
	"assay/internal/transcript"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/gateway"
	"assay/worker/sandbox"
	"assay/worker/workspace"
)

// Store is the part of the ledger that keeps checkpoints.
type Store interface {
	PutBlob(context.Context, io.ReadSeeker) (string, error)
	Blob(ctx context.Context, id string) ([]byte, error)
	PutCheckpoint(context.Context, *proto.Job, *proto.Checkpoint) error
	Checkpoint(context.Context, *proto.Job) (*proto.Checkpoint, error)
}

// Driver runs a worker's rollouts.
type Driver struct {
	Gateway *gateway.Gateway
	Store   Store
	// StallShare is the share of a rehearsal's first attempts whose model falls silent in the middle of an answer.
	StallShare float64
}

// Problem says why this worker cannot take a toolset's jobs, or is empty.
func (d *Driver) Problem(t *proto.Toolset) string {
	switch {
	case d == nil && t.Arm.GetAgent() != nil:
		return "this worker runs no agents"
	case t.Paid() && d.Gateway.UpstreamFor(t.Arm.Agent) == nil:
		return t.Arm.Name + " calls the model, and this worker has " + gateway.ProviderOf(t.Arm.Agent).Missing()
	}
	return ""
}

// Task is what one attempt is asked.
type Task struct {
	Attempt    *attempt.Attempt
	Workspaces *workspace.Manager
	// Edits says that the answer is a patch. Otherwise the workspace is not looked at.
	Edits bool
	// Projects are what a rehearsal builds.
	Projects []string
}

// Shell is the arm's box, with what its settings make of the job.
type Shell struct {
	Box sandbox.Box
	// Deprecated: Isolated is not read. Every box is reached through [sandbox.Listen].
	Isolated bool
	Env      map[string]string
	Values   placeholder.Values
	Timeout  time.Duration
	// Committed, if set, reports whether the task's commit has a file.
	Committed func(path string) bool
	// ListTools, if set, starts a server and returns the names of its tools.
	ListTools func(context.Context, *proto.Server) []string
}

// Rollout is one attempt at a rollout. Call Ready, then Run, and in any case Close.
type Rollout struct {
	Task
	driver *Driver
	agent  *proto.Agent
	cli    cli.CLI
	// shared is the folder in which the box finds the CLI's settings and a rehearsal's patch.
	shared   *workspace.Scratch
	dir      sandbox.Dir
	baseline *workspace.Baseline
	// repo is the workspace's own setup, and installed that in HOME, before the CLI starts.
	repo, installed cli.Repo

	// from is the checkpoint that this attempt began with, and earlier its transcript.
	from    *proto.Checkpoint
	earlier []byte
	// patch is the edit as the latest checkpoint has it.
	patch *workspace.Patch

	// mu is held while a checkpoint is made.
	mu sync.Mutex
	// saved is the latest checkpoint, printed is its transcript and session the contents of its session files.
	saved   *proto.Checkpoint
	printed []byte
	session map[string][]byte
}

// Result is a rollout that has ended.
type Result struct {
	Rollout    *proto.Rollout
	Transcript *transcript.Transcript
	Patch      *workspace.Patch
	// BadEdit is a [workspace.EditError] if the edit could not be kept.
	BadEdit error
}

// Begin finds where the attempt's rollout stands.
func (d *Driver) Begin(ctx context.Context, task Task) (*Rollout, error) {
	job := task.Attempt.Job
	from, err := d.Store.Checkpoint(ctx, job)
	if err != nil {
		return nil, err
	}
	if from == nil {
		from = &proto.Checkpoint{Rollout: new(proto.Rollout)}
	}
	r := &Rollout{Task: task, driver: d, agent: job.Toolset.Arm.Agent, from: from, saved: from, patch: new(workspace.Patch)}
	if r.cli, err = agentcli.For(job.Toolset.Arm.Kind); err != nil {
		return nil, err
	}
	if r.shared, err = task.Workspaces.Scratch(ctx); err != nil {
		return nil, err
	}
	return r, nil
}

// Mounts are what the box must be given.
func (r *Rollout) Mounts() []sandbox.Mount {
	return []sandbox.Mount{{Host: r.shared.Work(), Name: "model"}}
}

// Close removes what the rollout kept on disk.
func (r *Rollout) Close() { r.shared.Close() }

func (r *Rollout) resumed() bool { return len(r.from.Artifacts) > 0 }

// Ready notes the prepared workspace, and then brings it and the CLI's HOME to the checkpoint.
func (r *Rollout) Ready(ctx context.Context, dir sandbox.Dir) (err error) {
	r.dir = dir
	if task := r.Attempt.Job.Task; r.Edits {
		if r.baseline, err = r.Workspaces.Baseline(ctx, task.Repo, task.Commit, dir.Work()); err != nil {
			return err
		}
	}
	defer func() { r.repo, r.installed = setupIn(dir.Work(), r.cli.Traits()), setupIn(dir.Home(), r.cli.Traits()) }()
	if !r.resumed() {
		return nil
	}
	err = r.restore(ctx)
	if errors.As(err, new(*workspace.EditError)) {
		return r.startOver(ctx, transcript.ReasonNoSession, "the checkpoint cannot be restored: "+err.Error())
	}
	return err
}

// Run lets the agent work until it ends or meets a limit, and closes the box. An error says what
// becomes of the job: it is continued from its checkpoint, started over or paused.
func (r *Rollout) Run(ctx context.Context, shell Shell) (*Result, error) {
	r.Attempt.Keep(proto.ArtifactPrompt, []byte(r.firstPrompt(shell.Values)))
	if r.from.Finished {
		r.Attempt.Logf("the rollout had ended in an earlier attempt; the model is not asked again")
		r.Attempt.Keep(proto.ArtifactTranscript, r.earlier)
		return r.result(r.earlier), nil
	}
	s, err := r.newSegment(ctx, shell)
	if err != nil {
		return nil, err
	}
	defer s.close()
	end := s.run(ctx)
	printed := s.output.all(r.earlier)
	r.Attempt.Keep(proto.ArtifactTranscript, printed)
	limit, err := s.decide(ctx, end)
	if err != nil {
		return nil, err
	}
	at := s.progress(limit)
	if r.Attempt.Job.Toolset.Rehearsal {
		if broken := r.rehearsed(transcript.Parse(r.cli, printed), at); broken != nil {
			// Once that is fixed, it must be rehearsed from its start.
			return nil, cmp.Or(r.dropCheckpoint(ctx), broken)
		}
	}
	if err := r.finish(ctx, at, printed); err != nil {
		return nil, err
	}
	return r.result(printed), nil
}

func (r *Rollout) result(printed []byte) *Result {
	result := &Result{Rollout: r.saved.Rollout, Transcript: transcript.Parse(r.cli, printed), Patch: r.patch}
	if r.saved.BadEdit != "" {
		result.BadEdit = &workspace.EditError{Reason: r.saved.BadEdit}
	}
	return result
}

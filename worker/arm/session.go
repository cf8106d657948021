package arm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"assay/internal/agentcli"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/sandbox"
	"assay/worker/soundness"
	"assay/worker/workspace"
)

// Session is an arm made ready on one tree: set up, checked out and indexed, in a box.
// One job uses it at a time.
type Session struct {
	// Index is what building the tree's index showed; nil for an arm without one.
	Index *Index

	tools *Tools
	arm   *proto.Arm
	// key is equal for sessions that can stand in for each other; folder names a fixed scratch folder.
	key, folder string
	tree        *tree
	shell       *shell
	scratch     *workspace.Scratch
	server      *server
	ranker      ranker

	// spoiled says that the box is closed or in an unknown state, and must serve no other job.
	spoiled bool
	// patient says that it is costly to start, and so is kept for longer.
	patient bool
	cleanup []func()
	endTurn func()
	expiry  *time.Timer
	// folders are those that it relies on, and sound says whether the attempt that has it has been undisturbed.
	folders []string
	sound   func() bool
	// unneeded is set while an attempt has it that did not start it.
	unneeded func()
}

// Environment is what a suite provides for an arm, such as restored packages. The zero value is a plain checkout.
type Environment struct {
	// Key identifies it in the key of the index. A session on an environment with a key serves one job only,
	// unless it is Shared: then it waits for the next for as long as another arm's build may take.
	Key    string
	Shared bool
	Mounts []sandbox.Mount
	// Env returns variables for all the arm's commands. The arm's own take precedence.
	Env func(sandbox.Box, sandbox.Dir) map[string]string
	// Surround may write beside the workspace, where an index keeps nothing, before anything else is there.
	// What it returns is called once the session's boxes are closed.
	Surround func(sandbox.Dir) (undo func(), err error)
	// Prepare may change the fresh checkout, before any subject has touched it.
	Prepare func(context.Context, sandbox.Dir) error
	// Ready is called once the tree is indexed, before its box opens. The arm's index commands may have
	// written there: run nothing in it and follow no link. The session then serves one job only.
	Ready func(context.Context, sandbox.Dir) error
	// Private are mounts that the box which builds the index does not get.
	Private []sandbox.Mount
	// Unindexed leaves the index to the caller, and so takes none from the cache. The session then serves one job only.
	Unindexed bool
}

// Open returns a session for the attempt's arm on its task's tree. Release it when the job is done.
func (t *Tools) Open(ctx context.Context, a *attempt.Attempt, environment Environment) (*Session, error) {
	job, arm := a.Job, a.Job.Toolset.Arm
	fresh := &Session{tools: t, arm: arm, patient: environment.Shared, endTurn: func() {}, unneeded: func() {}}
	fresh.sound = func() bool { return soundness.Check(ctx) == nil }
	fresh.spoiled = !arm.Session || (environment.Key != "" && !environment.Shared) || environment.Ready != nil || environment.Unindexed
	fresh.key = proto.Hash(append([]string{job.Toolset.Digest(), versionOf(job), job.Task.Repo.Id, job.Task.Commit, environment.Key},
		job.Task.Repo.Extensions...)...)
	if len(arm.Index) > 0 {
		sb, err := t.Sandbox(job.Probe.Sandbox)
		if err != nil {
			return nil, err
		}
		if !sb.FixedPaths() {
			fresh.folder = indexKey(job, environment)
			fresh.endTurn, err = t.sessions.turns.take(ctx, fresh.folder)
			if err != nil {
				return nil, err
			}
		}
	}
	if fresh.spoiled {
		fresh.key = ""
	}
	if idle := t.sessions.take(fresh.key, fresh.folder); idle != nil {
		a.Logf("continuing the session of an earlier job on this tree")
		idle.endTurn, idle.sound, idle.unneeded = fresh.endTurn, fresh.sound, soundness.Needs(ctx, idle.folders...)
		return idle, nil
	}
	if err := fresh.start(ctx, a, environment); err != nil {
		fresh.spoiled = true
		fresh.Release()
		return nil, err
	}
	return fresh, nil
}

// versionOf tells one build of a tool from another. A tool without a version may change between runs.
func versionOf(job *proto.Job) string {
	if job.Toolset.Arm.Versioned() {
		return job.Probe.Pin()
	}
	return job.Probe.Pin() + job.Run
}

func (s *Session) start(ctx context.Context, a *attempt.Attempt, environment Environment) error {
	job, workspaces := a.Job, s.tools.Workspaces
	mirror, err := workspaces.Mirror(ctx, job.Task.Repo, job.Task.Commit)
	if err == nil {
		s.tree, err = readTree(ctx, mirror, job.Task)
	}
	if err != nil {
		return attempt.Classify(err, reasonCheckout)
	}
	if isBuiltin(s.arm) {
		return s.startBuiltin(ctx)
	}
	armDir, err := s.tools.install(ctx, s.arm, job.Probe)
	if err != nil {
		return attempt.Classify(err, "setup-failed")
	}
	s.cleanup = append(s.cleanup, armDir.Release)
	if s.folder != "" {
		s.scratch, err = workspaces.ScratchAt(ctx, s.folder)
	} else {
		s.scratch, err = workspaces.Scratch(ctx)
	}
	if err != nil {
		return err
	}
	s.cleanup, s.folders = append(s.cleanup, s.scratch.Close), []string{armDir.Dir, s.scratch.Work()}
	for _, mount := range environment.Mounts {
		s.folders = append(s.folders, mount.Host)
	}
	if environment.Surround != nil {
		undo, err := environment.Surround(s.scratch.Dir)
		s.cleanup = append(s.cleanup, undo)
		if err != nil {
			return err
		}
	}
	open := func() (*shell, error) { return s.openOn(ctx, job, environment, armDir.Dir, nil) }
	if len(s.arm.Index) > 0 && !environment.Unindexed {
		err = s.restoreOrBuildIndex(ctx, a, environment, open)
	} else {
		err = s.checkout(ctx, job, environment)
	}
	if err == nil && environment.Ready != nil {
		err = environment.Ready(ctx, s.scratch.Dir)
	}
	if err == nil {
		environment.Mounts = slices.Concat(environment.Mounts, environment.Private)
		s.shell, err = s.openOn(ctx, job, environment, armDir.Dir, agentcli.Undeclared(s.arm))
	}
	return err
}

const reasonCheckout = "checkout-failed"

func (s *Session) checkout(ctx context.Context, job *proto.Job, environment Environment) error {
	err := s.tools.Workspaces.Checkout(ctx, job.Task.Repo, job.Task.Commit, s.scratch.Work())
	if err == nil && environment.Prepare != nil {
		err = environment.Prepare(ctx, s.scratch.Dir)
	}
	if err != nil {
		return attempt.Classify(err, reasonCheckout)
	}
	return nil
}

func (s *Session) openOn(
	ctx context.Context, job *proto.Job, environment Environment, armDir string, hides func(tool string) bool,
) (*shell, error) {
	sh, err := s.tools.openShell(ctx, s.arm, job.Probe, sandbox.Spec{Dir: s.scratch.Dir, Mounts: environment.Mounts, Hides: hides},
		sandbox.Mount{Host: armDir})
	if err == nil && environment.Env != nil {
		env := environment.Env(sh.box, s.scratch.Dir)
		maps.Copy(env, sh.env)
		sh.env = env
	}
	return sh, err
}

// Release ends the job's use of the session, which is kept for a moment if the arm allows it.
func (s *Session) Release() {
	endTurn := s.endTurn
	s.unneeded()
	if s.spoiled || !s.sound() {
		s.close()
	} else {
		s.tools.sessions.put(s)
	}
	endTurn()
}

// Stop kills all that the arm has running. The workspace stays until the session is released.
func (s *Session) Stop() error {
	s.spoiled = true
	if s.shell == nil {
		return nil
	}
	err := s.shell.box.Close()
	if s.server != nil {
		s.server.close()
		s.server = nil
	}
	return err
}

// Dir is the session's folder on the host. The subject can write there: run nothing in it and follow no link.
func (s *Session) Dir() sandbox.Dir { return s.scratch.Dir }

func (s *Session) close() {
	_ = s.Stop()
	for _, fn := range slices.Backward(s.cleanup) {
		fn()
	}
}

func limit(ms int64, otherwise time.Duration) time.Duration {
	return cmp.Or(time.Duration(ms)*time.Millisecond, otherwise)
}

// Milliseconds returns a duration as outcomes record it.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

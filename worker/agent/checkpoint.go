package agent

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"assay/internal/ledger"
	"assay/internal/retry"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/soundness"
	"assay/worker/workspace"
)

// errNotNow is wrapped by the error of a checkpoint that cannot be made at this turn. The one before it stands.
var errNotNow = errors.New("the one before stands")

const (
	storeTimeout = time.Minute
	// shutdownGrace is how long a stopping worker goes on to save a checkpoint.
	shutdownGrace = 10 * time.Second
)

// checkpoint saves the workspace, the session and the transcript as they are between two turns.
func (s *segment) checkpoint(ctx context.Context, at *proto.Rollout, answered []string) (err error) {
	var session map[string][]byte
	// The CLI writes its session some time after it has sent the request.
	saved := s.output.hasAnswers(answered) && await(ctx, func() bool {
		var files map[string][]byte
		files, err = readFolder(s.dir.Home(), s.cli.Traits().SessionDir)
		read, whole := s.cli.Session(files, at.Session, answered)
		// Files that are the same twice were not read in the middle of a write.
		whole, session = whole && maps.EqualFunc(read, session, bytes.Equal), read
		return whole || errors.Is(err, errSessionSize)
	})
	if !saved || err != nil {
		return fmt.Errorf("%w, so %w", cmp.Or(err, errors.New("the session lacks the last tool results")), errNotNow)
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()
	patch, err := s.capture(ctx)
	if err != nil { // a process in the background may be writing
		return fmt.Errorf("%w, so %w", err, errNotNow)
	}
	printed := s.output.all(s.earlier)
	c := s.newCheckpoint(at, printed, patch)
	diff, blobs := cut(patch.Diff, s.saved.Pieces[proto.ArtifactPatch])
	var added additions
	c.Session, c.Pieces = map[string]*proto.Pieces{}, map[string]*proto.Pieces{
		proto.ArtifactTranscript: added.grow(printed, s.printed, s.saved.Pieces[proto.ArtifactTranscript]),
		proto.ArtifactPatch:      diff,
	}
	for name, data := range session {
		c.Session[name] = added.grow(data, s.session[name], s.saved.Session[name])
	}
	blobs = append(blobs, added.seal())
	if err := s.save(ctx, c, blobs, s.warnOfWait); err != nil {
		return err
	}
	s.session, s.printed, s.patch = session, printed, patch
	return nil
}

func (s *segment) warnOfWait(text string) {
	s.proxy.Warn(text)
	s.proxy.Waiting(text)
}

func (r *Rollout) newCheckpoint(at *proto.Rollout, printed []byte, patch *workspace.Patch) *proto.Checkpoint {
	artifacts := map[string]string{proto.ArtifactTranscript: proto.BlobID(printed), proto.ArtifactPatch: proto.BlobID(patch.Diff)}
	return &proto.Checkpoint{
		Rollout: at, Artifacts: artifacts, Files: patch.Files, LeftOut: patch.LeftOut, TranscriptFormat: r.Attempt.Job.Toolset.Arm.Kind,
	}
}

func (r *Rollout) capture(ctx context.Context) (*workspace.Patch, error) {
	if !r.Edits {
		return new(workspace.Patch), nil
	}
	return r.baseline.Capture(ctx)
}

// withGrace returns a context that outlives ctx by a moment.
func withGrace(ctx context.Context) (context.Context, func()) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, cancel) })
	return longer, func() { stop(); cancel() }
}

// finish captures the edit of a rollout that has ended, and saves it, so that no later failure pays for it again.
func (r *Rollout) finish(ctx context.Context, at *proto.Rollout, printed []byte) error {
	ctx, cancel := withGrace(ctx)
	defer cancel()
	patch, err := r.capture(ctx)
	bad := new(workspace.EditError)
	if errors.As(err, &bad) {
		patch = new(workspace.Patch)
	} else if err != nil {
		return err
	}
	// Its artifacts are stored whole, since the outcome will have the same blobs.
	c, blobs := r.newCheckpoint(at, printed, patch), [][]byte{printed, patch.Diff}
	c.Finished, c.BadEdit = true, proto.Text(bad.Reason)
	// Once only: without the ledger, the worker keeps the outcome itself on disk.
	if err := r.put(ctx, c, blobs); err != nil {
		r.Attempt.Logf("the rollout's end could not be checkpointed: %v", err)
	}
	r.saved, r.patch = c, patch
	return nil
}

// save writes a checkpoint, and waits for the ledger if that is out of reach.
func (r *Rollout) save(ctx context.Context, c *proto.Checkpoint, blobs [][]byte, warn func(string)) error {
	policy := retry.Policy{What: "saving a checkpoint", Say: warn, First: 250 * time.Millisecond, Longest: 2 * time.Second}
	err := policy.Do(ctx, func() error {
		err := r.put(ctx, c, blobs)
		if errors.Is(err, ledger.ErrFenced) {
			return retry.Permanent(&attempt.Failure{Class: proto.Class_CLASS_SKIPPED, Reason: "fenced", Err: err, HandBack: true})
		} else if errors.As(err, new(*soundness.Fault)) {
			return retry.Permanent(err)
		}
		return err
	})
	if err == nil {
		r.saved = c
	}
	return err
}

// put refuses once the attempt is unsound, so that the next one continues from before the fault.
func (r *Rollout) put(ctx context.Context, c *proto.Checkpoint, blobs [][]byte) error {
	if err := soundness.Check(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	for _, blob := range blobs {
		if _, err := r.driver.Store.PutBlob(ctx, bytes.NewReader(blob)); err != nil {
			return err
		}
	}
	return r.driver.Store.PutCheckpoint(ctx, r.Attempt.Job, c)
}

// restore brings back what the checkpoint contains. A [workspace.EditError] says that it never will come back.
func (r *Rollout) restore(ctx context.Context) (err error) {
	store := r.driver.Store
	if r.earlier, err = ledger.Joined(ctx, store, r.from.PiecesOf(proto.ArtifactTranscript)); err != nil {
		return err
	}
	r.printed, r.patch.Files, r.patch.LeftOut = r.earlier, r.from.Files, r.from.LeftOut
	if r.patch.Diff, err = ledger.Joined(ctx, store, r.from.PiecesOf(proto.ArtifactPatch)); err != nil || r.from.Finished {
		return err
	}
	r.session = map[string][]byte{}
	for name, pieces := range r.from.Session {
		if r.session[name], err = ledger.Joined(ctx, store, pieces); err != nil {
			return err
		}
	}
	if err := writeSession(r.dir.Home(), r.session); err != nil || !r.Edits {
		return err
	}
	return r.baseline.Redo(ctx, r.Attempt.Job.Task, r.patch)
}

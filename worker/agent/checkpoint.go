package agent

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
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
	// lastWords is how long a stopping worker goes on to save a checkpoint.
	lastWords = 10 * time.Second
)

// holdsResults reports whether whole lines of JSON hold the results of all the calls.
func holdsResults(lines []byte, calls []string) bool {
	return !slices.ContainsFunc(calls, func(id string) bool { return !bytes.Contains(lines, []byte(`"tool_use_id":"`+id+`"`)) })
}

// checkpoint saves the workspace, the session and the transcript as they are between two turns.
func (s *segment) checkpoint(ctx context.Context, at *proto.Rollout, answered []string) (err error) {
	var session map[string][]byte
	// The CLI writes its session some time after it has sent the request.
	if !holdsResults(s.output.lines(), answered) || !await(ctx, func() bool {
		session, err = readSession(s.dir.Home(), s.id)
		return errors.Is(err, errSessionSize) || sessionHolds(session, answered)
	}) || err != nil {
		return fmt.Errorf("%w, so %w", cmp.Or(err, errors.New("the session lacks the last tool results")), errNotNow)
	}
	ctx, cancel := lasting(ctx)
	defer cancel()
	patch, err := s.capture(ctx)
	if err != nil { // a process in the background may be writing
		return fmt.Errorf("%w, so %w", err, errNotNow)
	}
	said := s.output.all(s.earlier)
	c := newCheckpoint(at, said, patch)
	diff, blobs := cut(patch.Diff, s.saved.Pieces[proto.ArtifactPatch])
	var added additions
	c.Session, c.Pieces = map[string]*proto.Pieces{}, map[string]*proto.Pieces{
		proto.ArtifactTranscript: added.grow(said, s.said, s.saved.Pieces[proto.ArtifactTranscript]),
		proto.ArtifactPatch:      diff,
	}
	for name, data := range session {
		c.Session[name] = added.grow(data, s.session[name], s.saved.Session[name])
	}
	blobs = append(blobs, added.seal())
	if err := s.save(ctx, c, blobs, s.warnOfWait); err != nil {
		return err
	}
	s.session, s.said, s.patch = session, said, patch
	return nil
}

func (s *segment) warnOfWait(text string) {
	s.proxy.Warn(text)
	s.proxy.Waiting(text)
}

func newCheckpoint(at *proto.Rollout, said []byte, patch *workspace.Patch) *proto.Checkpoint {
	artifacts := map[string]string{proto.ArtifactTranscript: proto.BlobID(said), proto.ArtifactPatch: proto.BlobID(patch.Diff)}
	return &proto.Checkpoint{Rollout: at, Artifacts: artifacts, Files: patch.Files, LeftOut: patch.LeftOut}
}

func (r *Rollout) capture(ctx context.Context) (*workspace.Patch, error) {
	if !r.Edits {
		return new(workspace.Patch), nil
	}
	return r.baseline.Capture(ctx)
}

// lasting returns a context that outlives ctx by a moment.
func lasting(ctx context.Context) (context.Context, func()) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(lastWords, cancel) })
	return longer, func() { stop(); cancel() }
}

// finish captures the edit of a rollout that has ended, and saves it, so that no later failure pays for it again.
func (r *Rollout) finish(ctx context.Context, at *proto.Rollout, said []byte) error {
	ctx, cancel := lasting(ctx)
	defer cancel()
	patch, err := r.capture(ctx)
	bad := new(workspace.EditError)
	if errors.As(err, &bad) {
		patch = new(workspace.Patch)
	} else if err != nil {
		return err
	}
	// Its artifacts are stored whole, since the outcome will have the same blobs.
	c, blobs := newCheckpoint(at, said, patch), [][]byte{said, patch.Diff}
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

// restore brings back what the checkpoint holds. A [workspace.EditError] says that it never will come back.
func (r *Rollout) restore(ctx context.Context) (err error) {
	store := r.driver.Store
	if r.earlier, err = ledger.Joined(ctx, store, r.from.PiecesOf(proto.ArtifactTranscript)); err != nil {
		return err
	}
	r.said, r.patch.Files, r.patch.LeftOut = r.earlier, r.from.Files, r.from.LeftOut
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

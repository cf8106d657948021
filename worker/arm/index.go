package arm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"assay/internal/files"
	"assay/internal/retry"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/sandbox"
	"assay/worker/soundness"
)

// Index is what building a tree's index showed.
type Index struct {
	Elapsed time.Duration
	// Mode is how well the tool understood the tree, if it says: "semantic", "partial" or "syntax".
	Mode string
	// printed is the output of its last command, if this session ran it.
	printed []byte
}

// ErrIndexTimeout is wrapped by the error of [Tools.Open] when the index took longer than the arm allows.
// That is the tool's own limit, so suites score it.
var ErrIndexTimeout = errors.New("the index was not built in time")

// IndexTimedOut completes the outcome of a job that met [ErrIndexTimeout].
func IndexTimedOut(o *proto.Outcome, err error) *proto.Outcome {
	o.Class, o.Reason, o.Detail, o.TimedOut = proto.Class_CLASS_SCORED, proto.ReasonTimeout, err.Error(), true
	return o
}

// errBusy is wrapped by a reader's error when the tool asks to be asked again.
var errBusy = errors.New("the tool is busy")

// How often, and after how long at first, a busy tool is asked again within one attempt.
const (
	busyRetries = 5
	busyWait    = 250 * time.Millisecond
)

// indexBuilds is how often a worker builds an index that fails, for all of a run's jobs on the tree. One that times out is built once.
const indexBuilds = 2

// indexKey leaves out how the index is queried, so that arms which differ only in that share it.
func indexKey(job *proto.Job, environment Environment) string {
	arm := job.Toolset.Arm
	built := proto.Encode(&proto.Arm{Index: withParams(arm, arm.Index), Env: filledEnv(arm, params(arm)), Format: arm.Format})
	return proto.Hash(installInputs(arm), string(built), versionOf(job), job.Task.Commit, environment.Key)[:20]
}

// restoreOrBuildIndex fills the scratch folder with the tree as it stood after indexing. The first
// job builds it in a box of its own, so that every job starts alike, with no daemon from the build.
func (s *Session) restoreOrBuildIndex(ctx context.Context, a *attempt.Attempt, environment Environment, open func() (*shell, error)) error {
	s.Index = new(Index)
	store, name := s.tools.Workspaces.Cache, "index-"+indexKey(a.Job, environment)
	// A failure is remembered for one run, until that is continued or retried.
	failureKey := fmt.Sprintln(name, a.Job.Run, a.Job.ResumedAt, s.arm.IndexTimeoutMs)
	entry, err := store.Get(ctx, name, func(dir string) error {
		if failed := store.Failures.Of(failureKey); failed.Times >= indexBuilds || errors.Is(failed.Err, ErrIndexTimeout) {
			a.Logf("not building the index again, since it failed for an earlier attempt on this tree")
			return failed.Err
		}
		if err := s.checkout(ctx, a.Job, environment); err != nil {
			return err
		}
		sh, err := open()
		if err != nil {
			return err
		}
		isToolsFault := blame(ctx)
		failure := s.buildIndex(ctx, a, sh)
		closing := sh.box.Close()
		if closing == nil && isToolsFault(failure) {
			store.Failures.Add(failureKey, failure)
		}
		if err := errors.Join(failure, closing); err != nil {
			return err
		}
		facts, _ := json.Marshal(s.Index)
		return errors.Join(copyState(s.scratch.Dir, sandbox.Dir(dir)), os.WriteFile(filepath.Join(dir, "index.json"), facts, 0o600))
	})
	if err != nil {
		return err
	}
	defer entry.Release()
	if entry.Built {
		return nil
	}
	a.Logf("using the index that an earlier job built for this tree")
	facts, err := os.ReadFile(filepath.Join(entry.Dir, "index.json"))
	if err != nil {
		return err
	}
	return errors.Join(json.Unmarshal(facts, s.Index), copyState(sandbox.Dir(entry.Dir), s.scratch.Dir))
}

// blame is called as a build begins. What it returns reports whether the build's error is the tool's own, and not the machine's.
func blame(ctx context.Context) (isToolsFault func(error) bool) {
	running := soundness.Clock(ctx)
	began, beganRunning := time.Now(), running()
	return func(err error) bool {
		switch {
		case err == nil, ctx.Err() != nil, soundness.Check(ctx) != nil, errors.Is(err, errBusy):
			return false
		case errors.Is(err, ErrIndexTimeout): // the worker's short stops may have taken its time
			return running().Sub(beganRunning) >= time.Since(began)*9/10
		}
		return attempt.Classify(err, "").Reason == reasonIndex
	}
}

func copyState(from, to sandbox.Dir) error {
	return errors.Join(files.Copy(from.Work(), to.Work()), files.Copy(from.Home(), to.Home()), files.Copy(from.Temp(), to.Temp()))
}

// buildIndex runs the index commands. If the arm's format reads an index's mode, one of them must state it.
func (s *Session) buildIndex(ctx context.Context, a *attempt.Attempt, sh *shell) error {
	var unread error
	for _, command := range s.arm.Index {
		err := whileBusy(ctx, a, func() error {
			r, err := sh.run(ctx, a, sh.values.FillAll(command.Argv), limit(s.arm.IndexTimeoutMs, DefaultIndexTimeout)-s.Index.Elapsed)
			if err != nil {
				return err
			}
			a.Logf("%s", r.Stdout[max(0, len(r.Stdout)-4000):])
			if r.TimedOut {
				return fmt.Errorf("%w: %s", ErrIndexTimeout, r.Describe())
			}
			var mode string
			if read := formats[s.arm.Format].index; read != nil {
				mode, err = read(r.Stdout)
			}
			if errors.Is(err, errBusy) {
				return attempt.Classify(err, reasonIndex)
			} else if r.Code != 0 {
				return attempt.Lost(reasonIndex, "%s: %s", command.Argv[0], r.Describe())
			}
			s.Index.Mode, unread = cmp.Or(mode, s.Index.Mode), cmp.Or(unread, err)
			s.Index.Elapsed, s.Index.printed = s.Index.Elapsed+r.Elapsed, r.Stdout
			return nil
		})
		if err != nil {
			return err
		}
	}
	if s.Index.Mode == "" && unread != nil {
		return attempt.Classify(unread, reasonIndex)
	}
	return nil
}

const reasonIndex = "index-failed"

func whileBusy(ctx context.Context, a *attempt.Attempt, fn func() error) error {
	asking := retry.Policy{What: "asking the tool", Say: func(text string) { a.Logf("%s", text) }, First: busyWait, Longest: time.Second}
	tries := 0
	return asking.Do(ctx, func() error {
		err := fn()
		tries++
		if err != nil && (!errors.Is(err, errBusy) || tries > busyRetries) {
			return retry.Permanent(err)
		}
		return err
	})
}

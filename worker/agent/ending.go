package agent

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay/internal/transcript"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/gateway"
)

const (
	reasonMismatch = "version-mismatch"
	// freeResumes is how often a rollout that keeps making progress is continued without using up an attempt.
	freeResumes = 20
	// apiRest is how long a job rests after the API has failed it several times in a row.
	apiRest = 15 * time.Second
	// signalled plus a signal is the exit status of a process that it ended.
	signalled = 128
)

// restartError says that the rollout so far is worthless.
type restartError struct{ reason, detail string }

func (e *restartError) Error() string { return e.detail }

// fault says why this process is not the arm that was asked for, as far as it has shown by now.
func (s *segment) fault() (err error) {
	s.output.with(func(t *transcript.Transcript) {
		title, pinned, fault := s.cli.Title(), s.Attempt.Job.Probe.CLI(), t.Fault(s.agent)
		// The API may add a date to the name, or a proxy its prefix.
		other := slices.IndexFunc(t.Turns, func(turn *transcript.Turn) bool {
			return !turn.Subagent && !strings.Contains(turn.Model, s.agent.Model) && !strings.Contains(s.agent.Model, turn.Model)
		})
		lacking := slices.IndexFunc(s.agent.Tools, func(tool string) bool { return !slices.Contains(t.Tools, tool) })
		switch {
		case !t.Started():
		case t.Version != pinned:
			err = attempt.Lost(reasonMismatch, "this is %s %s, and the run is fixed to %s", title, t.Version, pinned)
		case t.Model != s.agent.Model:
			err = attempt.Lost(reasonMismatch, "%s took the model %s for %s; give its full name", title, s.agent.Model, t.Model)
		case other >= 0:
			err = attempt.Lost(reasonMismatch, "the API answered as %s, and the arm is fixed to %s", t.Turns[other].Model, s.agent.Model)
		case lacking >= 0 && s.cli.Traits().Announces: // the plan knows the tools of the others
			err = attempt.Lost(transcript.ReasonDenied, "%s %s has no tool %s; correct the arm's tools", title, t.Version, s.agent.Tools[lacking])
		case fault != nil && len(t.Turns) == 0: // what the checkpoint contains was done with all its tools
			err = attempt.Lost(fault.Reason, "%s%s", fault.Detail, s.serversSaid(fault.Reason))
		case fault != nil:
			err = &restartError{fault.Reason, fault.Detail + s.serversSaid(fault.Reason)}
		}
	})
	return err
}

// decide returns the limit, if any, of a rollout that is to be scored, or else what becomes of its job.
func (s *segment) decide(ctx context.Context, end ending) (limit string, err error) {
	var next transcript.Decision
	s.output.with(func(t *transcript.Transcript) { next = t.Next(end.exit.Code, s.agent) })
	cause := end.cause
	if fault := s.fault(); fault != nil {
		cause = fault
	}
	var limited limitError
	var restart *restartError
	switch {
	case errors.As(cause, &restart):
		return "", s.startOver(ctx, restart.reason, restart.detail)
	case errors.As(cause, &limited):
		return string(limited), nil
	case errors.Is(cause, gateway.ErrRolloutLimit):
		return proto.LimitUSD, nil
	case next.Step == transcript.Score && s.fault() == nil: // whatever ended the process came after its answer
		return next.Limit, nil
	case cause != nil && !errors.Is(cause, errLingers):
		return "", s.interrupted(attempt.Classify(cause, proto.ReasonCrash))
	}
	if marker := s.cli.Traits().NoServer; marker != "" && bytes.Contains(s.stderr.Bytes(), []byte(marker)) {
		_, which, _ := strings.Cut(string(s.stderr.Bytes()), marker+": ")
		name, _, _ := strings.Cut(which, ":")
		return "", attempt.Lost(transcript.ReasonNoServer, "the MCP server %s did not connect%s", name, s.serversSaid(transcript.ReasonNoServer))
	}
	detail := next.Detail
	if said := s.stderr.Bytes(); end.exit.OutOfMemory {
		detail += ": out of memory"
	} else if len(said) > 0 {
		detail += fmt.Sprintf(": %s", said[max(0, len(said)-600):])
	}
	failure := &attempt.Failure{Class: proto.Class_CLASS_LOST, Reason: next.Reason, Err: errors.New(detail)}
	switch {
	case next.Reason == transcript.ReasonNoStart && end.exit.Code > signalled: // killed, which says nothing of its session
	case next.Step == transcript.Restart:
		return "", s.startOver(ctx, next.Reason, detail)
	case next.Step == transcript.Pause:
		failure.Class, failure.HandBack, failure.Pause = proto.Class_CLASS_SKIPPED, true, true
	case next.Reason == transcript.ReasonAPIError || next.Reason == transcript.ReasonRateLimit:
		failure.Wait = apiRest
	}
	return "", s.interrupted(failure)
}

// interrupted keeps a failure from using up one of the job's attempts if the rollout has got further.
func (s *segment) interrupted(f *attempt.Failure) error {
	if f.Class == proto.Class_CLASS_LOST && s.saved != s.from && s.saved.Rollout.Resumes < freeResumes {
		f.HandBack = true
	}
	return f
}

// startOver drops the checkpoint and loses the attempt, which is what bounds the restarts.
func (r *Rollout) startOver(ctx context.Context, reason, detail string) error {
	return cmp.Or(r.dropCheckpoint(ctx), attempt.Lost(reason, "%s", detail))
}

func (r *Rollout) dropCheckpoint(ctx context.Context) error {
	ctx, cancel := withGrace(ctx)
	defer cancel()
	return r.save(ctx, &proto.Checkpoint{Rollout: &proto.Rollout{Restarts: r.from.Rollout.Restarts + 1}}, nil,
		func(text string) { r.Attempt.Logf("%s", text) })
}

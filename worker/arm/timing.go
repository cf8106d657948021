package arm

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/meter"
	"assay/worker/sandbox"
)

// Time builds the index of a session that was opened without one, and times each operation in the same box,
// so that what the index leaves running stays warm. The first timeout ends it.
func (s *Session) Time(ctx context.Context, a *attempt.Attempt, m *meter.Meter) (*proto.Outcome, error) {
	measured := &proto.Measurement{Machine: meter.Machine()}
	box := m.Attach(ctx, s.shell.box, s.scratch.Dir)
	s.shell.box = box
	if box.Problem != nil {
		a.Logf("the memory of commands is not measured: %v", box.Problem)
	}
	if len(s.arm.Index) > 0 {
		s.Index = new(Index)
		err := s.buildIndex(ctx, a, s.shell)
		timing := &proto.Timing{Name: proto.OperationIndex, ElapsedMs: []float64{Milliseconds(s.Index.Elapsed)}}
		measured.Timings = append(measured.Timings, timing)
		if errors.Is(err, ErrIndexTimeout) {
			timing.ElapsedMs[0] = Milliseconds(limit(s.arm.IndexTimeoutMs, DefaultIndexTimeout))
			return IndexTimedOut(&proto.Outcome{Measurement: measured}, err), nil
		} else if err != nil {
			return nil, err
		}
		timing.PeakBytes, timing.Numbers = box.TakePeak(ctx), numbersIn(s.Index.printed)
	}
	var last Reply
	for _, op := range s.arm.Operations {
		timing := &proto.Timing{Name: op.Name}
		measured.Timings = append(measured.Timings, timing)
		var err error
		last, err = s.timeOperation(ctx, a, box, op, timing)
		if err != nil {
			return nil, fmt.Errorf("operation %s: %w", op.Name, err)
		}
		if last.TimedOut {
			break
		}
	}
	o := s.Outcome(last)
	o.LatencyMs, o.Measurement = 0, measured
	return o, nil
}

func (s *Session) timeOperation(
	ctx context.Context, a *attempt.Attempt, box *meter.Box, op *proto.Operation, timing *proto.Timing,
) (reply Reply, err error) {
	variant := proto.Clone(s.arm)
	variant.Calls = op.Calls
	if op.Run != nil {
		variant.Kind, variant.Run = proto.KindCommand, op.Run
	}
	const warmUp = 0
	for run := range op.Runs + 1 {
		if op.Edit {
			if err := addLine(ctx, box.Box, a.Job.Task.Subjects["file"]); err != nil {
				return reply, err
			}
		}
		err := whileBusy(ctx, a, func() (err error) {
			reply, err = s.askAs(ctx, a, variant, a.Job.Task.Subjects)
			if err != nil || reply.TimedOut {
				return err
			}
			if err := s.checkAnswer(op, reply, a.Job); err != nil {
				return attempt.Classify(err, proto.ReasonUnreadable)
			}
			return nil
		})
		if err != nil {
			return reply, err
		}
		if run != warmUp || reply.TimedOut {
			timing.ElapsedMs = append(timing.ElapsedMs, Milliseconds(reply.Elapsed))
		}
		if reply.TimedOut {
			return reply, nil
		}
		if run == warmUp {
			box.TakePeak(ctx)
		}
	}
	a.Keep(proto.ArtifactOutputOf+op.Name, reply.Text)
	timing.PeakBytes, timing.Numbers = box.TakePeak(ctx), numbersIn(reply.Text)
	return reply, nil
}

// addLine changes a file from inside the box, since the subject may have put a link in its place.
func addLine(ctx context.Context, box sandbox.Box, file string) error {
	r, err := sandbox.Run(ctx, box, sandbox.Cmd{Argv: []string{"/bin/sh", "-c", `echo >>"./$1"`, "sh", file}}, probeTimeout)
	if err == nil && r.Code != 0 {
		err = fmt.Errorf("edit %s: %s", file, r.Describe())
	}
	return err
}

// checkAnswer keeps an error message, which is quick to print, from being timed as an answer.
func (s *Session) checkAnswer(op *proto.Operation, reply Reply, job *proto.Job) error {
	f := formats[s.arm.Format]
	if op.Expect == "" && op.Name == proto.OperationQuery && f.files != nil {
		_, err := s.read(reply, job)
		return err
	}
	found, err := regexp.Match("(?m)"+op.Expect, reply.Text) // an empty pattern matches anything
	switch {
	case found || err != nil:
		return err
	case f.failure != nil:
		return f.failure(string(reply.Text))
	}
	return fmt.Errorf("expected output that matches %s, but got %.200q", op.Expect, reply.Text)
}

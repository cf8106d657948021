package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"assay/internal/mask"
	"assay/internal/transcript"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/gateway"
	"assay/worker/sandbox"
	"assay/worker/soundness"
)

// segment is one process of the CLI: a rollout from its start, or from a checkpoint.
type segment struct {
	*Rollout
	shell Shell
	// id names the CLI's session, unless that chooses a name itself.
	id       string
	limitUSD float64

	proxy   *gateway.Proxy
	servers []*http.Server
	output  *output
	stderr  *sandbox.Capped

	// now is a clock without the worker's stops, and began the start by it.
	now   func() time.Time
	began time.Time
	// startUp is how long the CLI took to make its first request; 0 until then.
	startUp atomic.Int64
	// stalled says that a rehearsal's model has fallen silent on purpose.
	stalled atomic.Bool
	// took is the rollout's own time, once the process has ended.
	took time.Duration
	// answered is the tool call after which the latest checkpoint was made. It is guarded by mu.
	answered string
	// hookRuns has the files of the hooks' runs that are in the transcript.
	hookRuns sync.Map
}

func (r *Rollout) newSegment(ctx context.Context, shell Shell) (_ *segment, err error) {
	job := r.Attempt.Job
	s := &segment{
		Rollout: r, shell: shell, id: cmp.Or(r.from.Rollout.Session, newSessionID()),
		output: newOutput(r.cli), stderr: &sandbox.Capped{Limit: 64 << 10}, now: soundness.Clock(ctx),
	}
	s.began = s.now()
	terms := gateway.Terms{Attempt: r.Attempt, Models: r.agent.Models(), BeforeTurn: s.beforeTurn, AfterTurn: s.afterTurn, Hides: r.hides}
	if job.Toolset.Rehearsal {
		terms.Rehearsal, err = s.rehearsal(ctx)
	} else {
		s.limitUSD = cmp.Or(r.agent.Usd, job.Budget.GetPerRolloutUsd())
		terms.LimitUSD = s.limitUSD
	}
	if err == nil {
		s.proxy, err = r.driver.Gateway.Open(ctx, terms)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *segment) close() {
	if s.proxy != nil {
		s.proxy.Close()
	}
	for _, server := range s.servers {
		_ = server.Close()
	}
}

// ending is how a segment ended.
type ending struct {
	exit sandbox.Exit
	// cause is why we ended the process, or could not start it; nil if it ended by itself.
	cause error
}

// limitError ends a segment at one of the subject's limits.
type limitError string

func (e limitError) Error() string { return "the limit of " + string(e) + " is reached" }

// run runs the CLI. When it returns, nothing runs in the box and all that was spent is noted.
func (s *segment) run(ctx context.Context) (end ending) {
	defer func() {
		if err := s.shell.Box.Close(); err != nil {
			end.cause = err
		}
		s.proxy.Close()
	}()
	s.took = time.Duration(s.from.Rollout.ElapsedMs) * time.Millisecond
	switch at := s.from.Rollout; {
	case s.limitUSD > 0 && at.Usd >= s.limitUSD:
		return ending{cause: gateway.ErrRolloutLimit}
	case s.agent.MaxTurns > 0 && at.Turns >= s.agent.MaxTurns:
		return ending{cause: limitError(proto.LimitTurns)}
	case s.resumed():
		s.Attempt.Logf("continuing the rollout from its checkpoint after turn %d", at.Turns)
	}
	listener, err := sandbox.Listen(ctx, s.shell.Box)
	if err != nil {
		return ending{cause: err}
	}
	cmd, err := s.command(s.serve(listener, s.proxy))
	if err != nil {
		return ending{cause: err}
	}
	s.Attempt.Logf("$ %s", mask.Of(s.Attempt.Job.Toolset.Arm).Text(fmt.Sprintf("%q", cmd.Argv)))
	process, err := s.shell.Box.Start(ctx, cmd)
	if err != nil {
		return ending{cause: err}
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		end.exit, err = process.Wait()
	}()
	cause := s.watch(exited)
	s.took = s.elapsed(s.proxy.Usage())
	if cause != nil {
		s.output.freeze()
		_ = s.shell.Box.Close()
	}
	<-exited
	if printed := s.stderr.Bytes(); len(printed) > 0 {
		s.Attempt.Logf("%s", printed)
	}
	s.output.flush()
	s.noteHooks()
	s.logServers()
	// The CLI may be quicker to end on the gateway's refusal than the watchdog is to see it.
	end.cause = cmp.Or(cause, s.proxy.Err(), err)
	return end
}

// elapsed is the rollout's own time so far. Starting the CLI and its servers counts once, however often it is resumed.
func (s *segment) elapsed(u gateway.Usage) time.Duration {
	own := s.now().Sub(s.began) - u.Waited
	if s.resumed() {
		own -= cmp.Or(time.Duration(s.startUp.Load()), own)
	}
	return time.Duration(s.from.Rollout.ElapsedMs)*time.Millisecond + max(own, 0)
}

// counted is the rollout's account, from its start up to now.
func (s *segment) counted(elapsed time.Duration) *proto.Rollout {
	at, u := proto.Clone(s.from.Rollout), s.proxy.Usage()
	at.Model, at.UsdLimit, at.ElapsedMs = s.agent.Model, s.limitUSD, elapsed.Milliseconds()
	s.output.with(func(t *transcript.Transcript) { at.Session = cmp.Or(t.Session, s.id) })
	at.Turns, at.Usd, at.Tokens = at.Turns+int32(u.Turns), at.Usd+u.USD, at.Tokens+u.Tokens
	if s.resumed() {
		at.Resumes++
	} else {
		at.Prompt, at.FirstRequestMs = s.agent.Template(), time.Duration(s.startUp.Load()).Milliseconds()
	}
	return at
}

// progress is the account of a rollout that has ended.
func (s *segment) progress(limit string) *proto.Rollout {
	at := s.counted(s.took)
	at.Limit = limit
	switch wasted := s.proxy.Usage().JobUSD - at.Usd; {
	case limit == proto.LimitTime:
		at.ElapsedMs = s.shell.Timeout.Milliseconds()
	case limit == proto.LimitUSD && at.Usd < s.limitUSD && wasted > 1e-9:
		at.WastedUsd = wasted
	}
	return at
}

// beforeTurn checks that the next turn is worth paying for, and checkpoints the one before it.
func (s *segment) beforeTurn(ctx context.Context, turn gateway.Turn) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	first := s.startUp.CompareAndSwap(0, int64(s.now().Sub(s.began)))
	// A resumed session may open with results that the process before it printed, and a repeated request has no new ones.
	if len(turn.Answered) > 0 && (first || turn.Answered[0] == s.answered) {
		s.answered, turn.Answered = turn.Answered[0], nil
	}
	// The CLI prints before it asks, but its output takes another way here.
	printed := await(ctx, func() bool { return s.output.hasAnswers(turn.Answered) })
	if !printed && first {
		return cmp.Or(ctx.Err(), attempt.Lost(transcript.ReasonNoStart, "%s called the model without saying which tools it has", s.cli.Title()))
	}
	s.noteRequest(ctx, turn, first)
	if err := s.fault(); err != nil {
		return err
	}
	if err := s.checkArrival(turn, first); err != nil {
		return err
	}
	// A history is also that short once a request has summarized it.
	if first && s.resumed() && turn.Messages == 1 && s.proxy.Usage().Tokens == 0 {
		return &restartError{transcript.ReasonNoSession, s.cli.Title() + " resumed the session without its history"}
	}
	at := s.counted(s.elapsed(s.proxy.Usage()))
	if s.agent.MaxTurns > 0 && at.Turns >= s.agent.MaxTurns {
		return limitError(proto.LimitTurns)
	}
	if first {
		return s.warmUp(ctx)
	}
	if len(turn.Answered) == 0 {
		return nil
	}
	err := s.checkpoint(ctx, at, turn.Answered)
	if errors.Is(err, errNotNow) {
		s.Attempt.Logf("no checkpoint after turn %d: %v", at.Turns, err)
		return nil
	} else if err == nil {
		s.answered = turn.Answered[0]
	}
	return err
}

func (s *segment) afterTurn(spent *proto.Spend) {
	s.output.note(transcript.Note{At: time.Now().UTC(), Usage: &transcript.Usage{
		Input: spent.Input, Output: spent.Output, CacheRead: spent.CacheRead, CacheWrite: spent.CacheWrite, USD: spent.Usd,
	}})
}

// lagLimit is how long the CLI's output and its session file may lag behind its request.
const lagLimit = 20 * time.Second

func await(ctx context.Context, done func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, lagLimit)
	defer cancel()
	for pause := 5 * time.Millisecond; !done(); pause = min(pause*3/2, time.Second) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
	return true
}

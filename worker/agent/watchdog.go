package agent

import (
	"cmp"
	"errors"
	"time"

	"assay/internal/agentcli/cli"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/gateway"
)

const (
	// defaultStall is how long an arm that sets no limit may be silent outside a tool.
	defaultStall = 5 * time.Minute
	// rehearsedStall is how long the watchdog takes over a stall that a rehearsal has injected.
	rehearsedStall = time.Second
	// exitGrace is how long the CLI may stay after its result.
	exitGrace = 5 * time.Second
	tick      = 50 * time.Millisecond
)

const reasonWedge = "wedge"

// errLingers ends a process that has given its result and does not exit.
var errLingers = errors.New("the agent did not exit after its result")

// signs is what the watchdog sees at one moment.
type signs struct {
	// elapsed is the rollout's own time.
	elapsed time.Duration
	// quiet is the time since anything was printed or passed the gateway, and modelQuiet since the latter.
	quiet, modelQuiet time.Duration
	// asked says that the CLI has made a request, and asking that the model is answering one.
	asked, asking bool
	inTool, ended bool
}

// check says why the process must be ended, or nil.
func (s signs) check(timeout, stall time.Duration) error {
	if !s.asked {
		stall += cli.ServerStart
	}
	working := s.inTool && !s.asking
	switch {
	case s.ended && !s.asking:
		if s.quiet > exitGrace {
			return errLingers
		}
	// A rollout that fell silent before its time was up may be wedged, which is not its answer:
	// the next sign of life, or the lack of one, decides.
	case s.asked && s.elapsed >= timeout && (working || s.elapsed-s.quiet >= timeout):
		return limitError(proto.LimitTime)
	case s.asking && s.modelQuiet > stall:
		return attempt.Lost(reasonWedge, "the model's answer stalled for %s", stall)
	case !s.inTool && s.quiet > stall:
		return attempt.Lost(reasonWedge, "the agent was silent for %s, with no tool running", stall)
	}
	return nil
}

// watch returns nil once the process has exited, or the reason to end it.
func (s *segment) watch(exited <-chan struct{}) error {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	stall := cmp.Or(time.Duration(s.agent.StallMs)*time.Millisecond, defaultStall)
	for {
		select {
		case <-exited:
			return nil
		case <-s.proxy.Stopped():
			return s.proxy.Err()
		case <-ticker.C:
		}
		if s.stalled.Load() {
			stall = min(stall, rehearsedStall)
		}
		if s.output.kept.Cut() {
			return limitError(proto.LimitOutput)
		}
		if err := s.signs(s.proxy.Usage()).check(s.shell.Timeout, stall); err != nil {
			return err
		}
	}
}

func (s *segment) signs(u gateway.Usage) signs {
	s.output.mu.Lock()
	defer s.output.mu.Unlock()
	return signs{
		elapsed: s.elapsed(u), quiet: min(time.Since(u.Active), time.Since(s.output.active)), modelQuiet: time.Since(u.Active),
		asked: s.startUp.Load() != 0, asking: u.InFlight > 0, inTool: s.output.read.ToolRunning(), ended: s.output.read.Ended(),
	}
}

package arm

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"assay/internal/placeholder"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/sandbox"
)

// Reply is what a tool returned to one question.
type Reply struct {
	Text []byte
	// Listing, if not nil, is what is read in place of Text where a path a line is expected.
	Listing   []byte
	Truncated bool
	// TimedOut says that the arm's time ran out; Text is what had come by then.
	TimedOut bool
	Elapsed  time.Duration
	// Version is what an MCP server calls itself, and StartUp how long it took to start.
	Version string
	StartUp time.Duration
}

// Ask puts a query to a command or mcp arm. A crash is an error; running out of time is not.
func (s *Session) Ask(ctx context.Context, a *attempt.Attempt, query string) (Reply, error) {
	return s.AskWith(ctx, a, query, nil)
}

// AskWith is [Session.Ask] for a kind of question that has placeholders of its own.
func (s *Session) AskWith(ctx context.Context, a *attempt.Attempt, query string, own placeholder.Values) (Reply, error) {
	values := s.values(a.Job, query)
	maps.Copy(values, own)
	ask := s.askCommand
	if s.arm.Kind == proto.KindMCP {
		ask = s.askServer
	}
	reply, err := ask(ctx, a, values)
	a.Keep(proto.ArtifactOutput, reply.Text)
	if err != nil || reply.TimedOut {
		s.spoiled = true
	}
	return reply, err
}

// values are the placeholders of a job and of its shell together, to be filled in one pass.
func (s *Session) values(job *proto.Job, query string) placeholder.Values {
	values := placeholder.Values{
		"query": query, "words": wordPattern(query), "limit": strconv.Itoa(int(job.Settings.GetCandidates())),
		"repo": job.Task.Repo.Name, "commit": job.Task.Commit, "rollout": strconv.Itoa(int(job.Rollout)),
	}
	maps.Copy(values, s.shell.values)
	return values
}

func (s *Session) askCommand(ctx context.Context, a *attempt.Attempt, values placeholder.Values) (Reply, error) {
	argv := values.FillAll(s.arm.Run.Argv)
	if adjust := formats[s.arm.Format].argv; adjust != nil {
		var err error
		argv, err = adjust(argv, s.tree.extensions)
		if err != nil {
			return Reply{}, err
		}
	}
	r, err := s.shell.run(ctx, a, argv, limit(s.arm.TimeoutMs, DefaultTimeout))
	reply := Reply{Text: r.Stdout, Truncated: r.Truncated, TimedOut: r.TimedOut, Elapsed: r.Elapsed}
	ok := slices.Contains(s.arm.OkExit, int32(r.Code)) || (len(s.arm.OkExit) == 0 && r.Code == 0)
	if err == nil && !ok && !r.TimedOut {
		err = attempt.Lost(proto.ReasonCrash, "%s: %s", s.arm.Run.Argv[0], r.Describe())
	}
	return reply, err
}

// run runs a command that is filled in already, and logs it with its standard error.
func (s *shell) run(ctx context.Context, a *attempt.Attempt, argv []string, timeout time.Duration) (sandbox.Result, error) {
	a.Logf("$ %s", quoted(argv))
	r, err := sandbox.Run(ctx, s.box, sandbox.Cmd{Argv: argv, Env: s.env}, timeout)
	if len(r.Stderr) > 0 {
		a.Logf("%s", r.Stderr[max(0, len(r.Stderr)-64<<10):])
	}
	switch {
	case errors.Is(err, sandbox.ErrNoProgram):
		return r, attempt.Lost(proto.ReasonCrash, "%w (or, for a script, the interpreter on its first line is missing)", err)
	case err != nil:
		return r, attempt.Classify(err, proto.ReasonCrash)
	}
	a.Logf("exit status %d after %s", r.Code, r.Elapsed.Round(time.Millisecond))
	return r, nil
}

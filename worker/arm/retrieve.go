package arm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/internal/panics"
	"assay/internal/tokens"
	"assay/proto"
	"assay/worker/attempt"
)

// ranker is a built-in arm on one tree. It scores the files that match a query.
type ranker func(ctx context.Context, query string) (map[string]float64, error)

func isBuiltin(arm *proto.Arm) bool {
	return slices.Contains([]string{proto.KindGrep, proto.KindBM25, proto.KindDiff, proto.KindStrip, proto.KindSyntactic}, arm.Kind)
}

func (s *Session) startBuiltin(ctx context.Context) (err error) {
	switch s.arm.Kind {
	case proto.KindGrep:
		s.ranker = newGrep(s.tree)
	case proto.KindBM25:
		var terms *termIndex
		terms, err = sharedTermIndex(ctx, s.tree)
		if err == nil {
			s.Index = &Index{Elapsed: terms.elapsed}
			s.ranker, err = newBM25(terms, s.arm)
		}
	}
	return err
}

// Retrieve asks the arm for the files that the job's query needs.
func (s *Session) Retrieve(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	var reply Reply
	var found *proto.Retrieval
	var counting errgroup.Group
	var size int64
	defer func() { _ = counting.Wait() }()
	err := whileBusy(ctx, a, func() (err error) {
		_ = counting.Wait() // of the reply before
		switch {
		case a.Job.Settings.GetReview():
			reply, found, err = s.review(ctx, a)
		case s.ranker != nil:
			reply, found, err = s.rank(ctx, a)
		default:
			found = nil
			reply, err = s.Ask(ctx, a, a.Job.Task.Query)
		}
		if err != nil {
			return err
		}
		// The reply's tokens are counted while its files are read and measured.
		text := reply.Text
		counting.Go(func() error { return panics.Catch(func() error { size = tokens.Count(string(text)); return nil }) })
		if found == nil {
			found, err = s.filesIn(reply, a.Job)
		}
		return err
	})
	if err != nil {
		s.spoiled = true
		return nil, err
	}
	outcome, err := s.Outcome(reply), s.measure(ctx, found)
	began := time.Now()
	err = errors.Join(err, counting.Wait())
	if len(reply.Text) >= longReply {
		a.Logf("waited %s for the count of %d tokens", time.Since(began).Round(time.Microsecond), size)
	}
	outcome.Retrieval, found.Tokens = found, size
	return outcome, err
}

// longReply is the size from which counting may hold a job up.
const longReply = 64 << 10

// filesIn reads a tool's reply. An answer that is not finished is no answer.
func (s *Session) filesIn(reply Reply, job *proto.Job) (*proto.Retrieval, error) {
	if reply.TimedOut {
		return new(proto.Retrieval), nil
	}
	found, err := s.read(reply, job)
	if err != nil {
		return nil, attempt.Classify(err, proto.ReasonUnreadable)
	}
	found.Hint = proto.Text(s.tree.hint(s.arm.Extract, found.Paths, decode(reply.Text[:min(len(reply.Text), hintBytes)])))
	return found, nil
}

// measure adds the size of an answer's files, how they stand to the tree, and the time that its index took.
func (s *Session) measure(ctx context.Context, found *proto.Retrieval) error {
	sizes, err := s.tree.tokens(ctx, found.Paths)
	for _, size := range sizes {
		found.FileTokens += size
	}
	found.LeadingTokens = slices.Clone(sizes[:min(len(sizes), proto.RankDepth)])
	found.OutsideTree, found.TreeFiles = s.tree.outside(found.Paths), s.tree.sources
	if s.Index != nil {
		found.IndexMs = new(Milliseconds(s.Index.Elapsed))
	}
	return err
}

// Outcome begins the scored outcome of a reply.
func (s *Session) Outcome(reply Reply) *proto.Outcome {
	o := &proto.Outcome{
		Class: proto.Class_CLASS_SCORED, TimedOut: reply.TimedOut, Truncated: reply.Truncated,
		LatencyMs: Milliseconds(reply.Elapsed), ToolVersion: reply.Version,
	}
	if reply.StartUp > 0 {
		o.StartupMs = new(Milliseconds(reply.StartUp))
	}
	if reply.TimedOut {
		o.Reason, o.Detail = proto.ReasonTimeout, "no answer within "+limit(s.arm.TimeoutMs, DefaultTimeout).String()
	}
	if s.Index != nil && s.Index.Mode != "" {
		o.Labels = map[string]string{"index_mode": s.Index.Mode}
	}
	return o
}

// rank answers for a built-in arm: its best files, as many as the suite asks for and its token budget admits.
func (s *Session) rank(ctx context.Context, a *attempt.Attempt) (Reply, *proto.Retrieval, error) {
	settings, began := a.Job.Settings, time.Now()
	scores, err := s.ranker(ctx, a.Job.Task.Query)
	if err != nil {
		return Reply{}, nil, err
	}
	paths := best(scores, int(settings.Candidates))
	reply := Reply{Elapsed: time.Since(began)}
	if settings.TokenBudget > 0 {
		sizes, err := s.tree.tokens(ctx, paths)
		if err != nil {
			return reply, nil, err
		}
		paths = paths[:proto.Admitted(sizes, int64(settings.TokenBudget))]
	}
	if len(paths) > 0 {
		reply.Text = []byte(strings.Join(paths, "\n") + "\n")
	}
	a.Keep(proto.ArtifactOutput, reply.Text)
	return reply, &proto.Retrieval{Paths: paths}, nil
}

// best returns up to n paths by score, and by path among equals.
func best(scores map[string]float64, n int) []string {
	paths := slices.SortedFunc(maps.Keys(scores), func(a, b string) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b))
	})
	return paths[:min(n, len(paths))]
}

package gateway

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http/httptest"
	"time"

	"assay/internal/retry"
	"assay/internal/transcript"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/gateway/dialect"
)

// askSilence ends a request that the API leaves hanging. Waiting out a rate limit does not count.
const askSilence = 10 * time.Minute

// ReplyTokens is a [Question]'s limit that leaves room for thinking, which some models always do and which counts within it.
const ReplyTokens = 16_000

// Question is one that the worker itself puts to a model.
type Question = dialect.Question

// Reply is a model's text, and the API's reason why it stopped.
type Reply struct {
	Text, Stop string
	// Finished says that it had no more to say.
	Finished bool
}

// Ask is metered and limited by the budget as a subject's request is. Its error is that of the attempt.
func (p *Proxy) Ask(ctx context.Context, q Question) (Reply, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go p.cancelWhenSilent(ctx, cancel)
	req := p.dialect.Ask(q).WithContext(ctx)
	req.Header.Set("X-Api-Key", p.Token)
	response, m := httptest.NewRecorder(), &meter{dialect: p.dialect}
	p.ServeHTTP(response, req)
	said := response.Body.Bytes()
	for line := range bytes.Lines(said) {
		m.line(line)
	}
	if m.Ended {
		return Reply{string(m.Text), m.Stop, m.Finished}, nil
	}
	cause := fmt.Errorf("the model gave no whole reply: %s", said[max(0, len(said)-500):])
	lost := &attempt.Failure{Class: proto.Class_CLASS_LOST, Reason: transcript.ReasonAPIError, Err: cause, Wait: 2 * time.Second}
	return Reply{}, cmp.Or[error](p.Err(), lost)
}

func (p *Proxy) cancelWhenSilent(ctx context.Context, cancel func()) {
	for ctx.Err() == nil {
		retry.Sleep(ctx, time.Second)
		if time.Since(p.Usage().Active) > askSilence {
			cancel()
		}
	}
}

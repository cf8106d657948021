// Package gateway is the sandbox's only way to the model. It keeps the credential, opens nothing
// but the endpoints of the API's dialect, meters every request, and stops at the budget.
package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"assay/internal/ledger"
	"assay/internal/retry"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/gateway/chat"
	"assay/worker/gateway/dialect"
	"assay/worker/gateway/messages"
	"assay/worker/gateway/responses"
	"assay/worker/soundness"
)

// Ledger is the part of the ledger that the gateway uses.
type Ledger interface {
	Allowance(context.Context, *proto.Job) (ledger.Allowance, error)
	AddSpend(context.Context, *proto.Job, *proto.Spend) error
	AddRequest(context.Context, *proto.Job, *proto.Spend) error
	ChargeUnanswered(context.Context, *proto.Job) error
	NoteWait(ctx context.Context, job *proto.Job, lasted time.Duration, cause string) error
	ThrottleProvider(ctx context.Context, provider string, wait time.Duration) error
	// Deprecated: The gateway calls ThrottleProvider.
	Throttle(context.Context, time.Duration) error
}

// Gateway serves all of a worker's rollouts.
type Gateway struct {
	// Upstream is Anthropic's, and nil on a worker without a key for it. Others has those of the other providers.
	Upstream *Upstream
	Others   map[Provider]*Upstream
	Ledger   Ledger
	// Deprecated: Set Ledger.
	Books Ledger
	// Warn, if set, is told of the failures that make requests wait.
	Warn func(string)

	// limiters has a *limiter for each Provider.
	limiters sync.Map
}

// UpstreamFor returns where an agent's requests go, or nil if this worker lacks what [Provider.Missing] names.
func (g *Gateway) UpstreamFor(agent *proto.Agent) *Upstream {
	if ProviderOf(agent) == Anthropic {
		return g.Upstream
	}
	return g.Others[ProviderOf(agent)]
}

var dialects = map[string]dialect.Dialect{
	proto.APIMessages: messages.Dialect{}, proto.APIResponses: responses.Dialect{}, proto.APIChat: chat.Dialect{},
}

// Terms are what one attempt may do.
type Terms struct {
	Attempt *attempt.Attempt
	Models  []string
	// LimitUSD is what all attempts at the job may spend together; 0 for no limit but the run's.
	LimitUSD float64
	// Rehearsal, if set, answers in place of the model. Nothing is then charged, and no budget is needed.
	Rehearsal *Upstream
	// BeforeTurn, if set, is called when the agent asks for its next turn and before that is paid for:
	// its tools have ended, and it is waiting. An error stops the proxy. Its time counts as waiting.
	BeforeTurn func(context.Context, Turn) error
	// AfterTurn, if set, is given the cost of each whole answer to the agent itself, before the agent sees that answer.
	AfterTurn func(*proto.Spend)
	// Hides, if set, names the tools that are taken out of requests, so that the model never learns of them.
	Hides func(tool string) bool
}

// Turn is what a request shows of the agent's history.
type Turn = dialect.Turn

// ErrRolloutLimit stops a proxy that has spent its LimitUSD. That is the subject's own limit, so the rollout is scored.
var ErrRolloutLimit = errors.New("the rollout's dollar limit is reached")

// Proxy is one attempt's access to the model, and the [net/http.Handler] that serves it.
type Proxy struct {
	// Token is the key that the subject is given. It is worth nothing once the proxy has stopped.
	Token string

	gateway  *Gateway
	ledger   Ledger
	agent    *proto.Agent
	upstream *Upstream
	dialect  dialect.Dialect
	limiter  *limiter
	terms    Terms
	// now is the attempt's clock, which leaves out the worker's stops.
	now func() time.Time
	// stopped ends with the cause, and life when the proxy is closed: a stop lets paid responses finish.
	stopped, life context.Context //nolint:containedctx // requests come from the subject, not from a caller
	stop          context.CancelCauseFunc
	end           context.CancelFunc
	requests      sync.WaitGroup

	mu    sync.Mutex
	usage Usage
	// cachedShare is the share of the latest answer's input that came from the cache.
	cachedShare float64
	// waiting counts the requests that wait, since waitingSince.
	waiting      int
	waitingSince time.Time
	// unrecorded is spend that the ledger has not yet taken.
	unrecorded []*proto.Spend
	wait       wait

	ledgerMu       sync.Mutex
	ledgerFailures retry.Streak
	closeOnce      sync.Once
}

// Usage is what a proxy has done so far.
type Usage struct {
	USD    float64
	Tokens int64
	// JobUSD is what all attempts at the job had cost before the latest request.
	JobUSD float64
	// Turns counts the whole responses to the agent itself, not to its subagents.
	Turns int
	// Waited is the time that requests waited, which counts against no clock.
	Waited time.Duration
	// InFlight is how many requests the model is answering.
	InFlight int
	// Active is when a request or a part of an answer last passed, or now if one waits.
	Active time.Time
}

// Open returns a proxy, which must be closed. Without an upstream, only a rehearsal may open one.
func (g *Gateway) Open(ctx context.Context, terms Terms) (*Proxy, error) {
	agent := terms.Attempt.Job.Toolset.GetArm().GetAgent()
	p := &Proxy{Token: "assay-" + rand.Text(), gateway: g, agent: agent, terms: terms, now: soundness.Clock(ctx)}
	p.upstream, p.dialect = cmp.Or(terms.Rehearsal, g.UpstreamFor(agent)), dialects[agent.APIName()]
	p.ledger, p.usage.Active = cmp.Or(g.Ledger, g.Books), time.Now()
	if p.upstream == nil {
		return nil, attempt.Skipped(proto.ReasonToolAbsent, "this worker has %s", ProviderOf(agent).Missing())
	}
	if p.dialect == nil {
		return nil, attempt.Skipped(proto.ReasonToolAbsent, "this worker does not know the API %q; upgrade it", agent.APIName())
	}
	shared, _ := g.limiters.LoadOrStore(ProviderOf(agent), new(limiter))
	p.limiter = shared.(*limiter)
	p.life, p.end = context.WithCancel(ctx)
	p.stopped, p.stop = context.WithCancelCause(p.life)
	p.ledgerFailures = retry.Streak{What: "recording the model's spend", Say: p.Warn}
	if terms.Attempt.Job.Fence > 1 {
		if err := p.chargeUnanswered(); err != nil {
			p.end()
			return nil, err
		}
	}
	go p.showWaits()
	return p, nil
}

// Stopped is closed when the proxy will serve no more requests; the agent should then be ended.
func (p *Proxy) Stopped() <-chan struct{} { return p.stopped.Done() }

// Err says why the proxy stopped: [ErrRolloutLimit], BeforeTurn's error, the context's, or an
// [attempt.Failure] that hands the job back for a spent budget, a bad key or a stopped run.
func (p *Proxy) Err() error { return context.Cause(p.stopped) }

// Close cuts the requests in flight and returns once their cost is noted.
func (p *Proxy) Close() {
	p.mu.Lock()
	p.end()
	p.mu.Unlock()
	p.requests.Wait()
	p.closeOnce.Do(func() {
		if err := p.chargeUnanswered(); err != nil {
			p.terms.Attempt.Logf("a request without an answer may be missing from the spend until the job's next attempt: %v", err)
		}
	})
}

// Usage returns what the proxy has done so far.
func (p *Proxy) Usage() Usage {
	p.mu.Lock()
	defer p.mu.Unlock()
	u := p.usage
	if p.waiting > 0 {
		u.Waited, u.Active = u.Waited+p.now().Sub(p.waitingSince), time.Now()
	}
	return u
}

func (p *Proxy) update(fn func(*Usage)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fn(&p.usage)
	p.usage.Active = time.Now()
}

// pauseClock stops the rollout's clock until the returned function is called.
func (p *Proxy) pauseClock() (resume func()) {
	p.update(func(*Usage) {
		p.waiting++
		if p.waiting == 1 {
			p.waitingSince = p.now()
		}
	})
	return func() {
		p.update(func(u *Usage) {
			p.waiting--
			if p.waiting == 0 {
				u.Waited += p.now().Sub(p.waitingSince)
			}
		})
	}
}

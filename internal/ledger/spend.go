package ledger

import (
	"context"
	"fmt"
	"time"

	"assay/proto"
)

// addSpend never lowers a row, so a request's first and final figures may arrive in any order.
const addSpend = `
	INSERT INTO spend (id, run, job, fence, model, input, output, cache_read, cache_write, usd, estimated)
	VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
	ON CONFLICT (id) DO UPDATE SET (input, output, cache_read, cache_write, usd, estimated) =
		(excluded.input, excluded.output, excluded.cache_read, excluded.cache_write, excluded.usd, excluded.estimated)
	WHERE spend.estimated AND (NOT excluded.estimated OR excluded.output >= spend.output)`

func spendArgs(run string, job int64, fence int32, s *proto.Spend) []any {
	return []any{s.Id, run, job, fence, s.Model, s.Input, s.Output, s.CacheRead, s.CacheWrite, s.Usd, s.Estimated}
}

// AddSpend records what a request cost, whether or not its attempt still holds the job.
func (l *Ledger) AddSpend(ctx context.Context, job *proto.Job, s *proto.Spend) error {
	_, err := l.pool.Exec(ctx, addSpend, spendArgs(job.Run, job.Id, job.Fence, s)...)
	return err
}

// Cost is the dollars of a job, with those of the rollout that it reuses.
type Cost struct {
	Job int64
	// Kept leaves out what was paid for outcomes that were thrown out.
	USD, Kept float64
}

// Costs returns the cost of each job of a run that has any.
func (l *Ledger) Costs(ctx context.Context, run string) (map[int64]Cost, error) {
	rows, err := list[Cost](ctx, l.pool, `SELECT job, usd, kept_usd FROM job_costs WHERE run = $1`, run)
	costs := make(map[int64]Cost, len(rows))
	for _, r := range rows {
		costs[r.Job] = r
	}
	return costs, err
}

// Account is a run's spend against its budget, in dollars.
type Account struct {
	Spent  float64 `json:"spent_usd"`
	Budget float64 `json:"budget_usd"`
}

// Empty reports whether no more may be spent.
func (a Account) Empty() bool { return a.Spent >= a.Budget }

func (a Account) String() string { return fmt.Sprintf("$%.2f of $%.2f", a.Spent, a.Budget) }

const spentSQL = `(SELECT coalesce(sum(usd), 0) FROM job_costs WHERE run = r.id)`

// Account returns what a run has spent.
func (l *Ledger) Account(ctx context.Context, run string) (a Account, err error) {
	err = l.pool.QueryRow(ctx, `SELECT `+spentSQL+`, budget_usd FROM runs r WHERE id = $1`, run).Scan(&a.Spent, &a.Budget)
	return a, err
}

// Allowance is what decides whether an attempt may call the model now.
type Allowance struct {
	Account
	// Held says that the attempt still has the job, and Leased that its worker's lease is live.
	Held, Leased bool
	RunState     string
	// Throttles counts the times that the API pushed back, and Wait is what remains of the last pause.
	Throttles int64
	Wait      time.Duration
}

// Allowance is read before every request to the model.
func (l *Ledger) Allowance(ctx context.Context, job *proto.Job) (a Allowance, err error) {
	err = l.pool.QueryRow(ctx, `
		SELECT `+spentSQL+`, r.budget_usd, j.fence = $2 AND j.state = 'running',
		       EXISTS (SELECT FROM workers WHERE id = j.worker AND lease_until > now()), r.state, t.count, greatest(t.until - now(), '0')
		FROM jobs j JOIN runs r ON r.id = j.run, throttle t WHERE j.id = $1 AND t.one`, job.Id, job.Fence).
		Scan(&a.Spent, &a.Budget, &a.Held, &a.Leased, &a.RunState, &a.Throttles, &a.Wait)
	return a, err
}

// Throttle makes all workers pause their requests and send fewer at once. Refusals that come
// during one pause count as one.
func (l *Ledger) Throttle(ctx context.Context, wait time.Duration) error {
	_, err := l.pool.Exec(ctx, `
		UPDATE throttle SET count = count + (until <= now())::integer, until = greatest(until, now() + $1::interval) WHERE one`, wait)
	return err
}

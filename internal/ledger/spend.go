package ledger

import (
	"context"
	"fmt"
	"time"

	"assay/proto"
)

// SpendStore records what requests to the model cost, and says whether more may be sent.
type SpendStore struct{ pools }

// addSpend never lowers a row, so a request's first and final figures may arrive in any order.
const addSpend = `
	INSERT INTO spend (id, run, job, fence, model, input, output, cache_read, cache_write, usd, estimated, input_usd)
	VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
	ON CONFLICT (id) DO UPDATE SET (input, output, cache_read, cache_write, usd, estimated, input_usd) =
		(excluded.input, excluded.output, excluded.cache_read, excluded.cache_write, excluded.usd, excluded.estimated, excluded.input_usd)
	WHERE spend.estimated AND (NOT excluded.estimated OR excluded.output >= spend.output)`

func spendArgs(run string, job int64, fence int32, s *proto.Spend) []any {
	return []any{s.Id, run, job, fence, s.Model, s.Input, s.Output, s.CacheRead, s.CacheWrite, s.Usd, s.Estimated, s.InputUsd}
}

// AddSpend records what a request cost, whether or not its attempt still has the job.
func (s SpendStore) AddSpend(ctx context.Context, job *proto.Job, spend *proto.Spend) error {
	if spend.Unbilled { // a later attempt may have charged it as unanswered meanwhile
		_, err := s.pool.Exec(ctx, `WITH gone AS (DELETE FROM requests WHERE id = $1) DELETE FROM spend WHERE id = $1`, spend.Id)
		return err
	}
	_, err := s.pool.Exec(ctx, addSpend, spendArgs(job.Run, job.Id, job.Fence, spend)...)
	return err
}

// AddRequest notes a request that is about to be sent, with an estimate of its input. It costs nothing yet.
func (s SpendStore) AddRequest(ctx context.Context, job *proto.Job, spend *proto.Spend) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO requests (id, run, job, fence, model, input, usd) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		spend.Id, job.Run, job.Id, job.Fence, spend.Model, spend.Input, spend.Usd)
	return err
}

// ChargeUnanswered charges each request of this attempt and of earlier ones that has no spend. Its size does not show how much
// of it was cached, so it is charged the input of the job's last answer, or else of the run's. A late answer replaces that.
func (s SpendStore) ChargeUnanswered(ctx context.Context, job *proto.Job) error {
	_, err := s.pool.Exec(ctx, `
		WITH sent AS (DELETE FROM requests WHERE job = $1 AND fence <= $2 RETURNING *)
		INSERT INTO spend (id, run, job, fence, model, input, output, cache_read, cache_write, usd, estimated)
		SELECT r.id, r.run, r.job, r.fence, r.model, coalesce(last.input, r.input), 0, coalesce(last.cache_read, 0),
		       coalesce(last.cache_write, 0), coalesce(last.input_usd, r.usd), true
		FROM (SELECT * FROM sent WHERE NOT EXISTS (SELECT FROM spend WHERE spend.id = sent.id)) r LEFT JOIN LATERAL (
			SELECT s.* FROM jobs j JOIN spend s ON s.job = j.id
			WHERE j.run = r.run AND is_paid(j.scope) AND s.model = r.model AND s.input_usd IS NOT NULL
			ORDER BY s.job = r.job DESC, s.at DESC LIMIT 1) last ON true
		ON CONFLICT DO NOTHING`, job.Id, job.Fence)
	return err
}

// Cost is the dollars of a job, with those of the rollout that it reuses.
type Cost struct {
	Job int64
	// Kept leaves out what was paid for outcomes that were thrown out.
	USD, Kept float64
}

// Costs returns the cost of each job of a run that has any.
func (s SpendStore) Costs(ctx context.Context, run string) (map[int64]Cost, error) {
	rows, err := list[Cost](ctx, s.pool, `SELECT job, usd, kept_usd FROM job_costs WHERE run = $1`, run)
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
func (s SpendStore) Account(ctx context.Context, run string) (a Account, err error) {
	err = s.pool.QueryRow(ctx, `SELECT `+spentSQL+`, budget_usd FROM runs r WHERE id = $1`, run).Scan(&a.Spent, &a.Budget)
	return a, err
}

// Allowance is what decides whether an attempt may call the model now.
type Allowance struct {
	Account
	// JobSpent is what all attempts at the job's rollout have cost.
	JobSpent float64
	// Held says that the attempt still has the job, and Leased that its worker's lease is live.
	Held, Leased bool
	RunState     string
	// Throttles counts the times that the job's provider pushed back, and Wait is what remains of the last pause.
	Throttles int64
	Wait      time.Duration
}

// Allowance is read before every request to the model.
func (s SpendStore) Allowance(ctx context.Context, job *proto.Job) (a Allowance, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT `+spentSQL+`, r.budget_usd, coalesce((SELECT kept_usd FROM job_costs WHERE job = $1), 0), j.fence = $2 AND j.state = 'running',
		       EXISTS (SELECT FROM workers WHERE id = j.worker AND lease_until > now()), r.state,
		       coalesce(t.count, 0), greatest(t.until - now(), '0')
		FROM jobs j JOIN runs r ON r.id = j.run LEFT JOIN throttle t ON t.provider = $3 WHERE j.id = $1`,
		job.Id, job.Fence, job.Toolset.GetArm().GetAgent().ProviderName()).
		Scan(&a.Spent, &a.Budget, &a.JobSpent, &a.Held, &a.Leased, &a.RunState, &a.Throttles, &a.Wait)
	return a, err
}

// ThrottleProvider makes all workers pause their requests to a provider, and send it fewer at once. Refusals that come
// during one pause count as one.
func (s SpendStore) ThrottleProvider(ctx context.Context, provider string, wait time.Duration) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO throttle AS t (provider, count, until) VALUES ($1, 1, now() + $2::interval)
		ON CONFLICT (provider) DO UPDATE SET count = t.count + (t.until <= now())::integer, until = greatest(t.until, excluded.until)`,
		provider, wait)
	return err
}

// Throttle is [SpendStore.ThrottleProvider] for Anthropic.
func (s SpendStore) Throttle(ctx context.Context, wait time.Duration) error {
	return s.ThrottleProvider(ctx, proto.ProviderAnthropic, wait)
}

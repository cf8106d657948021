package ledger

import (
	"context"
	"time"
)

const (
	// LongWait is how long jobs wait before a run's status says why.
	LongWait = time.Minute
	// WaitRefresh is how often a waiting attempt says so. A wait that is not repeated five times as long is over.
	WaitRefresh = 2 * time.Second
)

// Wait is jobs of a run that have waited long for one cause.
type Wait struct {
	Jobs int `json:"jobs"`
	// Seconds is how long the first of them has waited.
	Seconds float64 `json:"seconds"`
	Cause   string  `json:"cause"`
}

// waitsSQL finds the long waits of the active run r, whose length is $2: those of its running jobs, and
// else that of its pending ones if nothing has run meanwhile. $3 is the age at which a noted wait is over.
const waitsSQL = `
	SELECT count(*) AS jobs, min(w.since) AS since, w.cause FROM waits w JOIN jobs j ON j.id = w.job AND j.state = 'running'
	WHERE w.run = r.id AND w.at > now() - $3::interval AND w.since <= now() - $2::interval GROUP BY w.cause
	UNION ALL
	SELECT * FROM (
		SELECT (SELECT count(*) FROM jobs WHERE run = r.id AND state <> 'done'),
		       greatest(r.resumed_at, (SELECT max(a.ended_at) FROM jobs j JOIN attempts a ON a.job = j.id WHERE j.run = r.id)) AS since,
		       coalesce(
		           (SELECT min(unserved) FROM toolsets WHERE run = r.id AND unserved <> ''),
		           (SELECT 'no worker takes jobs: ' || min(resting) FROM workers WHERE pool = r.pool AND lease_until > now()
		            HAVING bool_and(resting <> '')),
		           (SELECT 'another run of the sweep is paying for the same rollouts' FROM jobs j
		            WHERE j.run = r.id AND j.state = 'ready' AND is_paid(j.scope)
		            AND is_paid_by_another(j.id, j.key, j.scope, j.run, j.toolset, '{}') LIMIT 1),
		           (SELECT 'the workers are setting up a tool or an image' FROM toolsets t WHERE t.run = r.id AND t.pin = ''
		            AND EXISTS (SELECT FROM workers WHERE pool = r.pool AND lease_until > now())
		            AND EXISTS (SELECT FROM jobs WHERE run = r.id AND state = 'new' AND toolset = t.digest) LIMIT 1),
		           (SELECT 'the workers are busy with other runs' FROM workers w JOIN jobs j ON j.worker = w.id AND j.state = 'running'
		            WHERE w.pool = r.pool LIMIT 1)) AS cause
		WHERE r.resumed_at <= now() - $2::interval AND NOT EXISTS (SELECT FROM jobs WHERE run = r.id AND state = 'running')
		  AND NOT EXISTS (SELECT FROM tickets WHERE run = r.id)) idle
	WHERE idle.since <= now() - $2::interval AND idle.cause IS NOT NULL`

// Waits returns why jobs of a run have waited for over [LongWait], the longest wait first.
func (s Reader) Waits(ctx context.Context, run string) ([]Wait, error) {
	return list[Wait](ctx, s.pool, `
		SELECT w.jobs, round(extract(epoch FROM now() - w.since))::float8, w.cause FROM runs r, LATERAL (`+waitsSQL+`) w
		WHERE r.id = $1 AND r.state = 'active' ORDER BY w.since, w.cause`, run, LongWait, 5*WaitRefresh)
}

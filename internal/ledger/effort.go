package ledger

import "context"

// Effort is what the jobs of one suite, step and arm took on average, with all their attempts.
type Effort struct {
	Suite     int
	Step, Arm string
	Jobs      int
	MS, USD   float64
}

// Efforts covers a run's scored and lost jobs. A reused one counts with what it took at first.
func (l *Ledger) Efforts(ctx context.Context, run string) ([]Effort, error) {
	return list[Effort](ctx, l.pool, `
		WITH costs AS MATERIALIZED (SELECT job, kept_usd AS usd FROM job_costs WHERE run = $1)
		SELECT j.suite, j.step, j.arm, count(*), avg(a.ms)::float8, avg(coalesce(c.usd, 0))
		FROM jobs j
		JOIN outcomes o ON o.job = j.id AND o.class <> 'skipped'
		JOIN LATERAL (SELECT sum(elapsed_ms) AS ms FROM attempts WHERE job = coalesce(o.source, j.id)) a ON a.ms IS NOT NULL
		LEFT JOIN costs c ON c.job = j.id
		WHERE j.run = $1 GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`, run)
}

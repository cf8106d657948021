package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"assay/internal/ledger/jobsql"
	"assay/proto"
)

// Outlook is how a run stands before anything more is done for it.
type Outlook struct {
	Counts []Count
	// Spent is what its rollouts have cost, including those that it reuses.
	Spent  float64
	Unused []Unused
}

// Unused are paid rollouts of a sweep that a run would reuse if it had the tools that they were made with.
type Unused struct {
	// Was and Now are encoded probes, and Toolset is encoded too.
	Was, Now, Toolset []byte
	Rollouts          int
	USD               float64
}

// Outlook returns that of a run as it stands.
func (s RunStore) Outlook(ctx context.Context, run string) (Outlook, error) {
	return outlook(ctx, s.pool, run)
}

func outlook(ctx context.Context, db querier, run string) (o Outlook, err error) {
	o.Counts, err = counts(ctx, db, run)
	if err != nil {
		return o, err
	}
	if err := db.QueryRow(ctx, `SELECT `+spentSQL+` FROM runs r WHERE id = $1`, run).Scan(&o.Spent); err != nil {
		return o, err
	}
	// A job that waits for a need has no key yet, so this goes by stems. It will reuse a rollout with its own pin, if there is one.
	o.Unused, err = list[Unused](ctx, db, `
		WITH stored AS MATERIALIZED (
			SELECT w.id, w.stem, t.pin, t.probe, o.endpoint
			FROM runs r JOIN jobs w ON w.run = r.id AND is_paid(w.scope) JOIN outcomes o ON o.job = w.id AND o.key IS NOT NULL
			JOIN toolsets t ON t.run = w.run AND t.digest = w.toolset
			WHERE r.name = (SELECT name FROM runs WHERE id = $1)),
		nearest AS (
			SELECT DISTINCT ON (j.stem) s.id, s.probe AS was, t.probe, t.spec, s.pin = t.pin AS fits
			FROM jobs j JOIN toolsets t ON t.run = j.run AND t.digest = j.toolset AND t.pin <> ''
			JOIN stored s ON s.stem = j.stem AND s.endpoint IN ('', t.endpoint)
			WHERE j.run = $1 AND is_paid(j.scope) AND j.state <> 'done' AND j.step <> $2 AND may_reuse(j.id, j.run, j.scope)
			ORDER BY j.stem, fits DESC, s.id DESC)
		SELECT was, probe, spec, count(*), coalesce(sum((SELECT kept_usd FROM job_costs WHERE job = n.id)), 0)
		FROM nearest n WHERE NOT fits GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`, run, proto.StepAssess)
	return o, err
}

// Preview says what a run would do, without keeping it. The run is created and admitted with the
// given probes in a transaction that is rolled back, so that a preview and a run cannot disagree.
func (s RunStore) Preview(ctx context.Context, r NewRun, probes map[string]*proto.Probe) (Outlook, error) {
	return s.preview(ctx, r.ID, probes, func(tx pgx.Tx) error { return createRun(ctx, tx, r) })
}

// PreviewContinued is [RunStore.Preview] for what [RunStore.Continue] would do with a run that nobody works on.
func (s RunStore) PreviewContinued(ctx context.Context, run string, probes map[string]*proto.Probe) (Outlook, error) {
	return s.preview(ctx, run, probes, func(tx pgx.Tx) error { return reopen(ctx, tx, run, "resume", nil) })
}

func (s RunStore) preview(ctx context.Context, run string, probes map[string]*proto.Probe, start func(pgx.Tx) error) (Outlook, error) {
	tx, err := s.pool.Begin(ctx)
	if err != nil {
		return Outlook{}, err
	}
	defer func() { _ = tx.Rollback(context.WithoutCancel(ctx)) }()
	if err := start(tx); err != nil {
		return Outlook{}, err
	}
	for digest, p := range probes {
		if p.Problem != "" {
			err = transitions.SkipToolset(ctx, tx,
				jobsql.SkipToolsetParams{Run: run, Toolset: digest, Reason: proto.ReasonToolAbsent, Detail: p.Problem})
		} else {
			_, err = tx.Exec(ctx, pinToolset, run, digest, p.Pin(), proto.Encode(p), p.Endpoint)
		}
		if err != nil {
			return Outlook{}, err
		}
	}
	for moved := true; moved; {
		moved, err = admit(ctx, tx, run)
		if err != nil {
			return Outlook{}, err
		}
	}
	return outlook(ctx, tx, run)
}

package ledger

import "context"

// Step is a step of a toolset's jobs, in the version that they were planned for.
type Step struct {
	Name    string `json:"step"`
	Version int32  `json:"version"`
}

// UpgradeStep lets a later version of a step answer a toolset's jobs, and returns how many are unfinished. Their keys name the
// earlier version, so they leave reuse for good: they take no stored outcome, and no run takes theirs. No model may drive them.
func (l *Ledger) UpgradeStep(ctx context.Context, run, toolset string, to Step) (unfinished int, err error) {
	err = l.pool.QueryRow(ctx, `
		WITH dropped AS (DELETE FROM steps WHERE run = $1 AND toolset = $2 AND step = $3 AND version < $4),
		added AS (INSERT INTO steps VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING),
		upgraded AS (UPDATE jobs SET scope = '`+ScopeNone+`' WHERE run = $1 AND toolset = $2 AND step = $3 RETURNING state)
		SELECT count(*) FROM upgraded WHERE state <> 'done'`, run, toolset, to.Name, to.Version).Scan(&unfinished)
	return unfinished, err
}

package ledger

import "context"

// NoteUnserved records why no worker takes a toolset's jobs, or with "" that one does. [Ledger.Counts] shows it.
func (l *Ledger) NoteUnserved(ctx context.Context, run, toolset, cause string) error {
	// Touching the run changes its [Mark]. It is locked first, as everywhere.
	_, err := l.pool.Exec(ctx, `
		WITH touched AS (UPDATE runs SET state = state WHERE id = $1 RETURNING id)
		UPDATE toolsets SET unserved = $3 WHERE run = (SELECT id FROM touched) AND digest = $2`, run, toolset, cause)
	return err
}

// Unserved returns the causes that are noted for a run, by toolset.
func (l *Ledger) Unserved(ctx context.Context, run string) (causes map[string]string, err error) {
	err = l.pool.QueryRow(ctx, `SELECT jsonb_object_agg(digest, unserved) FROM toolsets WHERE run = $1 AND unserved <> ''`, run).Scan(&causes)
	return causes, err
}

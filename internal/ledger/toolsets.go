package ledger

import (
	"context"
	"time"

	"assay/internal/ledger/jobsql"
	"assay/proto"
)

// ToolsetStore fixes a run's toolsets to versions, and records which of them no worker can run.
type ToolsetStore struct{ pools }

// Toolset is one toolset of a run.
type Toolset struct {
	Digest string
	Spec   *proto.Toolset `db:"-"`
	// Probe is what the run is fixed to; nil until a worker has the tool.
	Probe *proto.Probe `db:"-"`
	// Unserved is how long ago a worker that can run it was last seen.
	Unserved time.Duration
	// Noted is the cause that [ToolsetStore.NoteUnserved] last recorded.
	Noted string
	// Wanted says whether any of its jobs has yet to start, and New whether any has yet to be admitted.
	Wanted, New bool
	// Steps are those of its jobs.
	Steps []Step
}

// Toolsets returns a run's toolsets.
func (s ToolsetStore) Toolsets(ctx context.Context, run string) ([]Toolset, error) {
	// Planner: this looks for one job in each unstarted state in turn, since a plain EXISTS reads them all.
	// The test state <> 'done' repeats the condition of the index jobs_unfinished, which Postgres cannot otherwise use.
	// BETWEEN is as in [JobStore.Ready].
	rows, err := list[struct {
		Toolset
		Pinned                    bool
		EncodedSpec, EncodedProbe []byte
	}](ctx, s.pool, `
		SELECT digest, now() - served_at, unserved, found.state IS NOT NULL, found.state IS NOT DISTINCT FROM 'new',
		       (SELECT jsonb_agg(s ORDER BY step, version) FROM steps s WHERE run = $1 AND toolset = digest), pin <> '', spec, probe
		FROM toolsets LEFT JOIN LATERAL (
			SELECT first.state FROM unnest('{new,waiting,ready}'::text[]) unstarted, LATERAL (
				SELECT state FROM jobs WHERE run = $1 AND state <> 'done' AND state = unstarted
				AND toolset BETWEEN digest AND digest ORDER BY toolset, id LIMIT 1) first
			LIMIT 1) found ON true
		WHERE run = $1 ORDER BY digest`, run)
	if err != nil {
		return nil, err
	}
	toolsets := make([]Toolset, len(rows))
	for i, r := range rows {
		r.Spec, err = proto.Decode[proto.Toolset](r.EncodedSpec)
		if err == nil && r.Pinned {
			r.Probe, err = proto.Decode[proto.Probe](r.EncodedProbe)
		}
		if err != nil {
			return nil, err
		}
		toolsets[i] = r.Toolset
	}
	return toolsets, nil
}

const pinToolset = `
	UPDATE toolsets SET pin = $3, probe = $4, endpoint = $5, served_at = now()
	WHERE run = $1 AND digest = $2 AND pin IN ('', $3) AND endpoint IN ('', $5)`

// Pin fixes a toolset to what a worker found, unless it is fixed already, and notes that it is served.
func (s ToolsetStore) Pin(ctx context.Context, run, toolset string, p *proto.Probe) error {
	_, err := s.pool.Exec(ctx, pinToolset, run, toolset, p.Pin(), nonNil(proto.Encode(p)), p.Endpoint)
	return err
}

// SkipToolset skips the unstarted jobs of a toolset that no worker can run.
func (s ToolsetStore) SkipToolset(ctx context.Context, run, toolset string, why *proto.Skip) error {
	return transitions.SkipToolset(ctx, s.pool,
		jobsql.SkipToolsetParams{Run: run, Toolset: toolset, Reason: why.Reason, Detail: proto.Text(why.Detail)})
}

// Step is a step of a toolset's jobs, in the version that they were planned for.
type Step struct {
	Name    string `json:"step"`
	Version int32  `json:"version"`
}

// UpgradeStep lets a later version of a step answer a toolset's jobs, and returns how many are unfinished. Their keys name the
// earlier version, so they leave reuse for good: they take no stored outcome, and no run takes theirs. No model may drive them.
func (s ToolsetStore) UpgradeStep(ctx context.Context, run, toolset string, to Step) (unfinished int, err error) {
	err = s.pool.QueryRow(ctx, `
		WITH dropped AS (DELETE FROM steps WHERE run = $1 AND toolset = $2 AND step = $3 AND version < $4),
		added AS (INSERT INTO steps VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING),
		upgraded AS (UPDATE jobs SET scope = '`+ScopeNone+`' WHERE run = $1 AND toolset = $2 AND step = $3 RETURNING state)
		SELECT count(*) FROM upgraded WHERE state <> 'done'`, run, toolset, to.Name, to.Version).Scan(&unfinished)
	return unfinished, err
}

// NoteUnserved records why no worker takes a toolset's jobs, or with "" that one does. [Reader.Counts] shows it.
func (s ToolsetStore) NoteUnserved(ctx context.Context, run, toolset, cause string) error {
	// Touching the run changes its [Mark]. It is locked first, as everywhere.
	_, err := s.pool.Exec(ctx, `
		WITH touched AS (UPDATE runs SET state = state WHERE id = $1 RETURNING id)
		UPDATE toolsets SET unserved = $3 WHERE run = (SELECT id FROM touched) AND digest = $2`, run, toolset, cause)
	return err
}

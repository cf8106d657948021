package ledger

import (
	"context"
	"time"

	"assay/proto"
)

// WorkerStore registers workers and their probes, and removes those that die or keep failing.
type WorkerStore struct{ pools }

// DefaultLease is how long a worker keeps its jobs without renewing.
const DefaultLease = 15 * time.Second

// Worker is a worker as it registers itself.
type Worker struct {
	ID   string `json:"worker"`
	Pool string `json:"-"`
	Host string `json:"host"`
	// Slots is how many jobs it has room for at once.
	Slots int `json:"slots"`
	// Resting says why the worker takes no jobs; it is empty while it does.
	Resting string `json:"resting,omitempty"`
	// Doubted says that it has been losing jobs, and gets more only where no other worker can take them.
	Doubted bool `json:"doubted,omitempty"`
	// Versions are those of its steps.
	Versions proto.Versions `json:"-"`
	// Repos are the repositories that it last worked on. [WorkerStore.WorkerRepos] reads them.
	Repos []string `json:"-" db:"-"`
}

// HeldJob is a job that the ledger counts as running on a worker.
type HeldJob struct {
	Job      int64
	Fence    int32
	RunState string
}

// Renew registers a worker or extends its lease, and returns the jobs that are still its own.
// It has connections of its own, so nothing else that the process does can cost it its jobs.
func (s WorkerStore) Renew(ctx context.Context, w Worker, lease time.Duration) ([]HeldJob, error) {
	_, err := s.leases.Exec(ctx, `
		INSERT INTO workers (id, pool, host, slots, resting, lease_until, repos, versions)
		VALUES ($1, $2, $3, $4, $5, now() + $6::interval, $7, $8)
		ON CONFLICT (id) DO UPDATE SET (slots, resting, lease_until, repos, renewed_at) =
			(excluded.slots, excluded.resting, excluded.lease_until, excluded.repos, now())`,
		w.ID, w.Pool, w.Host, w.Slots, proto.Text(w.Resting), lease, nonNil(w.Repos), w.Versions)
	if err != nil {
		return nil, err
	}
	return list[HeldJob](ctx, s.leases, `
		SELECT j.id, j.fence, (SELECT state FROM runs WHERE id = j.run) FROM jobs j WHERE j.worker = $1 AND j.state = 'running'`, w.ID)
}

// Workers returns the live workers of a pool.
func (s WorkerStore) Workers(ctx context.Context, pool string) ([]Worker, error) {
	return list[Worker](ctx, s.pool, `
		SELECT id, pool, host, slots, CASE
			WHEN now() - renewed_at > (lease_until - renewed_at) / 3 THEN 'it has stopped renewing its lease'
			WHEN out_until > now() THEN out_detail || to_char(out_until AT TIME ZONE 'UTC', '"; it is tried again at "HH24:MI:SS" UTC"')
			ELSE resting END, `+doubtedSQL+`, versions
		FROM workers w WHERE pool = $1 AND lease_until > now() ORDER BY started_at, id`, pool)
}

// WorkerRepos returns the repositories that a worker last worked on.
func (s WorkerStore) WorkerRepos(ctx context.Context, worker string) (repos []string, err error) {
	err = s.pool.QueryRow(ctx, `SELECT ARRAY (SELECT unnest(repos) FROM workers WHERE id = $1)`, worker).Scan(&repos)
	return repos, err
}

// Load is how many jobs of a run and toolset a worker runs or has tickets for.
type Load struct {
	Worker, Run, Toolset string
	Jobs                 int
	// Alone says that one of them must have the worker to itself.
	Alone bool
}

// Loads returns the jobs that the workers of a pool have.
func (s WorkerStore) Loads(ctx context.Context, pool string) ([]Load, error) {
	return list[Load](ctx, s.pool, `
		SELECT w.id, j.run, j.toolset, count(*), max(j.deaths) >= `+aloneAfter+`
		FROM workers w, LATERAL (
			SELECT run, toolset, deaths FROM jobs WHERE worker = w.id AND state = 'running'
			UNION ALL SELECT run, toolset, deaths FROM tickets WHERE worker = w.id OFFSET 0) j
		WHERE w.pool = $1 GROUP BY 1, 2, 3`, pool)
}

// Unprobed is a toolset of a run that a worker should look for.
type Unprobed struct {
	Run, Digest string
	// Spec is an encoded [proto.Toolset].
	Spec []byte
}

// Unprobed returns the toolsets of a pool's active runs that a worker has not looked for, or not since the
// time given, so that a tool installed or upgraded meanwhile is noticed.
func (s WorkerStore) Unprobed(ctx context.Context, pool, worker string, maxAge time.Duration) ([]Unprobed, error) {
	return list[Unprobed](ctx, s.pool, `
		SELECT r.id, t.digest, t.spec FROM runs r JOIN toolsets t ON t.run = r.id
		WHERE r.pool = $1 AND r.state = 'active' AND NOT EXISTS (
			SELECT FROM probes p WHERE p.worker = $2 AND p.toolset = t.digest AND p.at > now() - $3::interval)`, pool, worker, maxAge)
}

// AddProbe records what a worker found when it looked for a toolset.
func (s WorkerStore) AddProbe(ctx context.Context, worker, toolset string, p *proto.Probe) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO probes (worker, toolset, probe, pin) VALUES ($1, $2, $3, $4)
		ON CONFLICT (worker, toolset) DO UPDATE SET probe = excluded.probe, pin = excluded.pin, at = now()`,
		worker, toolset, nonNil(proto.Encode(p)), p.Pin())
	return err
}

// Offer is a worker's answer to whether it can run a toolset.
type Offer struct {
	Worker, Toolset string
	Probe           *proto.Probe
	// Current says that the worker has this program's version of every step.
	Current bool
}

// Offers returns the probes of a pool's live workers, from the longest-serving worker on.
func (s WorkerStore) Offers(ctx context.Context, pool string) ([]Offer, error) {
	rows, err := list[struct {
		Worker, Toolset string
		Probe           []byte
		Current         bool
	}](ctx, s.pool, `
		SELECT w.id, p.toolset, p.probe, w.versions IS NOT DISTINCT FROM $2 FROM workers w JOIN probes p ON p.worker = w.id
		WHERE w.pool = $1 AND w.lease_until > now() ORDER BY w.started_at, w.id`, pool, proto.OwnVersions)
	if err != nil {
		return nil, err
	}
	offers := make([]Offer, len(rows))
	for i, r := range rows {
		probe, err := proto.Decode[proto.Probe](r.Probe)
		if err != nil {
			return nil, err
		}
		offers[i] = Offer{r.Worker, r.Toolset, probe, r.Current}
	}
	return offers, nil
}

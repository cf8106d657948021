package ledger

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"assay/internal/ledger/jobsql"
	"assay/proto"
)

// chunkJobs is how many jobs are sent to Postgres at a time.
const chunkJobs = 2000

// addWork stores work, after the statements that are in b.
func addWork(ctx context.Context, tx pgx.Tx, b *pgx.Batch, run string, w Work) error {
	var sending errgroup.Group // Postgres stores one chunk while the next is drafted
	sending.SetLimit(1)
	defer func() { _ = sending.Wait() }()
	c, stored := new(chunk), map[string]bool{}
	flush := func() {
		for digest, t := range w.Toolsets { // drafting adds to them
			if p := w.Pins[digest]; !stored[digest] {
				stored[digest] = true
				b.Queue(`INSERT INTO toolsets (run, digest, spec, agent, pin, probe, endpoint) VALUES ($1, $2, $3, $4, $5, $6, $7)
					ON CONFLICT DO NOTHING`,
					run, digest, proto.Encode(t), t.Arm.GetAgent() != nil, p.Pin(), nonNil(proto.Encode(p)), p.GetEndpoint())
			}
		}
		c.queue(b, run, w.Toolsets)
		full := b
		sending.Go(func() error { return tx.SendBatch(ctx, full).Close() })
		b, c = new(pgx.Batch), new(chunk)
	}
	if w.State != "" {
		b.Queue(stopRun, run, w.State, w.Why.Reason, proto.Text(w.Why.Detail))
	}
	for t := range w.Tasks {
		if err := c.add(run, t); err != nil {
			return err
		}
		if len(c.jobs.Tasks) >= chunkJobs {
			flush()
		}
	}
	flush()
	return sending.Wait()
}

// chunk is tasks and jobs, by column.
type chunk struct {
	numbers, suites []int
	ids, repos      []string
	tasks           [][]byte
	jobs            jobsql.AddJobsParams
	// after must follow the rows.
	after pgx.Batch
}

func (c *chunk) add(run string, t TaskDraft) error {
	if t.Stored == 0 {
		c.numbers, c.suites, c.tasks = append(c.numbers, t.N), append(c.suites, t.Suite), append(c.tasks, nonNil(proto.Encode(t.Task)))
		c.ids, c.repos = append(c.ids, t.Task.Id), append(c.repos, t.Task.Repo.GetName())
	}
	why := t.Task.Skip
	if why != nil {
		queue(&c.after, transitions.SkipTask, jobsql.SkipTaskParams{Run: run, Task: int32(t.N), Reason: why.Reason, Detail: why.Detail})
	}
	var needed []int
	for _, j := range t.Jobs {
		needed = append(needed, j.Needs...)
	}
	slices.Sort(needed)
	// A stored job may yet end, or end again after a resume, and must then wake those that need it.
	if t.Stored > 0 && len(needed) > 0 {
		c.after.Queue(`UPDATE jobs SET needed = true WHERE run = $1 AND task = $2 AND n = ANY ($3) AND NOT needed`, run, t.N, needed)
	}
	for i, j := range t.Jobs {
		stem, err := hex.DecodeString(j.Stem)
		if err != nil {
			return fmt.Errorf("stem of a job of %s: %w", t.Task.Id, err)
		}
		p, n := &c.jobs, t.Stored+i
		_, isNeeded := slices.BinarySearch(needed, n)
		p.Suites, p.Tasks, p.Numbers = append(p.Suites, int32(t.Suite)), append(p.Tasks, int32(t.N)), append(p.Numbers, int32(n))
		p.Steps, p.Arms, p.Rollouts = append(p.Steps, j.Step), append(p.Arms, j.Arm), append(p.Rollouts, int32(j.Rollout))
		p.Toolsets, p.Stems, p.Scopes = append(p.Toolsets, j.Toolset), append(p.Stems, nonNil(stem)), append(p.Scopes, j.Scope)
		p.Needs = append(p.Needs, "{"+strings.Join(column(j.Needs, strconv.Itoa), ",")+"}") // Postgres has no ragged arrays
		p.ReadsNeeds, p.Needed = append(p.ReadsNeeds, j.ReadsNeeds), append(p.Needed, isNeeded)
		p.Held, p.Free = append(p.Held, t.Held && why == nil), append(p.Free, !t.Held && why == nil && len(j.Needs) == 0)
	}
	return nil
}

func (c *chunk) queue(b *pgx.Batch, run string, toolsets map[string]*proto.Toolset) {
	b.Queue(`INSERT INTO tasks (run, n, suite, id, repo, data)
		SELECT $1, unnest($2::integer[]), unnest($3::integer[]), unnest($4::text[]), unnest($5::text[]), unnest($6::bytea[])`,
		run, c.numbers, c.suites, c.ids, c.repos, c.tasks)
	c.jobs.Run = run
	queue(b, transitions.AddJobs, c.jobs)
	b.QueuedQueries = append(b.QueuedQueries, c.after.QueuedQueries...)
	used := map[[2]string]bool{}
	for i, step := range c.jobs.Steps {
		if toolset := c.jobs.Toolsets[i]; !used[[2]string{toolset, step}] {
			used[[2]string{toolset, step}] = true
			// This program made the stems, so they have its versions.
			b.Queue(`INSERT INTO steps VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
				run, toolset, step, proto.OwnVersions.Of(step, toolsets[toolset].GetArm().GetKind()))
		}
	}
}

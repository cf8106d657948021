package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"assay/internal/fault"
	"assay/proto"
)

// ReasonNotAsked is why a rescored run skips a task that only its new truth makes worth asking.
const ReasonNotAsked = "not-asked"

// refuseCopy keeps a run that was imported or rescored from ever running a job.
func refuseCopy(ctx context.Context, tx pgx.Tx, run string) error {
	var copied string
	if err := tx.QueryRow(ctx, `SELECT coalesce(min(copied), '') FROM runs WHERE id = $1`, run).Scan(&copied); err != nil || copied == "" {
		return err
	}
	return fault.Inputf("run %s is a copy (%s), which runs no jobs; use `assay run` with its sweep", run, copied)
}

// Rescored is a finished run under another truth or other gates.
type Rescored struct {
	Plan *proto.Plan
	// Tasks replace the run's, and Skips the outcomes of a task's jobs, by the task's number.
	Tasks map[int]*proto.Task
	Skips map[int]*proto.Skip
}

// copiedJobs joins each job `was` of run $1 to its copy j in run $2.
const copiedJobs = ` FROM jobs was JOIN jobs j ON was.run = $1 AND j.run = $2 AND j.task = was.task AND j.n = was.n
	JOIN outcomes o ON o.job = was.id `

// copyRun are the statements that copy run $1 as run $2. The copy's outcomes point to the jobs that did the work.
var copyRun = []string{
	`INSERT INTO runs (id, name, identity, pool, state, plan, priority, fresh, attempts, budget, budget_usd, rehearsal, finished_at, copied)
	 SELECT $2, name, '', 'copy', state, '', priority, fresh, attempts, budget, budget_usd, rehearsal, clock_timestamp(), 'rescore'
	 FROM runs WHERE id = $1`,
	`INSERT INTO suites SELECT $2, n, name, settings, false FROM suites WHERE run = $1`,
	`INSERT INTO tasks SELECT $2, n, suite, id, repo, data FROM tasks WHERE run = $1`,
	`INSERT INTO toolsets (run, digest, spec, pin, probe, agent) SELECT $2, digest, spec, pin, probe, agent FROM toolsets WHERE run = $1`,
	`INSERT INTO jobs (run, suite, task, n, step, arm, rollout, toolset, needs, reads_needs, needed, stem, scope, state)
	 SELECT $2, suite, task, n, step, arm, rollout, toolset, needs, reads_needs, false, stem, scope, 'done'
	 FROM jobs WHERE run = $1 ORDER BY id`,
	`INSERT INTO outcomes (job, class, reason, detail, blocks_reason, blocks_detail, digest, data, source)
	 SELECT j.id, o.class, o.reason, o.detail, o.blocks_reason, o.blocks_detail, o.digest, o.data, coalesce(o.source, was.id)` + copiedJobs,
	// What a job spent before it reused another's outcome, or on one that was thrown out, is part of its cost, and no pointer leads there.
	`INSERT INTO spend (id, run, job, fence, model, input, output, cache_read, cache_write, usd, estimated, at, repeated, discarded)
	 SELECT j.run || '/' || s.id, j.run, j.id, s.fence, s.model, s.input, s.output, s.cache_read, s.cache_write, s.usd, s.estimated, s.at,
	        true, s.discarded` + copiedJobs + `JOIN spend s ON s.job = was.id WHERE o.source <> was.id OR s.discarded`,
}

// Rescore stores a changed copy of a finished run, and returns the copy's id.
func (s ArchiveStore) Rescore(ctx context.Context, run string, r Rescored) (string, error) {
	id := NewRunID()
	err := s.inTx(ctx, func(tx pgx.Tx) error {
		var done bool
		if err := tx.QueryRow(ctx, `SELECT state = 'done' FROM runs WHERE id = $1 FOR SHARE`, run).Scan(&done); err != nil {
			return err
		} else if !done {
			return fault.Inputf("run %s is unfinished; "+
				"`assay run` with the sweep finishes it under the new truth and gates, and reuses what it has", run)
		}
		var b pgx.Batch
		for _, statement := range copyRun {
			b.Queue(statement, run, id)
		}
		b.Queue(`UPDATE runs SET plan = $2 WHERE id = $1`, id, proto.Encode(r.Plan))
		for n, task := range r.Tasks {
			b.Queue(`UPDATE tasks SET data = $3 WHERE run = $1 AND n = $2`, id, n, proto.Encode(task))
		}
		for n, skip := range r.Skips {
			b.Queue(`UPDATE outcomes SET class = 'skipped', reason = $3, detail = $4, data = ''
				WHERE job IN (SELECT id FROM jobs WHERE run = $1 AND task = $2)`,
				id, n, skip.Reason, skip.Detail)
		}
		return wrap("store the rescored run", tx.SendBatch(ctx, &b).Close())
	})
	return id, err
}

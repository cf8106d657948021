package ledger

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/internal/ledger/jobsql"
	"assay/proto"
)

// The results of an attempt that are not classes.
const (
	AttemptHandedBack = "handed-back"
	AttemptExpired    = "expired"
	AttemptStale      = "stale"
)

// firstRetryWait is how long a job rests after its first lost attempt; each further one quadruples it.
const (
	firstRetryWait = 250 * time.Millisecond
	lastRetryWait  = time.Minute
)

// lockedJob is what Complete must know of a job to decide what a completion does to it.
type lockedJob struct {
	ID                 int64
	Run, State, Scope  string
	Fence, Reported    int32
	Failures, Attempts int32
	Key                []byte
	// Unanswered says that the job is done, but lost or skipped.
	Unanswered bool
	// Agent says that a model drives it.
	Agent bool
	// Endpoint is where its run calls the model.
	Endpoint string
}

// takes reports whether a completion may move the job. One that was reclaimed but not claimed again
// still has the attempt's fence, so late work counts; an answer does even if the job was given up meanwhile.
func (j *lockedJob) takes(c *proto.Completion) bool {
	if c.Fence != j.Fence || j.Reported >= c.Fence || j.Key == nil {
		return false
	}
	return j.State != "done" || (j.Unanswered && c.Outcome.Class == proto.Class_CLASS_SCORED && !c.HandedBack)
}

// move is a completion with the current fence, with its effect on the job.
type move struct {
	*proto.Completion
	job   *lockedJob
	state string
	wait  time.Duration
}

// Complete records how attempts ended, each wholly or not at all. Every attempt is kept, but only one that
// has its job's current fence moves the job: to its outcome, or back in line while it has attempts left.
// Repeating a call changes nothing.
func (s JobStore) Complete(ctx context.Context, cs []*proto.Completion) error {
	for _, c := range cs {
		for _, blob := range c.Blobs {
			if _, err := BlobStore(s).PutBlob(ctx, bytes.NewReader(blob)); err != nil {
				return err
			}
		}
	}
	rest, err := s.scorePlain(ctx, cs)
	if err == nil && len(rest) > 0 {
		err = s.inTx(ctx, func(tx pgx.Tx) error { return complete(ctx, tx, rest) })
	}
	return wrap("record outcomes", err)
}

// scorePlain records completions in one statement if all are plain answers, and returns those that are left, such as the late ones.
func (s JobStore) scorePlain(ctx context.Context, cs []*proto.Completion) ([]*proto.Completion, error) {
	// Jobs are locked in the order of their numbers, as everywhere.
	sorted := slices.SortedFunc(slices.Values(cs), func(a, b *proto.Completion) int { return cmp.Compare(a.Job, b.Job) })
	var p jobsql.ScoreJobsParams
	for i, c := range sorted {
		o := c.Outcome
		if o.Class != proto.Class_CLASS_SCORED || o.Reason != "" || o.Detail != "" || o.Blocks != nil || o.TimedOut ||
			c.HandedBack || c.Pause != nil || len(c.Spend) > 0 || (i > 0 && sorted[i-1].Job == c.Job) {
			return cs, nil
		}
		p.IDs, p.Runs, p.Fences = append(p.IDs, c.Job), append(p.Runs, c.Run), append(p.Fences, c.Fence)
		p.Workers, p.Elapsed = append(p.Workers, c.Worker), append(p.Elapsed, c.ElapsedMs)
		p.Digests, p.Outcomes = append(p.Digests, o.Digest), append(p.Outcomes, proto.Encode(o))
	}
	scored, err := jobsReturned(ctx, s.pool, new(pgx.Batch), transitions.ScoreJobs, p)
	return slices.DeleteFunc(sorted, func(c *proto.Completion) bool { return scored[c.Job] }), err
}

func complete(ctx context.Context, tx pgx.Tx, cs []*proto.Completion) error {
	locked, err := list[lockedJob](ctx, tx, `
		SELECT id, run, state, scope, fence, reported, failures, (SELECT attempts FROM runs r WHERE r.id = run), key,
		       state = 'done' AND coalesce((SELECT class <> 'scored' FROM outcomes WHERE job = j.id), false),
		       EXISTS (SELECT FROM toolsets t WHERE t.run = j.run AND t.digest = j.toolset AND t.agent),
		       coalesce((SELECT endpoint FROM toolsets t WHERE t.run = j.run AND t.digest = j.toolset), '')
		FROM jobs j WHERE id = ANY ($1) ORDER BY id FOR UPDATE`, column(cs, (*proto.Completion).GetJob))
	if err != nil {
		return err
	}
	jobs := make(map[int64]*lockedJob, len(locked))
	for i := range locked {
		jobs[locked[i].ID] = &locked[i]
	}
	var b pgx.Batch
	var moves, finals []move
	var kept []*proto.Completion
	results := map[*proto.Completion]string{}
	seen := map[[2]int64]bool{}
	for _, c := range cs {
		job, attempt := jobs[c.Job], [2]int64{c.Job, int64(c.Fence)}
		if job == nil || job.Run != c.Run || seen[attempt] {
			continue
		}
		seen[attempt] = true
		kept = append(kept, c)
		for _, s := range c.Spend {
			b.Queue(addSpend, spendArgs(c.Run, c.Job, c.Fence, s)...)
		}
		if !job.takes(c) {
			results[c] = AttemptStale
			continue
		}
		if job.Unanswered {
			queueLateAnswer(&b, job)
		}
		results[c] = c.Outcome.Class.Word()
		if c.HandedBack {
			results[c] = AttemptHandedBack
		}
		again, err := deservesSecondOpinion(ctx, tx, c, job)
		if err != nil {
			return err
		}
		t := decide(c, job, again)
		moves = append(moves, t)
		if t.state == "done" {
			finals = append(finals, t)
		}
		if c.Pause != nil {
			b.Queue(`UPDATE runs SET state = 'paused', reason = $2, detail = $3 WHERE id = $1 AND state = 'active'`,
				job.Run, c.Pause.Reason, c.Pause.Detail)
		}
	}
	queueAttempts(&b, kept, results)
	queueMoves(&b, moves)
	queueOutcomes(&b, finals)
	queueLosses(&b, moves)
	for _, t := range moves {
		if t.job.Agent && isLoss(t.Completion) {
			queueStreakCheck(&b, t.Completion)
		}
	}
	return tx.SendBatch(ctx, &b).Close()
}

// queueLateAnswer makes way for the answer to a job that was given up. If other jobs need it,
// the dispatcher is to put them back in line, so a run that has finished without them goes on.
func queueLateAnswer(b *pgx.Batch, job *lockedJob) {
	b.Queue(`DELETE FROM outcomes WHERE job = $1`, job.ID)
	b.Queue(`
		WITH answered AS (UPDATE jobs SET late = true, announced = false WHERE id = $1 AND needed RETURNING run)
		UPDATE runs SET state = CASE state WHEN 'done' THEN 'active' ELSE state END,
		                finished_at = CASE WHEN state <> 'done' THEN finished_at END
		WHERE id = (SELECT run FROM answered)`, job.ID)
}

func decide(c *proto.Completion, job *lockedJob, secondOpinion bool) move {
	t := move{Completion: c, job: job, state: "done", wait: time.Duration(c.WaitMs) * time.Millisecond}
	switch {
	case c.HandedBack:
		t.state = "ready"
	case c.Outcome.Class == proto.Class_CLASS_LOST:
		job.Failures++
		if job.Failures < job.Attempts || secondOpinion {
			t.state = "ready"
			t.wait = max(t.wait, min(firstRetryWait<<(2*min(job.Failures-1, 8)), lastRetryWait))
		}
	}
	return t
}

func queueAttempts(b *pgx.Batch, cs []*proto.Completion, results map[*proto.Completion]string) {
	b.Queue(`
		INSERT INTO attempts (job, fence, worker, elapsed_ms, result, reason, detail, outcome)
		SELECT * FROM unnest($1::bigint[], $2::integer[], $3::text[], $4::bigint[], $5::text[], $6::text[], $7::text[], $8::bytea[])
		ON CONFLICT (job, fence) DO UPDATE SET (ended_at, elapsed_ms, result, reason, detail, outcome) =
			(now(), excluded.elapsed_ms, excluded.result, excluded.reason, excluded.detail, excluded.outcome)
		WHERE attempts.result = '`+AttemptExpired+`'`,
		column(cs, (*proto.Completion).GetJob), column(cs, (*proto.Completion).GetFence),
		column(cs, (*proto.Completion).GetWorker), column(cs, (*proto.Completion).GetElapsedMs),
		column(cs, func(c *proto.Completion) string { return results[c] }),
		column(cs, func(c *proto.Completion) string { return c.Outcome.Reason }),
		column(cs, func(c *proto.Completion) string { return c.Outcome.Detail }),
		column(cs, func(c *proto.Completion) []byte { return nonNil(proto.Encode(c.Outcome)) }))
}

func queueMoves(b *pgx.Batch, ts []move) {
	queue(b, transitions.CompleteJobs, jobsql.CompleteJobsParams{
		IDs:      column(ts, move.GetJob),
		States:   column(ts, func(t move) string { return t.state }),
		Failures: column(ts, func(t move) int32 { return t.job.Failures }),
		Waits:    column(ts, func(t move) time.Duration { return t.wait }),
	})
}

func queueOutcomes(b *pgx.Batch, ts []move) {
	b.Queue(`
		INSERT INTO outcomes (job, class, reason, detail, blocks_reason, blocks_detail, digest, data, key, scope, endpoint)
		SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[],
		                     $8::bytea[], $9::bytea[], $10::text[], $11::text[])`,
		column(ts, move.GetJob),
		column(ts, func(t move) string { return t.Outcome.Class.Word() }),
		column(ts, func(t move) string { return t.Outcome.Reason }),
		column(ts, func(t move) string { return t.Outcome.Detail }),
		column(ts, func(t move) string { return t.Outcome.Blocks.GetReason() }),
		column(ts, func(t move) string { return t.Outcome.Blocks.GetDetail() }),
		column(ts, func(t move) string { return t.Outcome.Digest }),
		column(ts, func(t move) []byte { return proto.Encode(t.Outcome) }),
		column(ts, move.reusableKey),
		column(ts, func(t move) string { return t.job.Scope }),
		column(ts, func(t move) string { return t.job.Endpoint }))
}

// reusableKey is the job's key if later runs may take this outcome as their own, else nil.
// A timeout says as much about the machine as about the tool, so only a paid one is kept.
func (t move) reusableKey() []byte {
	o, scope := t.Outcome, t.job.Scope
	if o.Class != proto.Class_CLASS_SCORED || scope == ScopeNone || (o.TimedOut && scope == ScopeAny) {
		return nil
	}
	return t.job.Key
}

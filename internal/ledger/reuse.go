package ledger

// The rule for reuse, as parts of statements in which j is a job with its key.

// Who may reuse a job's outcome. See also [SweepScope].
const (
	ScopeNone = ""
	ScopeAny  = "*"
)

const sweepScope = "sweep:"

// SweepScope marks a job as paid, and lets only later runs of the named sweep reuse its outcome. A try reuses none.
func SweepScope(name string) string { return sweepScope + name }

const (
	// isPaid holds if j calls the real model.
	isPaid = `starts_with(j.scope, '` + sweepScope + `')`

	// mayReuse holds if j may take the work of another job. A try, a fresh run and a job whose outcome was
	// thrown out take none, and a schedule's run none that was paid for.
	mayReuse = `(j.scope <> '' AND NOT starts_with(j.scope, '` + sweepScope + TryPrefix + `')
		AND NOT (SELECT own.fresh OR (own.schedule <> '' AND ` + isPaid + `) FROM runs own WHERE own.id = j.run)
		AND (SELECT count(*) FROM discards WHERE discards.job = j.id) = 0)`

	// endpointOfJob is the address at which j calls the model, or empty.
	endpointOfJob = `(SELECT endpoint FROM toolsets WHERE run = j.run AND digest = j.toolset)`

	// isSameWork holds if w, an outcome, a checkpoint or a job, is for the question that j asks.
	// Work of an unknown endpoint is taken to be of j's.
	isSameWork = `(w.key = j.key AND w.scope = j.scope AND (w.endpoint = '' OR w.endpoint = ` + endpointOfJob + `))`

	// reusableOutcome is the number of the job whose outcome j takes as its own, or null.
	reusableOutcome = `CASE WHEN ` + mayReuse + ` THEN (
		SELECT w.job FROM outcomes w WHERE ` + isSameWork + ` ORDER BY w.job DESC LIMIT 1) END`

	// continuesFrom holds if j may continue from the checkpoint w: its own, or that of an unfinished rollout of another run.
	continuesFrom = `(` + isSameWork + ` AND (w.job = j.id OR (` + mayReuse + `
		AND (SELECT began.run FROM jobs began WHERE began.id = w.job) <> j.run
		AND NOT EXISTS (SELECT FROM outcomes WHERE outcomes.job = w.job AND outcomes.class = 'scored'))))`

	// isBeingBought holds if a live worker is paying for the outcome that j would reuse.
	isBeingBought = `CASE WHEN ` + isPaid + ` AND ` + mayReuse + ` THEN EXISTS (
		SELECT FROM (
			SELECT held.key, held.scope, t.endpoint FROM workers
			JOIN jobs held ON held.worker = workers.id AND held.state IN ('queued', 'running')
			JOIN toolsets t ON t.run = held.run AND t.digest = held.toolset
			WHERE workers.lease_until > now()) w
		WHERE ` + isSameWork + `) ELSE false END`
)

package ledger

// Who may reuse a job's outcome. See also [SweepScope]. The SQL functions in migrations/00013_reuse.sql apply the rule.
const (
	ScopeNone = ""
	ScopeAny  = "*"
)

// SweepScope marks a job as paid, and lets only later runs of the named sweep reuse its outcome. A try reuses none.
func SweepScope(name string) string { return "sweep:" + name }

// isSameWork is true if w, an outcome or a checkpoint, is for the question that job j asks.
const isSameWork = `is_same_work(w.key, w.scope, w.endpoint, j.key, j.scope, j.run, j.toolset)`

// continuesFrom is true if job j may continue from checkpoint w: its own, or that of an unfinished rollout of another run.
const continuesFrom = `(` + isSameWork + ` AND (w.job = j.id OR (may_reuse(j.id, j.run, j.scope)
	AND (SELECT began.run FROM jobs began WHERE began.id = w.job) <> j.run
	AND NOT EXISTS (SELECT FROM outcomes WHERE outcomes.job = w.job AND outcomes.class = 'scored'))))`

package ledger

import "strings"

// kind is one kind of row in an archive. Its fields are the archive's format, whatever becomes of the schema.
type kind struct {
	name string
	// fields are names with their types.
	fields string
	// from is where the rows of run $1 are, with their order.
	from string
	// insert stores the rows x as those of run $1. The table ids gives each old job number a new one.
	insert string
}

const (
	// origins are the jobs that did run $1's work, and payers those too whose spend is part of its cost.
	origins = `SELECT unnest(ARRAY[j.id, o.source]) FROM jobs j LEFT JOIN outcomes o ON o.job = j.id WHERE j.run = $1`
	payers  = origins + ` UNION SELECT unnest(earlier) FROM checkpoints WHERE job IN (` + origins + `)`
)

// kinds leave out every key, so that no imported outcome or checkpoint is ever reused.
// A job of another run, whose outcome or spend the run shares, gets a number but no row.
var kinds = []kind{{
	"run", `name text, state text, reason text, detail text, plan bytea, priority integer, fresh boolean, attempts integer,
		budget bytea, budget_usd float8, rehearsal boolean, created_at timestamptz, finished_at timestamptz`,
	`runs WHERE id = $1`,
	`INSERT INTO runs (name, state, reason, detail, plan, priority, fresh, attempts, budget, budget_usd, rehearsal,
		created_at, finished_at, id, identity, pool, copied)
	 SELECT x.*, $1, '', 'copy', 'archive' FROM x`,
}, {
	"suite", `n integer, name text, settings bytea`, `suites WHERE run = $1 ORDER BY n`,
	`INSERT INTO suites (n, name, settings, run, open) SELECT x.*, $1, false FROM x`,
}, {
	"toolset", `digest text, spec bytea, pin text, probe bytea, agent boolean`, `toolsets WHERE run = $1 ORDER BY digest`,
	`INSERT INTO toolsets (digest, spec, pin, probe, agent, run) SELECT x.*, $1 FROM x`,
}, {
	"task", `n integer, suite integer, id text, repo text, data bytea`, `tasks WHERE run = $1 ORDER BY n`,
	`INSERT INTO tasks (n, suite, id, repo, data, run) SELECT x.*, $1 FROM x`,
}, {
	"job", `id bigint, suite integer, task integer, n integer, step text, arm text, rollout integer, toolset text,
		needs integer[], scope text, state text`,
	`jobs WHERE run = $1 ORDER BY id`,
	`INSERT INTO jobs (id, run, suite, task, n, step, arm, rollout, toolset, needs, scope, state, reads_needs, needed, stem)
	 OVERRIDING SYSTEM VALUE
	 SELECT ids.new, $1, suite, task, n, step, arm, rollout, toolset, needs, scope,
	     CASE state WHEN 'done' THEN state ELSE 'new' END, false, false, ''
	 FROM x JOIN ids ON ids.old = x.id`,
}, {
	// The first number in the detail of a job whose need was lost is that need's, and is renumbered too.
	"outcome", `job bigint, class text, reason text, detail text, blocks_reason text, blocks_detail text,
		digest text, data bytea, source bigint`,
	`outcomes WHERE job IN (SELECT id FROM jobs WHERE run = $1) ORDER BY job`,
	`INSERT INTO outcomes (job, class, reason, blocks_reason, blocks_detail, digest, data, source, detail)
	 SELECT ids.new, class, reason, blocks_reason, blocks_detail, digest, data, (SELECT new FROM ids WHERE old = source),
	        coalesce((SELECT regexp_replace(detail, '\d+', new::text) FROM ids
	                  WHERE reason = '` + ReasonNeedFailed + `' AND old = substring(detail FROM '\d{1,18}')::bigint), detail)
	 FROM x JOIN ids ON ids.old = x.job`,
}, {
	"attempt", `job bigint, fence integer, worker text, ended_at timestamptz, elapsed_ms bigint, result text,
		reason text, detail text, outcome bytea`,
	`attempts WHERE job IN (` + origins + `) ORDER BY job, fence`,
	`INSERT INTO attempts (job, fence, worker, ended_at, elapsed_ms, result, reason, detail, outcome)
	 SELECT ids.new, fence, worker, ended_at, elapsed_ms, result, reason, detail, outcome FROM x JOIN ids ON ids.old = x.job`,
}, {
	// The rows keep their order, in which a job's dollars are summed.
	"spend", `id text, job bigint, fence integer, model text, input bigint, output bigint, cache_read bigint, cache_write bigint,
		usd float8, estimated boolean, at timestamptz, repeated boolean, discarded boolean`,
	`spend WHERE job IN (` + payers + `) ORDER BY job, ctid`,
	`INSERT INTO spend (id, run, job, fence, model, input, output, cache_read, cache_write, usd, estimated, at, repeated, discarded)
	 SELECT $1 || '/' || id, $1, (SELECT new FROM ids WHERE old = job), fence, model, input, output, cache_read, cache_write,
	     usd, estimated, at, repeated,
	        coalesce(discarded, false) FROM x`,
}, {
	"discard", `job bigint, at timestamptz, why text, data bytea`, `discards WHERE job IN (` + origins + `) ORDER BY job, at`,
	`INSERT INTO discards (job, at, why, data) SELECT ids.new, at, why, data FROM x JOIN ids ON ids.old = x.job`,
}, {
	"continuation", `job bigint, earlier bigint[]`, `checkpoints WHERE job IN (` + origins + `) AND earlier <> '{}' ORDER BY job`,
	`INSERT INTO checkpoints (job, key, scope, data, earlier)
	 SELECT ids.new, '', '', '', ARRAY (SELECT new FROM ids WHERE old = ANY (earlier) ORDER BY 1) FROM x JOIN ids ON ids.old = x.job`,
}}

// chunks is the kind whose rows are those of the blobs $1. An empty blob has one row, without data.
var chunks = kind{
	"chunk", `id text, size bigint, n integer, data bytea`,
	`blobs LEFT JOIN blob_chunks ON blob = id WHERE id = ANY ($1) ORDER BY id, n`,
	`, added AS (INSERT INTO blobs (id, size) SELECT DISTINCT id, size FROM x ORDER BY id ON CONFLICT DO NOTHING RETURNING id)
	 INSERT INTO blob_chunks SELECT id, n, data FROM x JOIN added USING (id) WHERE data IS NOT NULL`,
}

// export is the query for the kind's lines.
func (k kind) export() string {
	var names []string
	for field := range strings.SplitSeq(k.fields, ",") {
		names = append(names, strings.Fields(field)[0])
	}
	return `SELECT '{"kind":"` + k.name + `","row":' || row_to_json(x) || '}' FROM (SELECT ` +
		strings.Join(names, ", ") + ` FROM ` + k.from + `) x`
}

// staged begins a statement in which x are the kind's rows, as read from an archive. $1 is the run.
func (k kind) staged() string {
	return `WITH x AS NOT MATERIALIZED (SELECT x.* FROM staged, jsonb_to_record(staged.fields) x (` + k.fields + `)
		WHERE staged.kind = '` + k.name + `' AND $1::text <> '' ORDER BY staged.line) `
}

const numberJobs = `
	CREATE TEMPORARY TABLE ids ON COMMIT DROP AS
	SELECT old, nextval(pg_get_serial_sequence('jobs', 'id')) AS new FROM (
		SELECT (fields->>'id')::bigint FROM staged WHERE kind = 'job'
		UNION SELECT (fields->>'source')::bigint FROM staged WHERE kind = 'outcome'
		UNION SELECT jsonb_array_elements_text(fields->'earlier')::bigint FROM staged WHERE kind = 'continuation'
		ORDER BY 1) numbers (old) WHERE old IS NOT NULL;
	CREATE UNIQUE INDEX ON ids (old);
	ANALYZE ids, staged`

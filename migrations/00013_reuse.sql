-- +goose Up

-- The rule for reusing work, which the job transitions, checkpoints and the garbage collector share.
-- Parameters named j_* are the columns of the job that asks, and w_* those of the work that it might reuse.
-- A later migration changes the rule with CREATE OR REPLACE.

-- Whether a job calls the real model. Postgres inlines this, so it matches the index jobs_paid.
CREATE FUNCTION is_paid(j_scope text) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT starts_with(j_scope, 'sweep:')
$$;

-- The address at which a job calls the model, or empty.
CREATE FUNCTION endpoint_of(j_run text, j_toolset text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT endpoint FROM toolsets WHERE run = j_run AND digest = j_toolset
$$;

-- Whether an outcome, a checkpoint or another job is for the question that a job asks. Work with no recorded endpoint matches any.
-- Postgres inlines this, so it can use the indexes on (key, scope).
CREATE FUNCTION is_same_work(w_key bytea, w_scope text, w_endpoint text, j_key bytea, j_scope text, j_run text, j_toolset text)
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT w_key = j_key AND w_scope = j_scope AND (w_endpoint = '' OR w_endpoint = endpoint_of(j_run, j_toolset))
$$;

-- Whether a job may take the work of another. A try, a fresh run and a job whose outcome was discarded
-- take none, and a schedule's run takes no paid work.
CREATE FUNCTION may_reuse(j_id bigint, j_run text, j_scope text) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT j_scope <> '' AND NOT starts_with(j_scope, 'sweep:try:')
       AND NOT (SELECT fresh OR (schedule <> '' AND is_paid(j_scope)) FROM runs WHERE id = j_run)
       AND NOT EXISTS (SELECT FROM discards WHERE job = j_id)
$$;

-- The job whose outcome a job takes as its own; null or no row if there is none. Every job asks this twice. It returns a table,
-- because Postgres inlines only such a function's query, and the CASE calls may_reuse only once an outcome is found.
CREATE FUNCTION reusable_outcome(j_id bigint, j_key bytea, j_scope text, j_run text, j_toolset text)
RETURNS TABLE (job bigint) LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN may_reuse(j_id, j_run, j_scope) THEN w.job END FROM outcomes w
    WHERE is_same_work(w.key, w.scope, w.endpoint, j_key, j_scope, j_run, j_toolset) ORDER BY w.job DESC LIMIT 1
$$;

-- Whether another job is paying for the outcome that a job would reuse: one that a live worker has,
-- or one of the jobs that are assigned ahead of it in the same statement.
CREATE FUNCTION is_paid_by_another(j_id bigint, j_key bytea, j_scope text, j_run text, j_toolset text, ahead bigint[])
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT is_paid(j_scope) AND may_reuse(j_id, j_run, j_scope) AND (
        EXISTS (
            SELECT FROM workers JOIN jobs w ON w.worker = workers.id AND w.state IN ('queued', 'running')
            JOIN toolsets t ON t.run = w.run AND t.digest = w.toolset
            WHERE workers.lease_until > now() AND is_same_work(w.key, w.scope, t.endpoint, j_key, j_scope, j_run, j_toolset))
        OR EXISTS (
            SELECT FROM jobs w JOIN toolsets t ON t.run = w.run AND t.digest = w.toolset
            WHERE w.id = ANY (ahead) AND is_same_work(w.key, w.scope, t.endpoint, j_key, j_scope, j_run, j_toolset)))
$$;

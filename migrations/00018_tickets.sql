-- +goose Up

-- A ready job that is addressed to a worker, until that worker claims it. This replaces the state 'queued', and with it an update of
-- the job's row. A crash of Postgres empties the table, and loses nothing: no job is claimed without its row, and each is sent again.
CREATE UNLOGGED TABLE tickets (
    job     bigint PRIMARY KEY,
    at      timestamptz NOT NULL DEFAULT now(),
    -- These three repeat what the dispatcher must know of the job to count its worker's load.
    deaths  integer NOT NULL,
    run     text NOT NULL,
    toolset text NOT NULL,
    worker  text NOT NULL
);
CREATE INDEX tickets_worker ON tickets (worker);

UPDATE jobs SET state = 'ready', worker = '' WHERE state = 'queued';
ALTER TABLE jobs DROP dispatch, DROP CONSTRAINT jobs_state_check;
ALTER TABLE jobs ADD CONSTRAINT jobs_state_check CHECK (state IN ('held', 'new', 'waiting', 'ready', 'running', 'done')) NOT VALID;
DROP INDEX jobs_held;
CREATE INDEX jobs_running ON jobs (worker) WHERE state = 'running';

-- Whether another job is paying for the outcome that a job would reuse: one that a live worker runs or has been sent,
-- or one of the jobs that are assigned ahead of it in the same statement.
CREATE OR REPLACE FUNCTION is_paid_by_another(j_id bigint, j_key bytea, j_scope text, j_run text, j_toolset text, ahead bigint[])
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT is_paid(j_scope) AND may_reuse(j_id, j_run, j_scope) AND EXISTS (
        SELECT FROM jobs w JOIN toolsets t ON t.run = w.run AND t.digest = w.toolset
        WHERE w.id <> j_id AND is_same_work(w.key, w.scope, t.endpoint, j_key, j_scope, j_run, j_toolset) AND w.id = ANY (ahead || ARRAY (
            SELECT had.id FROM workers live, LATERAL (
                SELECT id FROM jobs WHERE worker = live.id AND state = 'running'
                UNION ALL SELECT job FROM tickets WHERE worker = live.id) had
            WHERE live.lease_until > now())))
$$;

-- +goose Up

ALTER TABLE runs ADD budget bytea NOT NULL DEFAULT '', ADD budget_usd double precision NOT NULL DEFAULT 0;

-- One request to the model. It is written without a fence: a stale attempt's cost counts too.
CREATE TABLE spend (
    id          text PRIMARY KEY,
    run         text NOT NULL,
    job         bigint NOT NULL,
    fence       integer NOT NULL,
    model       text NOT NULL,
    input       bigint NOT NULL,
    output      bigint NOT NULL,
    cache_read  bigint NOT NULL,
    cache_write bigint NOT NULL,
    usd         double precision NOT NULL,
    estimated   boolean NOT NULL,
    at          timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX spend_job ON spend (job) INCLUDE (usd);

-- The newest checkpoint of a rollout.
CREATE TABLE checkpoints (
    job     bigint PRIMARY KEY,
    key     bytea NOT NULL,
    scope   text NOT NULL,
    data    bytea NOT NULL,
    -- The jobs of earlier runs that began this rollout. Their cost is part of its own.
    earlier bigint[] NOT NULL DEFAULT '{}',
    at      timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX checkpoints_key ON checkpoints (key, scope);

-- What each job cost: all its attempts, or those of the job whose outcome it reuses.
CREATE VIEW job_costs AS
SELECT j.run, j.id AS job, paid.usd
FROM jobs j
LEFT JOIN outcomes o ON o.job = j.id
LEFT JOIN checkpoints c ON c.job = coalesce(o.source, j.id),
LATERAL (
    SELECT sum(usd) AS usd FROM spend s WHERE s.job = ANY (ARRAY[j.id, o.source] || c.earlier)
) paid
WHERE starts_with(j.scope, 'sweep:') AND paid.usd IS NOT NULL;

-- When the model's API last pushed back, for all workers to see.
CREATE TABLE throttle (
    one   boolean PRIMARY KEY DEFAULT true CHECK (one),
    count bigint NOT NULL,
    until timestamptz NOT NULL
);
INSERT INTO throttle VALUES (true, 0, now());

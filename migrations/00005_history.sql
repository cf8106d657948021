-- +goose Up

-- 'archive' or 'rescore' for a run that is a copy. It is only a record, and never runs a job.
ALTER TABLE runs ADD copied text NOT NULL DEFAULT '';
-- The row repeats one of another run, to give a copied job its cost.
ALTER TABLE spend ADD repeated boolean NOT NULL DEFAULT false;

CREATE TABLE baselines (
    name   text PRIMARY KEY,
    run    text NOT NULL REFERENCES runs,
    set_at timestamptz NOT NULL DEFAULT now()
);

-- These two are a cache for the views below. No report reads them.
CREATE TABLE cached_metrics (
    run      text NOT NULL REFERENCES runs ON DELETE CASCADE,
    suite    text NOT NULL,
    arm      text NOT NULL,
    -- Empty, or the arm that this is a difference from.
    baseline text NOT NULL,
    metrics  jsonb NOT NULL,
    PRIMARY KEY (run, suite, arm, baseline)
);

CREATE TABLE cached_scores (
    run    text NOT NULL REFERENCES runs ON DELETE CASCADE,
    job    bigint NOT NULL,
    scores jsonb NOT NULL,
    PRIMARY KEY (run, job)
);

-- Users' queries depend on these views: add columns, and change none.
CREATE SCHEMA report;

CREATE VIEW report.runs AS
SELECT id AS run, name, state, reason, detail, rehearsal, nullif(copied, '') AS copied, created_at, finished_at, budget_usd,
       (SELECT coalesce(sum(usd), 0) FROM job_costs c WHERE c.run = r.id) AS spent_usd,
       ARRAY (SELECT b.name FROM baselines b WHERE b.run = r.id ORDER BY 1) AS baselines
FROM runs r;

CREATE VIEW report.jobs AS
SELECT j.run, j.id AS job, s.name AS suite, t.repo, t.id AS task, j.step, nullif(j.arm, '') AS arm, j.rollout,
       coalesce(o.class, CASE WHEN r.state <> 'active' THEN 'skipped' WHEN j.state = 'running' THEN 'running' ELSE 'pending' END) AS class,
       coalesce(o.reason, r.reason) AS reason, coalesce(o.detail, r.detail) AS detail, o.source AS reused_from,
       coalesce((SELECT usd FROM job_costs c WHERE c.job = j.id), 0) AS cost_usd
FROM jobs j
JOIN runs r ON r.id = j.run
JOIN suites s ON s.run = j.run AND s.n = j.suite
JOIN tasks t ON t.run = j.run AND t.n = j.task
LEFT JOIN outcomes o ON o.job = j.id;

CREATE VIEW report.attempts AS
SELECT j.run, a.job, a.fence AS attempt, a.worker, a.ended_at, a.elapsed_ms, a.result, a.reason, a.detail
FROM attempts a JOIN jobs j ON j.id = a.job;

CREATE VIEW report.spend AS
SELECT s.run, s.job, j.arm, s.fence AS attempt, s.at, s.model, s.input AS input_tokens, s.output AS output_tokens,
       s.cache_read AS cache_read_tokens, s.cache_write AS cache_write_tokens, s.usd, s.estimated
FROM spend s JOIN jobs j ON j.id = s.job
WHERE NOT s.repeated;

CREATE VIEW report.metrics AS
SELECT c.run, r.name, r.created_at, r.rehearsal, c.suite, c.arm, nullif(c.baseline, '') AS baseline, m.key AS metric, v.*
FROM cached_metrics c JOIN runs r ON r.id = c.run, jsonb_each(c.metrics) m,
     jsonb_to_record(m.value) v (value double precision, low double precision, high double precision, n integer, median double precision, p95 double precision);

CREATE VIEW report.scores AS
SELECT c.run, j.job, j.suite, j.repo, j.task, j.arm, j.rollout, m.key AS metric, m.value::double precision AS value
FROM cached_scores c JOIN report.jobs j ON j.job = c.job, jsonb_each(c.scores) m;

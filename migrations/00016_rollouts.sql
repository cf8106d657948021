-- +goose Up

-- The cache now has a row for every rollout. One that is not scored has no scores, and a row of an earlier release no verdict.
ALTER TABLE cached_scores
    ADD verdict text, ADD reason text, ADD detail text, ADD score double precision, ADD cost_usd double precision,
    ADD turns double precision, ADD elapsed_ms double precision, ADD tools text[];

CREATE VIEW report.rollouts AS
SELECT c.run, j.suite, j.repo, j.task, j.arm, j.rollout, c.verdict, nullif(c.reason, '') AS reason, nullif(c.detail, '') AS detail,
       c.score, c.cost_usd, c.turns::integer AS turns, c.elapsed_ms, c.tools, c.job
FROM cached_scores c JOIN report.jobs j ON j.job = c.job
WHERE c.verdict IS NOT NULL;

-- +goose Up

-- The address of the model's API. It is empty where no model is called, and where the work is older than this column.
ALTER TABLE toolsets ADD endpoint text NOT NULL DEFAULT '';
ALTER TABLE outcomes ADD endpoint text NOT NULL DEFAULT '';
ALTER TABLE checkpoints ADD endpoint text NOT NULL DEFAULT '';

-- A scored outcome that a user threw out. Its job is done again, and reuses nothing.
CREATE TABLE discards (
    job  bigint NOT NULL,
    at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    why  text NOT NULL,
    -- The outcome as it was.
    data bytea NOT NULL,
    PRIMARY KEY (job, at)
);

-- The request was paid for an outcome that was thrown out.
ALTER TABLE spend ADD discarded boolean NOT NULL DEFAULT false;

-- usd counts against the run's budget, and kept_usd is the part of it that was not thrown out.
CREATE OR REPLACE VIEW job_costs AS
SELECT j.run, j.id AS job, paid.usd, paid.kept_usd
FROM jobs j
LEFT JOIN outcomes o ON o.job = j.id
LEFT JOIN checkpoints c ON c.job = coalesce(o.source, j.id),
LATERAL (
    SELECT sum(usd) FILTER (WHERE NOT discarded OR s.job = j.id) AS usd, coalesce(sum(usd) FILTER (WHERE NOT discarded), 0) AS kept_usd
    FROM spend s WHERE s.job = ANY (ARRAY[j.id, o.source] || c.earlier)
) paid
WHERE starts_with(j.scope, 'sweep:') AND paid.usd IS NOT NULL;

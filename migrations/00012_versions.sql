-- +goose Up

-- The version of each step that a toolset's jobs were planned for. Only workers that have these take the jobs.
CREATE TABLE steps (
    run     text NOT NULL REFERENCES runs ON DELETE CASCADE,
    toolset text NOT NULL,
    step    text NOT NULL,
    version integer NOT NULL,
    PRIMARY KEY (run, toolset, step, version)
);
INSERT INTO steps SELECT DISTINCT run, toolset, step, 1 FROM jobs WHERE run IN (SELECT id FROM runs);

-- The versions of the steps that the worker's program has.
ALTER TABLE workers ADD versions jsonb;

-- The job's outcome replaces one for which other jobs were skipped.
ALTER TABLE jobs ADD late boolean NOT NULL DEFAULT false;

-- +goose Up

-- Why no worker takes the toolset's jobs, as the dispatcher last saw it; empty while one does.
ALTER TABLE toolsets ADD unserved text NOT NULL DEFAULT '';

-- The workers that have lost an attempt at the job.
ALTER TABLE jobs ADD lost_on text[] NOT NULL DEFAULT '{}';

ALTER TABLE probes ADD pin text NOT NULL DEFAULT '';

ALTER TABLE workers ADD renewed_at timestamptz NOT NULL DEFAULT now(),
    -- The repositories that it last worked on, and so has mirrored, restored and indexed.
    ADD repos text[] NOT NULL DEFAULT '{}',
    -- How often it was taken out for failing, and until when and why the last time.
    ADD outs integer NOT NULL DEFAULT 0,
    ADD out_until timestamptz NOT NULL DEFAULT now(),
    ADD out_detail text NOT NULL DEFAULT '';

-- The jobs that a worker has lost since it last scored one, except those that ended lost.
CREATE TABLE losses (
    job    bigint NOT NULL,
    worker text NOT NULL,
    cause  text NOT NULL,
    at     timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (job, worker)
);
CREATE INDEX losses_worker ON losses (worker);

-- +goose Up

ALTER TABLE runs ADD rehearsal boolean NOT NULL DEFAULT false,
    -- When it was last started or continued. Earlier attempts do not count towards pausing it.
    ADD resumed_at timestamptz NOT NULL DEFAULT now();

-- The spend is summed before every request to the model.
CREATE INDEX jobs_paid ON jobs (run) WHERE starts_with(scope, 'sweep:');

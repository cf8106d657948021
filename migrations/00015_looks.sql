-- +goose Up

-- A held job waits for a look at its suite's results so far. The looks themselves are in the run's plan.
-- The stored jobs met the narrower check, so they need not be read again.
ALTER TABLE jobs DROP CONSTRAINT jobs_state_check;
ALTER TABLE jobs ADD CONSTRAINT jobs_state_check
    CHECK (state IN ('held', 'new', 'waiting', 'ready', 'queued', 'running', 'done')) NOT VALID;

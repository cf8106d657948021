-- +goose Up

-- The state, reason and detail to which a paused or cancelled run returns when the jobs that are being retried have ended.
ALTER TABLE runs ADD stop_again jsonb;

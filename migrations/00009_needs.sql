-- +goose Up

-- Lets admission look at needs without walking past all the new jobs that have none.
CREATE INDEX jobs_needing ON jobs (run) WHERE state = 'new' AND needs <> '{}';

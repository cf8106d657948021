-- +goose Up

-- Remembers the run that a submission led to, so that sending it again makes no other.
CREATE TABLE submissions (
    key      text NOT NULL,
    identity text NOT NULL,
    at       timestamptz NOT NULL DEFAULT now(),
    run      text REFERENCES runs ON DELETE CASCADE,
    PRIMARY KEY (key, identity)
);

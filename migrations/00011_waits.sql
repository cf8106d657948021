-- +goose Up

-- A request to the model that has been sent. One that gets no row in spend was never answered, and is charged an estimate.
CREATE TABLE requests (
    id    text PRIMARY KEY,
    run   text NOT NULL REFERENCES runs ON DELETE CASCADE,
    job   bigint NOT NULL,
    fence integer NOT NULL,
    model text NOT NULL,
    -- Estimated from the request's size.
    input bigint NOT NULL,
    usd   double precision NOT NULL
);
CREATE INDEX requests_job ON requests (job);

-- Why a running job's request is held. Its worker repeats this while the wait lasts.
CREATE TABLE waits (
    job   bigint PRIMARY KEY,
    run   text NOT NULL REFERENCES runs ON DELETE CASCADE,
    since timestamptz NOT NULL,
    cause text NOT NULL,
    at    timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX waits_run ON waits (run);

-- The part of usd that is for the input, where the API stated that.
ALTER TABLE spend ADD input_usd double precision;

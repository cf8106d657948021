-- +goose Up

CREATE TABLE schedules (
    name    text PRIMARY KEY,
    cron    text NOT NULL,
    zone    text NOT NULL,
    sweep   text NOT NULL,
    -- The whole plan, with its files and repositories shipped.
    plan    bytea NOT NULL,
    -- Whoever moves this on has the tick.
    next_at timestamptz NOT NULL,
    -- How many ticks in a row found the run of an earlier one still active.
    skipped integer NOT NULL DEFAULT 0
);

-- The schedule whose tick started the run. Such a run reuses nothing that was paid for.
ALTER TABLE runs ADD schedule text NOT NULL DEFAULT '',
    -- A hash of the webhook of the command that drives the run. The fleet's runs need none.
    ADD hook text NOT NULL DEFAULT '';
CREATE INDEX runs_scheduled ON runs (schedule, created_at) WHERE schedule <> '';

-- The webhook's outbox.
CREATE TABLE events (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run      text NOT NULL REFERENCES runs ON DELETE CASCADE,
    hook     text NOT NULL,
    kind     text NOT NULL,
    reason   text NOT NULL DEFAULT '',
    detail   text NOT NULL DEFAULT '',
    -- For a stall, the run's last progress, so that one stall is one event.
    at       timestamptz NOT NULL DEFAULT clock_timestamp(),
    failures integer NOT NULL DEFAULT 0,
    -- When to try next; null once it is dealt with.
    due_at   timestamptz DEFAULT '-infinity',
    UNIQUE (run, kind, at)
);
CREATE INDEX events_due ON events (id) WHERE due_at IS NOT NULL;

-- A trigger, so that no statement can stop a run without its event, nor the reverse.
-- +goose StatementBegin
CREATE FUNCTION note_stop() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO events (run, hook, kind, reason, detail) VALUES (NEW.id, NEW.hook, NEW.state, NEW.reason, NEW.detail);
    IF NEW.state = 'done' THEN
        INSERT INTO events (run, hook, kind) VALUES (NEW.id, NEW.hook, 'gate-failed');
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER note_stop AFTER UPDATE OF state ON runs FOR EACH ROW
WHEN (NEW.state <> OLD.state AND NEW.state <> 'active' AND (NEW.pool = '' OR NEW.hook <> '')) EXECUTE FUNCTION note_stop();

-- When it was last stored or looked up for a new use, to the minute. Until that use is committed, nothing else keeps it.
ALTER TABLE blobs ADD used_at timestamptz NOT NULL DEFAULT now();
CREATE INDEX outcomes_source ON outcomes (source) WHERE source IS NOT NULL;

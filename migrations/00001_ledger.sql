-- +goose Up

-- A blob is stored once under the SHA-256 of its contents, as zstd-compressed chunks.
CREATE TABLE blobs (
    id         text PRIMARY KEY,
    size       bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE blob_chunks (
    blob text NOT NULL REFERENCES blobs ON DELETE CASCADE,
    n    integer NOT NULL,
    data bytea NOT NULL,
    PRIMARY KEY (blob, n)
);
ALTER TABLE blob_chunks ALTER data SET STORAGE EXTERNAL;

-- Remembers which commits a shipped git pack holds, so that it is not packed again.
CREATE TABLE bundles (
    repo    text NOT NULL,
    blob    text NOT NULL REFERENCES blobs ON DELETE CASCADE,
    commits text[] NOT NULL
);
CREATE INDEX bundles_repo ON bundles (repo);

CREATE TABLE runs (
    id          text PRIMARY KEY,
    name        text NOT NULL,
    -- Equal for submissions that ask the same thing; the later one continues the earlier.
    identity    text NOT NULL,
    -- Only workers of the same pool take the run's jobs. Empty for the shared fleet.
    pool        text NOT NULL,
    state       text NOT NULL CHECK (state IN ('active', 'paused', 'cancelled', 'done')),
    reason      text NOT NULL DEFAULT '',
    detail      text NOT NULL DEFAULT '',
    plan        bytea NOT NULL,
    priority    integer NOT NULL,
    fresh       boolean NOT NULL,
    attempts    integer NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    finished_at timestamptz
);
CREATE INDEX runs_unfinished ON runs (pool) WHERE state IN ('active', 'paused');

CREATE TABLE suites (
    run      text NOT NULL REFERENCES runs ON DELETE CASCADE,
    n        integer NOT NULL,
    name     text NOT NULL,
    settings bytea NOT NULL,
    -- An open suite gets more jobs once those it has are done.
    open     boolean NOT NULL,
    PRIMARY KEY (run, n)
);

CREATE TABLE tasks (
    run   text NOT NULL,
    n     integer NOT NULL,
    suite integer NOT NULL,
    id    text NOT NULL,
    repo  text NOT NULL,
    data  bytea NOT NULL,
    PRIMARY KEY (run, n)
);

CREATE TABLE toolsets (
    run       text NOT NULL REFERENCES runs ON DELETE CASCADE,
    digest    text NOT NULL,
    spec      bytea NOT NULL,
    -- The tool version and image that the run is fixed to; empty until a worker has the tool.
    pin       text NOT NULL DEFAULT '',
    probe     bytea NOT NULL DEFAULT '',
    -- When a worker that can run it was last seen.
    served_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (run, digest)
);

-- new -> (waiting -> new)* -> ready -> queued -> running -> done, and back to ready for a retry.
CREATE TABLE jobs (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run         text NOT NULL,
    suite       integer NOT NULL,
    task        integer NOT NULL,
    -- The job's number within its task, by which other jobs of the task need it.
    n           integer NOT NULL,
    step        text NOT NULL,
    arm         text NOT NULL,
    rollout     integer NOT NULL,
    toolset     text NOT NULL,
    needs       integer[] NOT NULL,
    reads_needs boolean NOT NULL,
    needed      boolean NOT NULL,
    announced   boolean NOT NULL DEFAULT false,
    -- The key is the stem, the toolset's pin and the digests of the needs that the job reads.
    stem        bytea NOT NULL,
    key         bytea,
    -- Who may reuse the outcome: '' nobody, '*' any run, or 'sweep:' and a sweep's name.
    scope       text NOT NULL,
    state       text NOT NULL DEFAULT 'new'
                CHECK (state IN ('new', 'waiting', 'ready', 'queued', 'running', 'done')),
    worker      text NOT NULL DEFAULT '',
    dispatch    integer NOT NULL DEFAULT 0,
    fence       integer NOT NULL DEFAULT 0,
    -- The last fence whose completion was taken, so that a repeated write changes nothing.
    reported    integer NOT NULL DEFAULT 0,
    failures    integer NOT NULL DEFAULT 0,
    deaths      integer NOT NULL DEFAULT 0,
    -- Ready: not before this. Queued: since this. Running: since this.
    at          timestamptz NOT NULL DEFAULT now(),
    UNIQUE (run, task, n)
);
CREATE INDEX jobs_unfinished ON jobs (run, state, toolset, id) WHERE state <> 'done';
CREATE INDEX jobs_held ON jobs (worker) WHERE state IN ('queued', 'running');
CREATE INDEX jobs_to_announce ON jobs (run) WHERE state = 'done' AND needed AND NOT announced;

CREATE TABLE attempts (
    job        bigint NOT NULL,
    fence      integer NOT NULL,
    worker     text NOT NULL,
    ended_at   timestamptz NOT NULL DEFAULT now(),
    elapsed_ms bigint NOT NULL,
    -- A class, or 'handed-back', 'expired' (the lease ran out) or 'stale' (a later attempt had the job).
    result     text NOT NULL,
    reason     text NOT NULL,
    detail     text NOT NULL,
    outcome    bytea NOT NULL,
    PRIMARY KEY (job, fence)
);

CREATE TABLE outcomes (
    job    bigint PRIMARY KEY,
    class  text NOT NULL CHECK (class IN ('scored', 'lost', 'skipped')),
    reason text NOT NULL,
    detail text NOT NULL,
    -- Why the jobs that need this one are skipped although it was scored.
    blocks_reason text NOT NULL DEFAULT '',
    blocks_detail text NOT NULL DEFAULT '',
    digest text NOT NULL DEFAULT '',
    -- Empty where no worker was involved.
    data   bytea NOT NULL DEFAULT '',
    -- Set where later runs may reuse this outcome.
    key    bytea,
    scope  text NOT NULL DEFAULT '',
    -- The job that did the work, where this outcome is reused.
    source bigint
);
CREATE INDEX outcomes_reusable ON outcomes (key, scope, job) WHERE key IS NOT NULL;

-- A worker's lease covers every job that it holds.
CREATE TABLE workers (
    id          text PRIMARY KEY,
    pool        text NOT NULL,
    host        text NOT NULL,
    slots       integer NOT NULL,
    -- Why it takes no jobs; empty while it does.
    resting     text NOT NULL DEFAULT '',
    lease_until timestamptz NOT NULL,
    started_at  timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE probes (
    worker  text NOT NULL REFERENCES workers ON DELETE CASCADE,
    toolset text NOT NULL,
    probe   bytea NOT NULL,
    at      timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (worker, toolset)
);

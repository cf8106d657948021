-- name: AddJobs :exec
-- AddJobs stores jobs in the order given, as new or held. One that is free to start and whose toolset is fixed gets its key at once,
-- as in KeyJobs, and is ready unless it has an outcome to reuse.
INSERT INTO jobs (run, suite, task, n, step, arm, rollout, toolset, needs, reads_needs, needed, stem, scope, key, state)
SELECT @run::text, j.suite, j.task, j.n, j.step, j.arm, j.rollout, j.toolset, j.needs::integer[], j.reads_needs, j.needed, j.stem, j.scope,
       j.key, CASE WHEN j.held THEN 'held' WHEN j.key IS NULL THEN 'new'
                   WHEN (SELECT job FROM reusable_outcome(0, j.key, j.scope, @run::text, j.toolset)) IS NULL THEN 'ready' ELSE 'new' END
FROM (
    SELECT given.*, CASE WHEN given.free THEN sha256(given.stem || convert_to((
        SELECT jsonb_object_agg(t.digest, t.pin) FROM toolsets t WHERE t.run = @run::text AND t.pin <> '') ->> given.toolset, 'UTF8'))
        END AS key
    FROM (SELECT unnest(@suites::integer[]) AS suite, unnest(@tasks::integer[]) AS task, unnest(@numbers::integer[]) AS n,
                 unnest(@steps::text[]) AS step, unnest(@arms::text[]) AS arm, unnest(@rollouts::integer[]) AS rollout,
                 unnest(@toolsets::text[]) AS toolset, unnest(@needs::text[]) AS needs, unnest(@reads_needs::boolean[]) AS reads_needs,
                 unnest(@needed::boolean[]) AS needed, unnest(@stems::bytea[]) AS stem, unnest(@scopes::text[]) AS scope,
                 unnest(@held::boolean[]) AS held, unnest(@free::boolean[]) AS free) given
    -- Planner: OFFSET 0 computes each key once.
    OFFSET 0) j;

-- name: ReleaseJobs :exec
-- ReleaseJobs makes new the held jobs of some tasks of a suite.
UPDATE jobs j SET state = 'new' WHERE j.run = @run::text AND j.state = 'held' AND j.task IN (
    SELECT t.n FROM tasks t WHERE t.run = @run::text AND t.suite = @suite::integer AND t.id = ANY (@tasks::text[]));

-- name: SkipHeldJobs :exec
-- SkipHeldJobs skips all held jobs of a suite.
WITH skipped AS (
    UPDATE jobs SET state = 'done' WHERE run = @run::text AND state = 'held' AND suite = @suite::integer RETURNING id)
INSERT INTO outcomes (job, class, reason, detail) SELECT id, 'skipped', @reason::text, @detail::text FROM skipped;

-- name: CheckNeeds :exec
-- CheckNeeds skips the new jobs with a failed need, makes those with an unfinished one wait, and counts both.
-- A skipped need passes its own reason on, so that the user reads the first cause.
-- The lost job's number must be the first number in the detail, where restoring an archive replaces it.
--
-- Planner: = ANY (ARRAY (...)) looks each row up by its primary key, where IN (...) could become a join over the whole table.
WITH stuck AS (
    SELECT j.id, need.failed, need.reason, need.detail FROM jobs j, LATERAL (
        SELECT o.class IS NOT NULL AS failed,
               CASE WHEN o.blocks_reason <> '' THEN o.blocks_reason
                    WHEN o.class = 'skipped' THEN o.reason
                    ELSE @lost_need_reason::text END AS reason,
               CASE WHEN o.blocks_reason <> '' THEN o.blocks_detail
                    WHEN o.class = 'skipped' THEN o.detail
                    ELSE format('its %s job %s was lost: %s', d.step, d.id, o.reason) END AS detail
        FROM jobs d LEFT JOIN outcomes o ON o.job = d.id
        WHERE d.run = @run::text AND d.task = j.task AND d.n = ANY (j.needs)
          AND (o.class IS DISTINCT FROM 'scored' OR o.blocks_reason <> '')
        ORDER BY failed DESC, d.n LIMIT 1) need
    WHERE j.run = @run::text AND j.state = 'new' AND j.needs <> '{}'),
waiting AS (UPDATE jobs SET state = 'waiting' WHERE id = ANY (ARRAY (SELECT id FROM stuck WHERE NOT failed))),
skipped AS (UPDATE jobs SET state = 'done' WHERE id = ANY (ARRAY (SELECT id FROM stuck WHERE failed))),
recorded AS (INSERT INTO outcomes (job, class, reason, detail) SELECT id, 'skipped', reason, detail FROM stuck WHERE failed)
SELECT count(*) FROM stuck;

-- name: WakeJobs :exec
-- WakeJobs makes new again the jobs that wait for one that is done, and those that were skipped for one whose answer came late.
-- It counts the needed jobs that have ended since it last ran.
WITH done AS (
    UPDATE jobs SET announced = true
    WHERE run = @run::text AND state = 'done' AND needed AND NOT announced RETURNING task, n, late),
needing AS (
    -- Planner: OFFSET 0 keeps the subquery apart, so that it reads the few jobs of each task and not all jobs of the run.
    SELECT w.id, w.state, d.late FROM done d, LATERAL (
        SELECT id, state, needs FROM jobs WHERE run = @run::text AND task = d.task OFFSET 0) w
    WHERE d.n = ANY (w.needs)),
woken AS (UPDATE jobs SET state = 'new' WHERE id = ANY (ARRAY (SELECT id FROM needing WHERE state = 'waiting'))),
unskipped AS (
    DELETE FROM outcomes WHERE job = ANY (ARRAY (SELECT id FROM needing WHERE late))
    AND class = 'skipped' AND reason <> ALL (@planned_skips::text[]) RETURNING job),
revived AS (UPDATE jobs SET state = 'new', announced = false, late = true WHERE id = ANY (ARRAY (SELECT job FROM unskipped)))
SELECT count(*) FROM done;

-- name: KeyJobs :exec
-- KeyJobs gives a batch of new jobs their keys, and with them an earlier outcome or a place in line. It counts them.
-- It checks the needs again, because a resume may have added new jobs since CheckNeeds.
-- A need that gives no digest is identified by its whole outcome, so that two answers never share a key.
--
-- Planner: MATERIALIZED computes each key and each look-up once, however often the later parts name them.
-- OFFSET 0 looks each outcome up by its job, where statistics from a small run would have all outcomes read for each job.
-- BETWEEN asks for an order that jobs_unfinished has and the primary key has not.
WITH keyed AS MATERIALIZED (
    SELECT j.id, j.run, j.toolset, j.scope, sha256(j.stem || convert_to(t.pin || CASE WHEN j.reads_needs THEN (
        SELECT coalesce(string_agg(coalesce(nullif(o.digest, ''), encode(sha256(o.data), 'hex')), ',' ORDER BY d.n), '')
        FROM jobs d, LATERAL (SELECT digest, data FROM outcomes WHERE job = d.id OFFSET 0) o
        WHERE d.run = @run::text AND d.task = j.task AND d.n = ANY (j.needs)) ELSE '' END, 'UTF8')) AS key
    FROM toolsets t, LATERAL (
        SELECT j.id, j.run, j.task, j.toolset, j.scope, j.stem, j.needs, j.reads_needs
        FROM jobs j WHERE j.run = @run::text AND j.state = 'new' AND j.toolset BETWEEN t.digest AND t.digest
        AND (j.needs = '{}' OR cardinality(j.needs) = (
            SELECT count(*) FROM jobs d, LATERAL (SELECT class, blocks_reason FROM outcomes WHERE job = d.id OFFSET 0) o
            WHERE d.run = @run::text AND d.task = j.task AND d.n = ANY (j.needs) AND o.class = 'scored' AND o.blocks_reason = ''))
        ORDER BY j.toolset, j.id LIMIT 5000) j
    WHERE t.run = @run::text AND t.pin <> ''),
found AS MATERIALIZED (
    SELECT j.id, j.key, (SELECT job FROM reusable_outcome(j.id, j.key, j.scope, j.run, j.toolset))::bigint AS source FROM keyed j),
reused AS (
    INSERT INTO outcomes (job, class, reason, detail, blocks_reason, blocks_detail, digest, data, source)
    SELECT f.id, o.class, o.reason, o.detail, o.blocks_reason, o.blocks_detail, o.digest, o.data, o.job
    FROM found f JOIN outcomes o ON o.job = f.source),
moved AS (
    -- Planner: state || '' matches no index, so the jobs are found by their primary keys and not among all that are new.
    UPDATE jobs j SET key = f.key, state = CASE WHEN f.source IS NULL THEN 'ready' ELSE 'done' END
    FROM found f WHERE j.id = f.id AND j.state || '' = 'new')
SELECT count(*) FROM keyed;

-- name: AssignJobs :exec
-- AssignJobs gives each ready job a ticket for the worker at the same position, and returns the jobs that got one.
-- A job whose key has got an outcome becomes new, to reuse it. One that another job is paying for waits.
--
-- Planner: OFFSET 0 finds the jobs by their primary keys and not among all that are ready. is_paid spares a free job the call.
WITH decided AS MATERIALIZED (
    SELECT j.id, j.run, j.toolset, j.deaths, given.worker, CASE
        WHEN (SELECT job FROM reusable_outcome(j.id, j.key, j.scope, j.run, j.toolset)) IS NOT NULL THEN 'new'
        WHEN is_paid(j.scope) AND is_paid_by_another(j.id, j.key, j.scope, j.run, j.toolset,
            (@ids::bigint[])[1:array_position(@ids::bigint[], j.id) - 1]) THEN 'ready' END AS stays
    FROM (SELECT unnest(@ids::bigint[]) AS id, unnest(@workers::text[]) AS worker) given, LATERAL (
        SELECT id, run, toolset, deaths, key, scope, state FROM jobs WHERE id = given.id OFFSET 0) j
    WHERE j.state = 'ready'),
kept AS (
    UPDATE jobs j SET state = (SELECT stays FROM decided d WHERE d.id = j.id),
        at = now() + (SELECT CASE stays WHEN 'ready' THEN interval '2 seconds' ELSE '0' END FROM decided d WHERE d.id = j.id)
    WHERE j.id = ANY (ARRAY (SELECT id FROM decided WHERE stays IS NOT NULL)) AND j.state || '' = 'ready')
INSERT INTO tickets (job, run, toolset, deaths, worker)
SELECT id, run, toolset, deaths, worker FROM decided WHERE stays IS NULL ON CONFLICT DO NOTHING RETURNING job;

-- name: ClaimJobs :many
-- ClaimJobs starts the ready jobs for which a registered worker has tickets, raises their fences, and returns what an attempt needs.
-- A job that already runs on the worker comes back with the same fence. The lock keeps the worker from being removed meanwhile.
WITH registered AS (SELECT w.id FROM workers w WHERE w.id = @worker::text FOR KEY SHARE),
used AS (
    -- Planner: || '' matches no index, so tickets and jobs are found by their primary keys and not among all that the worker has had.
    DELETE FROM tickets t WHERE t.job = ANY (@ids::bigint[]) AND t.worker || '' = (SELECT id FROM registered) RETURNING t.job, t.run),
claimed AS (
    UPDATE jobs j SET state = 'running', worker = @worker::text, fence = j.fence + (j.state = 'ready')::integer, at = now()
    WHERE j.id = ANY (@ids::bigint[]) AND CASE j.state
        WHEN 'running' THEN j.worker = (SELECT id FROM registered)
        WHEN 'ready' THEN j.id IN (SELECT job FROM used) AND j.run = ANY (ARRAY (
            SELECT r.id FROM runs r WHERE r.id = ANY (ARRAY (SELECT run FROM used)) AND r.state || '' = 'active')) END
    RETURNING j.id, j.run, j.suite, j.task, j.step, j.arm, j.fence, j.rollout, j.toolset, j.needs, j.reads_needs),
-- Planner: MATERIALIZED looks up once what jobs have in common, and OFFSET 0 finds each row by its primary key.
shared AS MATERIALIZED (
    SELECT c.run, c.suite, c.toolset, c.step, t.spec, t.probe, r.budget, r.resumed_at,
           (SELECT s.settings FROM suites s WHERE s.run = c.run AND s.n = c.suite) AS settings,
           (SELECT coalesce(max(s.version), 0) FROM steps s WHERE s.run = c.run AND s.toolset = c.toolset AND s.step = c.step) AS version
    FROM (SELECT DISTINCT run, suite, toolset, step FROM claimed) c,
    LATERAL (SELECT spec, probe FROM toolsets WHERE run = c.run AND digest = c.toolset OFFSET 0) t,
    LATERAL (SELECT budget, resumed_at FROM runs WHERE id = c.run OFFSET 0) r)
SELECT j.id, j.run, j.step, j.arm, j.fence, j.rollout, j.reads_needs, s.spec::bytea AS toolset, s.probe::bytea AS probe,
       s.settings::bytea AS settings, s.budget::bytea AS budget, s.resumed_at::timestamptz AS resumed_at,
       s.version::integer AS step_version, (SELECT k.data FROM tasks k WHERE k.run = j.run AND k.n = j.task) AS task,
       need.steps::text[] AS need_steps, need.outcomes::bytea[] AS needs
FROM claimed j JOIN shared s ON (s.run, s.suite, s.toolset, s.step) = (j.run, j.suite, j.toolset, j.step),
LATERAL (
    SELECT array_agg(d.step) AS steps, array_agg(o.data) AS outcomes
    FROM jobs d, LATERAL (SELECT data FROM outcomes WHERE job = d.id OFFSET 0) o
    WHERE j.needs <> '{}' AND d.run = j.run AND d.task = j.task AND d.n = ANY (j.needs)
      AND (j.reads_needs OR d.step = @verify_step::text)) need
ORDER BY j.id;

-- name: ScoreJobs :exec
-- ScoreJobs is the short way for the usual completion: an answer with the fence of a job that still runs. It makes those jobs done,
-- stores their attempts and outcomes, and returns them. It leaves any other to CompleteJobs.
WITH scored AS (
    UPDATE jobs j SET state = 'done', reported = j.fence, worker = '', at = now()
    FROM (SELECT unnest(@ids::bigint[]) AS id, unnest(@runs::text[]) AS run, unnest(@fences::integer[]) AS fence,
                 unnest(@workers::text[]) AS worker, unnest(@elapsed::bigint[]) AS elapsed_ms, unnest(@digests::text[]) AS digest,
                 unnest(@outcomes::bytea[]) AS data) given
    -- Planner: ANY and CASE leave only one way to join: each job is found by its primary key, in the order given.
    WHERE j.id = ANY (ARRAY[given.id]) AND CASE WHEN j.state = 'running' THEN j.fence = given.fence AND j.run = given.run END
    RETURNING j.id, j.fence, j.key, j.scope, j.run, j.toolset, given.worker, given.elapsed_ms, given.digest, given.data),
kept AS (
    INSERT INTO attempts (job, fence, worker, elapsed_ms, result, reason, detail, outcome)
    SELECT id, fence, worker, elapsed_ms, 'scored', '', '', data FROM scored),
absolved AS (DELETE FROM losses WHERE worker = ANY (ARRAY (SELECT DISTINCT worker FROM scored)))
INSERT INTO outcomes (job, class, reason, detail, digest, data, key, scope, endpoint)
SELECT id, 'scored', '', '', digest, data, CASE WHEN scope <> '' THEN key END, scope, coalesce((
    -- Planner: this reads the endpoints once, and not for each job.
    SELECT jsonb_object_agg(t.run || t.digest, t.endpoint) FROM toolsets t WHERE t.run = ANY (@runs::text[]) AND t.endpoint <> ''
    ) ->> (run || toolset), '')
FROM scored RETURNING job;

-- name: CompleteJobs :exec
-- CompleteJobs makes each job done, or ready for another attempt after its wait. The caller has locked the jobs and checked their fences.
--
-- Planner: each row finds its values by position, because a join on unnest turns quadratic under stale statistics.
UPDATE jobs SET reported = fence, worker = '',
    state = (@states::text[])[array_position(@ids::bigint[], id)],
    failures = (@failures::integer[])[array_position(@ids::bigint[], id)],
    at = now() + (@waits::interval[])[array_position(@ids::bigint[], id)]
WHERE id = ANY (@ids::bigint[]);

-- name: ReclaimJobs :one
-- ReclaimJobs makes ready again the jobs of workers that were removed, drops their tickets, and counts the jobs.
-- If they died, it counts a death against each job. A job is lost if it has reached max_deaths and was the only one on its worker.
WITH forgotten AS (DELETE FROM losses WHERE worker = ANY (@workers::text[])),
dropped AS (DELETE FROM tickets WHERE worker = ANY (@workers::text[])),
locked AS (
    SELECT j.id, j.fence, j.worker, j.at, j.deaths FROM jobs j
    WHERE j.state = 'running' AND j.worker = ANY (@workers::text[]) ORDER BY j.id FOR UPDATE),
held AS (
    SELECT l.id, l.fence, l.worker, l.at, l.deaths,
           @died::boolean AND l.deaths + 1 >= @max_deaths::integer AND count(*) OVER (PARTITION BY l.worker) = 1 AS fatal
    FROM locked l),
freed AS (
    UPDATE jobs j SET state = CASE WHEN h.fatal THEN 'done' ELSE 'ready' END, worker = '', deaths = j.deaths + (@died::boolean)::integer
    FROM held h WHERE j.id = h.id),
kept AS (
    INSERT INTO attempts (job, fence, worker, elapsed_ms, result, reason, detail, outcome)
    SELECT id, fence, worker, extract(epoch FROM now() - at) * 1000, 'expired', @reason::text, 'the worker stopped without reporting', ''
    FROM held ON CONFLICT DO NOTHING),
lost AS (
    INSERT INTO outcomes (job, class, reason, detail)
    SELECT id, 'lost', @reason::text, format('%s workers died while running this job, and the last ran nothing else', deaths + 1)
    FROM held WHERE fatal)
SELECT count(*) FROM held;

-- name: SkipToolset :exec
-- SkipToolset skips a run's unstarted jobs of one toolset.
WITH skipped AS (
    UPDATE jobs SET state = 'done'
    WHERE run = @run::text AND state IN ('new', 'waiting', 'ready') AND toolset = @toolset::text RETURNING id)
INSERT INTO outcomes (job, class, reason, detail) SELECT id, 'skipped', @reason::text, @detail::text FROM skipped;

-- name: SkipTask :exec
-- SkipTask skips a run's unstarted jobs of one task.
WITH skipped AS (
    UPDATE jobs SET state = 'done'
    WHERE run = @run::text AND state IN ('new', 'waiting', 'ready') AND task = @task::integer RETURNING id)
INSERT INTO outcomes (job, class, reason, detail) SELECT id, 'skipped', @reason::text, @detail::text FROM skipped;

-- name: SkipStopped :exec
-- SkipStopped skips the unstarted jobs of a paused or cancelled run, for the reason that it was stopped.
-- It leaves the later steps of the given jobs' rollouts.
WITH skipped AS (
    UPDATE jobs j SET state = 'done'
    WHERE j.run = @run::text AND j.state IN ('new', 'waiting', 'ready') AND (j.task, j.arm, j.rollout) NOT IN (
        SELECT given.task, given.arm, given.rollout FROM jobs given WHERE given.id = ANY (@ids::bigint[]))
    RETURNING j.id)
INSERT INTO outcomes (job, class, reason, detail)
SELECT s.id, 'skipped', r.reason, r.detail FROM skipped s, runs r WHERE r.id = @run::text;

-- name: ReadmitPaidJobs :exec
-- ReadmitPaidJobs makes a run's ready paid jobs new, because another run of the sweep may have finished the same rollouts.
UPDATE jobs SET state = 'new' WHERE run = @run::text AND state = 'ready' AND is_paid(scope);

-- name: ReadmitTasks :exec
-- ReadmitTasks makes new the ready jobs of the tasks that the given jobs belong to, whose needs are about to lose their outcomes.
UPDATE jobs j SET state = 'new'
WHERE j.run = @run::text AND j.state = 'ready' AND j.task IN (SELECT given.task FROM jobs given WHERE given.id = ANY (@ids::bigint[]));

-- name: ReopenJobs :exec
-- ReopenJobs deletes outcomes of a run and makes their jobs new. Their attempts stay. The action says which outcomes go:
-- "resume" takes all skipped ones, "retry" the given lost ones, and "discard" the given ones, each with what was skipped for them.
-- A job that the plan itself skipped would only be skipped again, and is left.
WITH taken AS (
    DELETE FROM outcomes o USING jobs j
    WHERE j.run = @run::text AND o.job = j.id AND NOT (j.key IS NULL AND o.reason = ANY (@planned_skips::text[]))
      AND CASE @action::text
          WHEN 'resume' THEN o.class = 'skipped'
          WHEN 'retry' THEN (o.class = 'lost' AND j.id = ANY (@ids::bigint[])) OR (
              o.class = 'skipped' AND o.reason = @lost_need_reason::text
              AND j.task IN (SELECT given.task FROM jobs given WHERE given.id = ANY (@ids::bigint[])))
          WHEN 'discard' THEN j.id = ANY (@ids::bigint[]) OR (
              o.class = 'skipped' AND j.needs <> '{}'
              AND j.task IN (SELECT given.task FROM jobs given WHERE given.id = ANY (@ids::bigint[])))
          END
    RETURNING o.job)
UPDATE jobs SET state = 'new', announced = false, failures = 0, deaths = 0, lost_on = '{}', at = now()
WHERE id IN (SELECT job FROM taken);

-- name: FinishImportedJobs :many
-- FinishImportedJobs makes all jobs of a run done. The caller stores their outcomes in the same transaction.
UPDATE jobs SET state = 'done' WHERE run = @run::text RETURNING id, task, n;

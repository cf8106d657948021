package fleettest

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/internal/testenv"
	"assay/migrations"
	"assay/proto"
	"assay/worker"
)

func connect(t *testing.T, url string) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), url)
	testenv.Check(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

func ask(t *testing.T, conn *pgx.Conn, sql string) (answer string) {
	t.Helper()
	testenv.Check(t, conn.QueryRow(t.Context(), `SELECT (`+sql+`)::text`).Scan(&answer))
	return answer
}

// submitPinned commits a run whose tools are fixed from the start to those of a [Script].
func (f *Fleet) submitPinned(t *testing.T, id string, r Run) string {
	work := r.Work(0)
	work.Pins = map[string]*proto.Probe{}
	for digest, toolset := range work.Toolsets {
		work.Pins[digest] = new(Script).Probe(t.Context(), toolset)
	}
	plan := &proto.Plan{Name: "sweep", Attempts: Attempts, Suites: []*proto.Suite{{Name: "suite"}}}
	testenv.Check(t, f.Ledger.CreateRun(t.Context(), ledger.NewRun{ID: id, Pool: Pool, Work: work, Plan: plan}))
	return id
}

func TestAJobWhoseToolIsFixedIsUpdatedTwiceAndKeepsItsKey(t *testing.T) {
	f := slowFleet(t)
	testenv.Exec(t, f.DatabaseURL, `CREATE TABLE updates (run text, state text);
		CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO updates VALUES (NEW.run, NEW.state); RETURN NULL; END';
		CREATE TRIGGER note AFTER UPDATE ON jobs FOR EACH ROW EXECUTE FUNCTION note()`)
	f.Dispatch(forever)
	f.Work(worker.Config{Runner: new(Script), Slots: 3})
	run := Run{Tasks: 3, Jobs: []ledger.Draft{{Arm: "a", Scope: ledger.ScopeAny}}}
	expect(t, "the first run", endings(f.Await(f.submitPinned(t, "first", run))), "[scored scored scored]")
	expect(t, "a run that is keyed on admission", endings(f.Await(f.Submit(run))), "[reused reused reused]")
	expect(t, "a run that is keyed at once", endings(f.Await(f.submitPinned(t, "again", run))), "[reused reused reused]")
	expect(t, "updates", ask(t, connect(t, f.DatabaseURL), `
		SELECT array_agg(run || ':' || state || ':' || n ORDER BY run, state)
		FROM (SELECT run, state, count(*) AS n FROM updates WHERE run IN ('first', 'again') GROUP BY 1, 2) u`),
		"{again:done:3,first:done:3,first:running:3}")
	stream, err := JetStream(t, f.NATSURL).Stream(t.Context(), queue.Stream)
	testenv.Check(t, err)
	testenv.Eventually(t, "the message of the three jobs is acknowledged", func() bool {
		info, err := stream.Info(t.Context())
		return err == nil && info.State.Msgs == 0
	})
}

// sent returns a fleet in which the workers v and w are registered, and w has a ticket for job 1 of the run "r".
func sent(t *testing.T) *Fleet {
	f := New(t)
	f.submitPinned(t, "r", Run{})
	for _, id := range []string{"v", "w"} {
		_, err := f.Ledger.Renew(t.Context(), ledger.Worker{ID: id, Pool: Pool, Slots: 1}, forever)
		testenv.Check(t, err)
	}
	_, err := f.Ledger.Assign(t.Context(), []ledger.Assignment{{Job: 1, Worker: "w"}})
	testenv.Check(t, err)
	return f
}

func TestAJobIsClaimedOnlyWithItsTicket(t *testing.T) {
	f, ctx := sent(t), t.Context()
	standing := func(claimer string) string {
		claimed, err := f.Ledger.Claim(ctx, claimer, []int64{1})
		testenv.Check(t, err)
		line, err := f.Ledger.Ready(ctx, "r", []string{f.Jobs("r")[0].Toolset}, 0, 9)
		testenv.Check(t, err)
		return fmt.Sprintf("%d claimed, %d in line", len(claimed), len(line))
	}
	expect(t, "another worker", standing("v"), "0 claimed, 0 in line")
	testenv.Check(t, f.Ledger.Requeue(ctx, Pool, 0))
	expect(t, "a ticket that was dropped", standing("w"), "0 claimed, 1 in line")
	_, err := f.Ledger.Assign(ctx, []ledger.Assignment{{Job: 1, Worker: "v"}})
	testenv.Check(t, err)
	expect(t, "the next ticket", standing("v"), "1 claimed, 0 in line")
}

func TestAClaimInFlightIsTakenBackWithItsWorker(t *testing.T) {
	f, ctx := sent(t), t.Context()
	blocker, watcher := connect(t, f.DatabaseURL), connect(t, f.DatabaseURL)
	_, err := blocker.Exec(ctx, `BEGIN; SELECT FROM jobs FOR UPDATE`)
	testenv.Check(t, err)
	ended := make(chan error, 2)
	for n, call := range []func() error{
		func() error { _, err := f.Ledger.Claim(ctx, "w", []int64{1}); return err },
		func() error { return f.Ledger.Leave(ctx, "w") },
	} {
		go func() { ended <- call() }()
		testenv.Eventually(t, "it waits for a lock", func() bool {
			return ask(t, watcher, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`) ==
				fmt.Sprint(n+1)
		})
	}
	_, err = blocker.Exec(ctx, `COMMIT`)
	testenv.Check(t, err)
	testenv.Check(t, <-ended)
	testenv.Check(t, <-ended)
	expect(t, "state", f.Jobs("r")[0].State, "ready")
	expect(t, "attempts", f.Results(1), "[expired]")
}

func TestAJobThatAnEarlierSchemaQueuedIsReady(t *testing.T) {
	url := testenv.DatabaseURL(t)
	conn := connect(t, url)
	db := stdlib.OpenDB(*conn.Config())
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files)
	testenv.Check(t, err)
	_, err = provider.UpTo(t.Context(), 9)
	testenv.Check(t, err)
	testenv.Exec(t, url, `
		INSERT INTO jobs (run, suite, task, n, step, arm, rollout, toolset, needs, reads_needs, needed, stem, scope, state, worker)
		SELECT 'r', 0, 0, n, '', '', 1, '', '{}', false, false, '', '', state, 'w'
		FROM unnest('{queued,running}'::text[]) WITH ORDINALITY given (state, n)`)
	testenv.OpenLedger(t, url)
	expect(t, "jobs", ask(t, conn, `SELECT array_agg(state || ':' || worker ORDER BY n) FROM jobs`), "{ready:,running:w}")
}

package chaos

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/results"
)

// keepClaims keeps the time that the ledger gives each claim, which the job's next change overwrites.
const keepClaims = `
	CREATE TABLE claims (job bigint, fence integer, at timestamptz, PRIMARY KEY (job, fence));
	CREATE FUNCTION keep_claim() RETURNS trigger LANGUAGE plpgsql AS
		'BEGIN INSERT INTO claims VALUES (NEW.id, NEW.fence, NEW.at); RETURN NULL; END';
	CREATE TRIGGER keep_claim AFTER UPDATE ON jobs FOR EACH ROW WHEN (NEW.fence > OLD.fence) EXECUTE FUNCTION keep_claim()`

func query[T any](f *fleet, sql string, args ...any) []T {
	f.t.Helper()
	conn, err := pgx.Connect(f.t.Context(), f.database)
	testenv.Check(f.t, err)
	defer conn.Close(f.t.Context())
	rows, _ := conn.Query(f.t.Context(), sql, args...)
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[T])
	testenv.Check(f.t, err)
	return all
}

// checkRun holds a disturbed run to the undisturbed one, job by job and score by score.
func (f *fleet) checkRun(calm, card results.Scorecard) {
	for _, j := range query[struct {
		ID           int64
		State, Class string
		Answers      int
	}](f, `
		SELECT * FROM (
			SELECT j.id, j.state, coalesce(o.class, 'without an outcome') AS class,
			       (SELECT count(*) FROM attempts WHERE job = j.id AND result = 'scored') AS answers
			FROM jobs j LEFT JOIN outcomes o ON o.job = j.id WHERE j.run = $1) j
		WHERE (state, class, answers) <> ('done', 'scored', 1) LIMIT 10`, card.Run) {
		f.t.Errorf("job %d is %s and %s, with %d attempts taken as its answer", j.ID, j.State, j.Class, j.Answers)
	}
	want, got := f.answers(calm.Run), f.answers(card.Run)
	if len(got) != len(want) {
		f.t.Errorf("%d jobs, and undisturbed %d", len(got), len(want))
	}
	for job, answer := range want {
		if got[job] != answer {
			f.t.Errorf("%s answered %s, and undisturbed %s", job, got[job], answer)
		}
	}
	if want, got := f.scores(calm), f.scores(card); got != want {
		f.t.Errorf("the scores are\n%s\nand undisturbed\n%s", got, want)
	}
}

func (f *fleet) answers(run string) map[string]string {
	answers := map[string]string{}
	testenv.Check(f.t, f.ledger.EachTask(f.t.Context(), run, func(task *ledger.Task) error {
		for _, j := range task.Jobs {
			o := j.Outcome
			answer := fmt.Sprint(o.GetReason(), o.GetRetrieval().GetPaths(), o.GetDigest(), o.GetGrade().GetPassed())
			if o.GetRollout().GetLimit() == "" { // a limit also counts what a fault threw away
				answer += fmt.Sprint(" in ", o.GetRollout().GetTurns(), " turns")
			}
			answers[fmt.Sprint(task.Task.Id, " ", j.Step, " ", j.Arm, " ", j.Rollout)] = answer
		}
		return nil
	}))
	return answers
}

// scores are a scorecard's counts and metrics with their intervals, except those that measure time or money.
func (f *fleet) scores(card results.Scorecard) string {
	untimed := func(metrics map[string]results.Value) map[string]results.Value {
		maps.DeleteFunc(metrics, func(name string, _ results.Value) bool {
			return !f.compared.MatchString(name)
		})
		if metrics["recall"].N+metrics["pass_at_1"].N == 0 {
			f.t.Errorf("run %s has no score to compare", card.Run)
		}
		return metrics
	}
	var all []any
	for _, arm := range card.Suites[0].Arms {
		all = append(all, arm.Arm, arm.Jobs, untimed(arm.Metrics))
	}
	for _, difference := range card.Suites[0].Differences {
		all = append(all, difference.Arm, untimed(difference.Metrics))
	}
	text, err := json.Marshal(all)
	testenv.Check(f.t, err)
	return string(text)
}

// checkNothingIsLeft stops the fleet, and looks for what it may have left behind.
func (f *fleet) checkNothingIsLeft() {
	for _, m := range f.workers {
		// A worker that was cut off may still be writing its late attempts.
		testenv.Eventually(f.t, m.name+" has no outcome on disk", func() bool {
			spooled, _ := filepath.Glob(filepath.Join(m.home, "spool", "*.pb"))
			return len(spooled) == 0
		})
		m.retire()
		home, err := filepath.EvalSymlinks(m.home)
		testenv.Check(f.t, err)
		processes, _ := filepath.Glob("/proc/[0-9]*/cwd")
		for _, cwd := range processes {
			if dir, _ := os.Readlink(cwd); strings.HasPrefix(dir, home) {
				f.t.Errorf("a process of %s is left: %s is %s", m.name, cwd, dir)
			}
		}
	}
	testenv.Eventually(f.t, "the ledger lists no worker", func() bool {
		return len(query[struct{ ID string }](f, `SELECT id FROM workers`)) == 0
	})
	for _, m := range f.orchestrators {
		m.retire()
	}
	for _, left := range query[struct{ What string }](f, `
		SELECT format('job %s is %s', id, state) FROM jobs WHERE state <> 'done' OR worker <> '' UNION ALL
		SELECT format('run %s is %s', id, state) FROM runs WHERE state <> 'done' UNION ALL
		SELECT format('attempt %s of job %s was not kept', fence, job)
		FROM (SELECT job, fence FROM claims EXCEPT SELECT job, fence FROM attempts) c`) {
		f.t.Error(left.What)
	}
}

// rerunWithin is how soon a dead worker's job must run again.
const rerunWithin = 30 * time.Second

// checkAttempts measures from the claim of an attempt that was taken back, which came before its worker's
// death, to the job's next claim. Nothing is taken back for a lease after an outage, so one that falls between starts the count anew.
func (f *fleet) checkAttempts(calm string) {
	reruns := query[struct {
		Job            int64
		Claimed, Again time.Time
	}](f, `
		SELECT a.job, c.at, next.at FROM attempts a JOIN claims c USING (job, fence)
		JOIN claims next ON next.job = a.job AND next.fence = a.fence + 1
		WHERE a.result IN ('expired', 'stale')`)
	if len(reruns) == 0 {
		f.t.Fatal("no fault took a job from its worker")
	}
	var undisturbed, acrossOutage, afterOutage []time.Duration
	for _, r := range reruns {
		from := r.Claimed
		if n := slices.IndexFunc(f.restarts, func(at time.Time) bool { return at.After(r.Claimed) && at.Before(r.Again) }); n >= 0 {
			from = f.restarts[n]
			acrossOutage, afterOutage = append(acrossOutage, r.Again.Sub(r.Claimed)), append(afterOutage, r.Again.Sub(from))
		} else {
			undisturbed = append(undisturbed, r.Again.Sub(from))
		}
		if took := r.Again.Sub(from); took > rerunWithin && f.slowArm != "" { // a rollout may have run for long before the death
			f.t.Errorf("job %d ran again only after %s", r.Job, took)
		}
	}
	f.t.Logf("jobs: %d; faults: %v", query[struct{ N int }](f, `SELECT count(*) FROM jobs WHERE run <> $1`, calm)[0].N, f.faults)
	f.t.Logf("attempts: %v", query[struct {
		Result string
		N      int
	}](f, `SELECT result, count(*) FROM attempts a JOIN jobs j ON j.id = a.job WHERE j.run <> $1 GROUP BY 1 ORDER BY 1`, calm))
	f.t.Logf("ran again after: %s; across an outage of Postgres: %s; from its end: %s",
		spread(undisturbed), spread(acrossOutage), spread(afterOutage))
}

func spread(times []time.Duration) string {
	slices.Sort(times)
	if len(times) == 0 {
		return "none"
	}
	return fmt.Sprintf("%d jobs, median %.1f s, at most %.1f s", len(times), times[len(times)/2].Seconds(), times[len(times)-1].Seconds())
}

package fleettest_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
	"assay/results"
	"assay/results/report"
)

const gatedLoop = `suites: [{suite: loop, arms: [native], rollouts: 2, repos: a}]
budget: {usd: 10}
gates: [{metric: cost_usd, baseline: main, within_percent: 10, decide: value}]`

var jobNumbers = regexp.MustCompile(`"(job|baseline_job|reused_from)": \d+`)

// withoutNumbers is a value's JSON but for the jobs' numbers, which are each ledger's own.
func withoutNumbers(t *testing.T, value any) string {
	var text bytes.Buffer
	testenv.Check(t, report.JSON(&text, value))
	return jobNumbers.ReplaceAllString(text.String(), "")
}

// repacked changes an archive's lines, and gives them the hash that goes with them.
func repacked(t *testing.T, archive []byte, pattern, with string) []byte {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	testenv.Check(t, err)
	text, err := io.ReadAll(unzipped)
	testenv.Check(t, err)
	text = regexp.MustCompile(pattern).ReplaceAll(text[:bytes.LastIndex(text, []byte(`{"sha256"`))], []byte(with))
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	fmt.Fprintf(zipped, "%s{\"sha256\":\"%x\"}\n", text, sha256.Sum256(text))
	testenv.Check(t, zipped.Close())
	return out.Bytes()
}

func TestAPaidRunIsArchivedRestoredAndRescored(t *testing.T) {
	ctx, here, there := t.Context(), newLoopFleet(t), newLoopFleet(t)
	here.script.Do, there.script.Do = answerAsAgent, answerAsAgent
	testenv.Check(t, here.Ledger.SetBaseline(ctx, "main", here.run(gatedLoop).Run))
	card := here.run(gatedLoop) // its rollouts and their costs are the first run's
	mentions(t, withoutNumbers(t, card), `"verdict": "pass"`, `"spent_usd": 1.5`, `"reused": 4`)
	var exported bytes.Buffer
	testenv.Check(t, here.Ledger.Export(ctx, card.Run, true, &exported))
	archive := exported.Bytes()

	there.run("suites: [{suite: loop, arms: [gold], repos: b}]")
	flipped := bytes.Clone(archive)
	flipped[len(flipped)/2] ^= 1
	for name, bad := range map[string][]byte{
		"cut": archive[:len(archive)/2], "cut in the trailer": archive[:len(archive)-3], "flipped": flipped,
		"newer":        repacked(t, archive, `"assay_archive":1`, `"assay_archive":2`),
		"no blobs":     repacked(t, archive, `.*"kind":"chunk".*\n`, ""),
		"another blob": repacked(t, archive, `("kind":"chunk","row":\{"id":").`, "${1}x"),
		"another arm":  repacked(t, archive, `"arm":"native"`, `"arm":"other"`),
		"no class":     repacked(t, archive, `"class":"scored"`, `"class":null`),
	} {
		_, _, err := there.Ledger.Restore(ctx, bytes.NewReader(bad))
		if runs, _ := there.Ledger.Runs(ctx, 9); !fault.IsInput(err) || len(runs) != 1 {
			t.Errorf("%s: %v, and %d runs", name, err, len(runs))
		}
	}
	for _, isNew := range []bool{true, false} {
		if _, added, err := there.Ledger.Restore(ctx, bytes.NewReader(archive)); err != nil || added != isNew {
			t.Fatalf("added: %v, %v", added, err)
		}
		if got, want := withoutNumbers(t, there.scorecard(card.Run)), withoutNumbers(t, card); got != want {
			t.Errorf("restored as\n%s\nfrom\n%s", got, want)
		}
	}
	restored := there.Jobs(card.Run)
	for i, job := range here.Jobs(card.Run) {
		want, err := results.LoadJob(ctx, here.Ledger, job.ID)
		testenv.Check(t, err)
		got, err := results.LoadJob(ctx, there.Ledger, restored[i].ID)
		testenv.Check(t, err)
		if withoutNumbers(t, got) != withoutNumbers(t, want) {
			t.Errorf("job %d is restored as %s", job.ID, withoutNumbers(t, got))
		}
	}
	if err := there.Ledger.Resume(ctx, card.Run); !fault.IsInput(err) {
		t.Errorf("resuming an imported run: %v", err)
	}
	if jobs := there.run(gatedLoop).Suites[0].Arms[0].Jobs; jobs.Reused != 0 || jobs.Scored != 4 {
		t.Errorf("the ledger's own run after the import: %+v", jobs)
	}

	plan, err := there.Ledger.Plan(ctx, card.Run)
	testenv.Check(t, err)
	rescored, err := there.Ledger.Rescore(ctx, card.Run, ledger.Rescored{Plan: plan})
	testenv.Check(t, err)
	again := there.scorecard(rescored)
	if withoutNumbers(t, again.Suites) != withoutNumbers(t, card.Suites) || *again.Account != *card.Account {
		t.Errorf("rescored as %s", withoutNumbers(t, again))
	}
}

func TestPredictionsAndViewsOfAPaidRun(t *testing.T) {
	ctx, f := t.Context(), newLoopFleet(t)
	f.script.Do = answerAsAgent
	f.run(gatedLoop)
	card := f.run(gatedLoop)
	run, err := f.Ledger.FindRun(ctx, card.Run)
	testenv.Check(t, err)
	var patches []string
	_, err = results.EachPrediction(ctx, f.Ledger, run, 0, "native", 2, func(p results.Prediction) error {
		patches = append(patches, p.Model+p.Patch)
		return nil
	})
	testenv.Check(t, err)
	if strings.Join(patches, " ") != "native+wrong native+wrong" {
		t.Errorf("predictions: %q", patches)
	}

	for range 2 {
		testenv.Check(t, results.Cache(ctx, f.Ledger, run, card))
	}
	conn, err := pgx.Connect(ctx, f.DatabaseURL)
	testenv.Check(t, err)
	defer conn.Close(ctx)
	for _, c := range []struct{ want, query string }{
		{"(2,1.5,10)", `SELECT count(*), min(spent_usd), max(budget_usd) FROM report.runs`},
		{"(6,1.5,native)", `SELECT count(*), sum(usd), min(arm) FROM report.spend`},
		{"(4,1.5,4)", `SELECT count(*), sum(cost_usd), count(reused_from) FROM report.jobs
			WHERE run = '` + run.ID + `' AND step = 'edit' AND class = 'scored'`},
		{"(skipped)", `SELECT DISTINCT class FROM report.jobs WHERE arm = 'native' AND reason = '` + proto.RejectFlaky + `'`},
		{"(2,crash)", `SELECT count(*), min(reason) FROM report.attempts WHERE result = 'lost'`},
		{"(1000,2,1000)", `SELECT value, n, median FROM report.metrics WHERE metric = 'wall_ms'`},
		{"(4,0.375,2)", `SELECT count(*), avg(value), count(DISTINCT task) FROM report.scores WHERE metric = 'cost_usd'`},
		{"(2)", `SELECT sum(value) FROM report.scores WHERE metric = 'builds' AND rollout = 1`},
	} {
		var got string
		if err := conn.QueryRow(ctx, `SELECT q::text FROM (`+c.query+`) q`).Scan(&got); err != nil || got != c.want {
			t.Errorf("%s: %s and %v, want %s", c.query, got, err, c.want)
		}
	}
}

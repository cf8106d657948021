package e2e

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"math"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"assay/internal/testenv"
	"assay/results"
	"assay/worker/script"
)

func runJSON(u *testenv.User, status int, args ...string) (card results.Scorecard) {
	u.Run(status, append(args, "--sandbox", "process", "--json")...).JSON(&card)
	return card
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestARolloutIsReusedOnlyAtItsEndpoint(t *testing.T) {
	testenv.Tool(t, "claude")
	b := newRolloutBench(t, func(context.Context, string, int, script.Request) script.Reply {
		return script.Reply{Text: "No, the change is not done."}
	})
	b.Write(map[string]string{
		"corpus.yaml": testenv.ShellTasks(t, 1, ""), "sweep.yaml": rolloutPrices + "suites: [{suite: loop, arms: [native]}]",
	})
	first := runJSON(b.User, 0, "run", "sweep.yaml")
	sent, job := string(b.requests("")[0].Messages[0].Content), jobOf(b.User, "edit")
	wantText(t, sent, "STATUS: NOT DONE")
	wantText(t, job.Attempts[0].Artifacts["prompt"], "Repair widget 1", "STATUS: NOT DONE")
	wantText(t, first.Suites[0].Arms[0].Prompt, "{{query}}", "STATUS: NOT DONE")
	if metricOf(first, "false_done") != 0 || metricOf(first, "said_not_done_rate") != 1 {
		t.Errorf("an admission is scored %+v", first.Suites[0].Arms[0].Metrics)
	}

	var asked atomic.Int32
	other := httptest.NewServer(script.Model(func(context.Context, script.Request) script.Reply {
		asked.Add(1)
		return script.Reply{Text: "Here is a summary."}
	}))
	defer other.Close()
	atFirst := b.Env
	b.Env = append(slices.Clone(atFirst), "ASSAY_ANTHROPIC_URL="+strings.Replace(other.URL, "//", "//user:hunter22@", 1)+"/?key=hunter22")
	wantText(t, b.Run(0, "plan", "sweep.yaml", "--sandbox", "process").Stdout, "2 to run, 1 reused", "Cost: at most")
	second := runJSON(b.User, 0, "run", "sweep.yaml")
	if arm := second.Suites[0].Arms[0]; asked.Load() != 1 || arm.Endpoint != other.URL || metricOf(second, "false_done") != 0 {
		t.Errorf("%d requests to the other endpoint, and the arm is %+v", asked.Load(), arm.Driven)
	}
	wantText(t, b.Run(0, "report").Stdout, other.URL, "neither that the change is done nor")
	wantText(t, b.Run(0, "compare", first.Run, second.Run).Stdout, "endpoint", other.URL)
	for where, data := range b.everywhere() {
		if strings.Contains(string(data), "hunter22") {
			t.Errorf("the endpoint's password is in %s", where)
		}
	}

	b.Env = atFirst
	if again := runJSON(b.User, 0, "run", "sweep.yaml"); len(b.requests("")) != 1 || metricOf(again, "said_not_done_rate") != 1 {
		t.Errorf("back at the first endpoint there were %d requests", len(b.requests("")))
	}
}

func TestAScoredJobCanBeThrownOut(t *testing.T) {
	testenv.Tool(t, "claude")
	b := newRolloutBench(t, func(_ context.Context, _ string, n int, r script.Request) script.Reply {
		if n == 1 {
			return script.Reply{Text: "Done."}
		}
		return rolloutStep(r, "Done.", rolloutBash(testenv.ShellFix(1)))
	})
	b.Write(map[string]string{
		"corpus.yaml": testenv.ShellTasks(t, 1, ""), "sweep.yaml": rolloutPrices + "suites: [{suite: loop, arms: [native]}]",
	})
	first := runJSON(b.User, 0, "run", "sweep.yaml")
	edit, grade := fmt.Sprint(jobOf(b.User, "edit").Job), fmt.Sprint(jobOf(b.User, "grade").Job)
	reuser := runJSON(b.User, 0, "run", "sweep.yaml")
	want := func(what string, card results.Scorecard, pass, cost, spent float64, discarded int) {
		t.Helper()
		if metricOf(card, "pass_at_1") != pass || math.Abs(metricOf(card, "cost_usd")-cost)+math.Abs(card.Spent-spent) > 1e-9 ||
			len(card.Suites[0].Discarded) != discarded {
			t.Errorf("%s: passes %v for $%v of $%v, with %+v thrown out", what, metricOf(card, "pass_at_1"), metricOf(card, "cost_usd"),
				card.Spent, card.Suites[0].Discarded)
		}
	}
	wantText(t, b.Run(2, "retry", reuser.Run, "--job", edit).Stderr, "has no job "+edit)

	want("a grading", runJSON(b.User, 0, "retry", first.Run, "--job", grade), 0, 0.15, 0.15, 1)
	want("a rollout", runJSON(b.User, 0, "retry", first.Run, "--job", edit, "--reason", "the <proxy> was down"), 1, 0.30, 0.45, 3)
	wantText(t, b.Run(0, "report", first.Run).Stdout, "thrown out", "the <proxy> was down")

	var card results.Scorecard
	b.Run(0, "report", reuser.Run, "--json").JSON(&card)
	want("a run that had reused it", card, 0, 0.15, 0.15, 0)
	want("a later run", runJSON(b.User, 0, "run", "sweep.yaml"), 1, 0.30, 0.30, 3)
	if len(b.requests("")) != 3 {
		t.Errorf("%d requests", len(b.requests("")))
	}

	b.Run(0, "export", first.Run, "-o", "first.assay")
	elsewhere := testenv.NewUser(t)
	elsewhere.Run(0, "import", filepath.Join(b.Dir, "first.assay"), "--json").JSON(&card)
	want("its archive", card, 1, 0.30, 0.45, 3)
}

func TestTimeoutsCanBeThrownOutByTheirReason(t *testing.T) {
	t.Parallel()
	b := newArmBench(t)
	b.shop("Fix the cart")
	slow := filepath.Join(b.Dir, "slow")
	b.Write(map[string]string{"slow": ""})
	b.sweep(fmt.Sprintf(`mine: {kind: command, timeout: 3s, run: [sh, -c, "[ -e %s ] && sleep 600; echo Cart.cs"]}`, slow),
		"arms: [grep, mine]")
	b.run(0)
	os.Remove(slow)
	wantText(t, b.Run(0, "retry", b.card.Run).Stderr, "has no lost jobs")
	card := runJSON(b.User, 0, "retry", b.card.Run, "--reason", "timeout")
	if s := card.Suites[0]; s.Arms[1].Metrics["recall"].Value != 0.5 || len(s.Discarded) != 1 || s.Discarded[0].Was != "timeout" {
		t.Errorf("recall %v, with %+v thrown out", s.Arms[1].Metrics["recall"], s.Discarded)
	}
}

func TestWhatIsPassedOnHasTheFilesHashAndNoSecret(t *testing.T) {
	t.Parallel()
	const secret = "tok-5b1f0c9e"
	b := newArmBench(t)
	b.shop("Fix the cart")
	b.sweep(fmt.Sprintf(`mine: {kind: command, files: [find], run: ["{{arm}}/find"], env: {TOKEN: %[1]s}},
  dies: {kind: command, run: [sh, -c, 'echo "refused $TOKEN" >&2; exit 1'], env: {TOKEN: %[1]s}}`, secret), "arms: [mine, dies]")
	b.Write(map[string]string{"find": "#!/bin/sh\nenv >&2; echo Cart.cs\n"})
	b.run(4)
	first := b.card
	b.Write(map[string]string{"find": "#!/bin/sh\nenv >&2; echo Price.cs\n"})
	b.run(4)
	if was, is := first.Suites[0].Arms[0].Files, b.arm("mine").Files; was == "" || was == is {
		t.Errorf("the files' hash went from %q to %q", was, is)
	}
	passed := map[string]string{"compare": b.Run(0, "compare", first.Run, b.card.Run).Stdout}
	wantText(t, passed["compare"], "mine", "files")
	for _, format := range []string{"text", "json", "markdown", "csv", "html", "junit"} {
		passed[format] = b.Run(0, "report", "--full", "--format", format).Stdout
	}
	wantText(t, passed["json"], "TOKEN", "refused ***")

	b.Run(0, "export", "-o", "run.assay")
	archive, err := os.Open(filepath.Join(b.Dir, "run.assay"))
	testenv.Check(t, err)
	defer archive.Close()
	unzipped, err := gzip.NewReader(archive)
	testenv.Check(t, err)
	lines, err := io.ReadAll(unzipped)
	testenv.Check(t, err)
	passed["the archive"] = string(lines)
	elsewhere := testenv.NewUser(t)
	var card results.Scorecard
	elsewhere.Run(0, "import", archive.Name(), "--json").JSON(&card)
	var jobs []results.Job
	elsewhere.Run(0, "status", "latest", "--jobs", "--json").JSON(&jobs)
	for _, j := range jobs {
		passed["the imported "+j.Arm] = elsewhere.Run(0, "show", fmt.Sprint(j.Job), "--json").Stdout
	}
	wantText(t, passed["the imported mine"], "TOKEN=***")
	for where, text := range passed {
		if strings.Contains(text, secret) || strings.Contains(text, fmt.Sprintf("%x", secret)) {
			t.Errorf("the secret is in %s", where)
		}
	}
	if metricOf(card, "recall") != 0.5 {
		t.Errorf("the archive's recall is %v", metricOf(card, "recall"))
	}
}

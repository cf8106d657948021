package released

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"assay/internal/testenv"
	"assay/worker/script"
)

const (
	databaseDump    = "database.sql.gz"
	databaseOutputs = "database.json.gz"
	archive         = "paid.assay"
	archiveOutputs  = "paid.json.gz"
	// recordedCLI is the Claude Code that made the stored rollouts.
	recordedCLI = "2.1.358"
)

// returningUser has the database that the release left.
func returningUser(t *testing.T) *user {
	t.Parallel()
	u := newUser(t)
	testenv.Exec(t, u.database, string(load(t, databaseDump)))
	return u
}

// model is the scripted API. It makes the shop's first change, and claims to have made the second.
type model struct {
	mu       sync.Mutex
	requests []script.Request
}

func (m *model) answer(_ context.Context, r script.Request) script.Reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, r)
	switch asked := string(r.Messages[0].Content); {
	case len(r.Tools) == 0 && strings.Contains(asked, "hypothesis"):
		return script.Reply{Text: proposal}
	case len(r.Tools) == 0:
		return script.Reply{Text: "It says so.\nYES"}
	case len(r.Calls()) > 0 || !slices.ContainsFunc(r.Tools, func(tool script.Tool) bool { return tool.Name == "Edit" }):
		return script.Reply{Text: "Done. It is all in src/Cart.cs"}
	}
	return script.Reply{Calls: []script.Call{{Tool: "Bash", Input: map[string]any{"command": "echo 'class Discount { }' >> src/Cart.cs"}}}}
}

func (m *model) asked() []script.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// withModel gives the user a scripted API, on another port each time.
func (u *user) withModel() *model {
	m := new(model)
	server := httptest.NewServer(script.Model(m.answer))
	u.t.Cleanup(server.Close)
	u.Env = append(u.Env, "ASSAY_ANTHROPIC_KEY=sk-test", "ASSAY_ANTHROPIC_URL="+server.URL)
	return m
}

// observe returns what the commands and views say of everything in the user's database.
func (u *user) observe() outputs {
	u.t.Helper()
	seen := outputs{}
	ask := func(args ...string) {
		var document any
		u.Run(0, append(args, "--json")...).JSON(&document)
		seen[strings.Join(args, " ")] = document
	}
	ask("status")
	ask("baseline", "list")
	ask("schedule", "list")
	var runs []struct{ Run string }
	u.query(&runs, `SELECT run FROM report.runs`)
	for _, r := range runs {
		ask("report", r.Run)
		ask("status", r.Run, "--jobs")
	}
	var jobs []struct{ Job int }
	u.query(&jobs, `SELECT min(job) AS job FROM report.jobs GROUP BY suite, step, class, cost_usd > 0`)
	for _, j := range jobs {
		ask("show", fmt.Sprint(j.Job))
	}
	for view, order := range map[string]string{
		"runs": "run", "jobs": "job", "attempts": "job, attempt", "spend": "job, at",
		"metrics": `run, suite, arm, baseline, metric COLLATE "C"`, "scores": `job, metric COLLATE "C"`,
	} {
		var rows any
		u.query(&rows, "SELECT * FROM report."+view+" ORDER BY "+order)
		seen["view "+view] = rows
	}
	seen["predictions"] = u.Run(0, "export", "paid", "--suite", "loop", "--arm", "native").Stdout
	return seen
}

// wantTranscripts checks that each paid edit still has its transcript.
func (u *user) wantTranscripts() {
	u.t.Helper()
	var jobs []struct{ Job int }
	u.query(&jobs, `SELECT job FROM report.jobs WHERE step = 'edit' AND arm = 'native'`)
	if len(jobs) == 0 {
		u.t.Error("the paid edits are gone")
	}
	for _, j := range jobs {
		if said := u.Run(0, "logs", fmt.Sprint(j.Job)).Stdout; !strings.Contains(said, "class Discount") {
			u.t.Errorf("the transcript of job %d lacks its edit:\n%s", j.Job, said)
		}
	}
}

func TestTheReleasesDatabaseOpensWhole(t *testing.T) {
	u := returningUser(t)
	wantOutputs(t, databaseOutputs, u.observe())
	u.wantTranscripts()
	for _, format := range []string{"text", "markdown", "csv", "junit", "html"} {
		for run, arm := range map[string]string{"free": "bm25", "paid": "native"} {
			if report := u.Run(0, "report", run, "--format", format).Stdout; !strings.Contains(report, arm) {
				t.Errorf("the %s report of %s lacks the arm %s:\n%s", format, run, arm, report)
			}
		}
	}

	// An export reads every blob of the run.
	elsewhere := newUser(t)
	for _, run := range []string{"free", "paid"} {
		file := filepath.Join(elsewhere.Dir, run+".assay")
		u.Run(0, "export", run, "-o", file)
		elsewhere.Run(0, "import", file)
	}
	elsewhere.wantTranscripts()
}

func TestTheReleasesArchiveImportsWhole(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Write(map[string]string{archive: string(load(t, archive))})
	u.Run(0, "import", archive)
	wantOutputs(t, archiveOutputs, u.observe())
	u.wantTranscripts()
}

func TestWhatTheReleasePaidForIsNotBoughtAgain(t *testing.T) {
	u := returningUser(t)
	m := u.withModel()
	// The CLI's version is in the keys, so today's must give the one that the user had.
	cli := fmt.Sprintf("#!/bin/sh\n[ \"$1\" = --version ] && exec echo %s\nexec '%s' \"$@\"\n", recordedCLI, testenv.Tool(t, "claude"))
	u.Write(map[string]string{"bin/claude": cli})
	u.Env = append(u.Env, "PATH="+filepath.Join(u.Dir, "bin")+":"+os.Getenv("PATH"))
	var last []struct{ Job int }
	u.query(&last, `SELECT max(job) AS job FROM report.jobs`)

	u.runStoredSweeps()
	if asked := m.asked(); len(asked) > 0 {
		t.Errorf("%d requests reached the API", len(asked))
	}
	// Here the real tools are probed, so this also pins what they add to a key.
	var again []struct {
		Suite, Step, Arm string
		Reused           bool
	}
	u.query(&again, fmt.Sprintf(`SELECT suite, step, arm, reused_from IS NOT NULL AS reused FROM report.jobs
		WHERE job > %d AND arm IS DISTINCT FROM 'crashes' AND arm IS DISTINCT FROM 'absent' AND step <> 'measure'`, last[0].Job))
	if len(again) == 0 {
		t.Error("the sweeps made no jobs")
	}
	for _, j := range again {
		if !j.Reused && !slices.ContainsFunc(raisedSteps, func(r raisedStep) bool { return r.step == j.Step }) {
			t.Errorf("the %s job of arm %q in suite %s was not reused", j.Step, j.Arm, j.Suite)
		}
	}
}

func TestARolloutThatTheReleasePausedGoesOnFromItsCheckpoint(t *testing.T) {
	u := returningUser(t)
	version, err := exec.Command(testenv.Tool(t, "claude"), "--version").Output()
	testenv.Check(t, err)
	if !strings.HasPrefix(string(version), recordedCLI+" ") {
		t.Skipf("only Claude Code %s continues its own session, and this is %s", recordedCLI, version)
	}
	m := u.withModel()
	var card struct {
		Suites []struct {
			Arms []struct {
				Resumed int
				Metrics map[string]struct{ Value float64 }
			}
		}
	}
	u.Run(0, "resume", "paused", "--budget", "1", "--json").JSON(&card)
	if asked := m.asked(); len(asked) != 1 || len(asked[0].Calls()) != 1 {
		t.Errorf("want one request, which holds the call that was paid for; got %d", len(asked))
	}
	if arm := card.Suites[0].Arms[0]; arm.Resumed != 1 || arm.Metrics["pass_at_1"].Value != 1 {
		t.Errorf("the edit in the checkpoint should pass: %+v", arm)
	}
}

// runStoredSweeps runs the sweeps whose finished runs are in the database.
func (u *user) runStoredSweeps() {
	u.t.Helper()
	u.Run(3, "run", "stored/free.yaml", "--sandbox", "process") // its gate fails
	u.Run(0, "run", "stored/paid.yaml", "--sandbox", "process")
	u.Run(0, "tune", "tune.yaml", "--sandbox", "process")
}

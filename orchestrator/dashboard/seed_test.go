package dashboard

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap/zaptest"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/orchestrator/access"
	"assay/proto"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// hostile would leave an attribute, an element or a block, run, and turn what follows around.
const hostile = `"'></title></pre></option><script>window.ran=1</script><img src=x onerror="window.ran=1">` + "\u202e"

const seedWorker = "worker-1"

// site is a dashboard on a ledger of its own, whose jobs the test does itself.
type site struct {
	*ledger.Ledger
	t                testing.TB
	url, databaseURL string
	relay            *relay
}

func newSite(t testing.TB) *site {
	testenv.Slow(t)
	s := &site{t: t, databaseURL: testenv.MigratedURL(t)}
	s.Ledger = testenv.OpenLedger(t, s.databaseURL)
	s.serve()
	_, err := s.Renew(t.Context(), ledger.Worker{ID: seedWorker, Host: "host", Slots: 4}, time.Hour)
	testenv.Check(t, err)
	return s
}

// serve starts a dashboard that has computed nothing yet.
func (s *site) serve() {
	revive := func(ctx context.Context, _ ledger.Run, reopen func(context.Context) error) error { return reopen(ctx) }
	s.relay = newRelay(s.t, access.Guard{}.Handler(New(Config{Ledger: s.Ledger, Log: zaptest.NewLogger(s.t), Revive: revive})))
	s.url = s.relay.url
}

// seed describes a run of two arms on tasks in five repos.
type seed struct {
	name, suite string
	tasks       int
	// text is added to every title, patch, message and output.
	text      string
	rehearsal bool
	// step replaces retrieval, and change alters the plan before its jobs are made.
	step   string
	change func(*proto.Plan)
}

func (s *site) create(d seed) string {
	suite := &proto.Suite{Name: d.suite, Suite: d.suite, Rollouts: 1, Arms: []*proto.Arm{{Name: "plain"}, {Name: "tooled"}}}
	plan := &proto.Plan{Name: d.name, Attempts: 1, Rehearsal: d.rehearsal, Suites: []*proto.Suite{suite}}
	if d.change != nil {
		d.change(plan)
	}
	work := ledger.Work{Toolsets: map[string]*proto.Toolset{"grader": {Arm: &proto.Arm{}}}}
	var jobs []ledger.Draft
	for _, arm := range suite.Arms {
		job := ledger.Draft{Step: cmp.Or(d.step, proto.StepRetrieve), Arm: arm.Name, Rollout: 1, Toolset: arm.Name}
		work.Toolsets[arm.Name] = (&proto.Toolset{Arm: arm})
		if d.suite != "loop" {
			jobs = append(jobs, job)
			continue
		}
		arm.Agent, plan.Budget = &proto.Agent{Model: "model"}, &proto.Budget{Usd: 20}
		if arm.Name == "tooled" {
			arm.Agent.Programs = []string{"dotnet"}
		}
		job.Step, job.Scope = proto.StepEdit, ledger.SweepScope(rand.Text())
		jobs = append(jobs, job, ledger.Draft{Step: proto.StepGrade, Arm: arm.Name, Rollout: 1, Toolset: "grader", Needs: []int{len(jobs)}})
	}
	work.Tasks = func(yield func(ledger.TaskDraft) bool) {
		for n := range d.tasks {
			task := &proto.Task{Id: fmt.Sprintf("t%05d", n), Repo: &proto.Repo{Name: fmt.Sprint("repo", n%5)},
				Query: fmt.Sprintf("Trim the name of item %d.%s", n, d.text), Truth: &proto.Truth{Files: []string{"Cart.cs", "Item.cs"}}}
			task.Truth.Findings = &proto.FindingTruth{Expectations: []*proto.Expectation{{Id: "a", Path: "Cart.cs"}, {Id: "b", Path: "Item.cs"}}}
			for i := range jobs {
				jobs[i].Stem = proto.Hash(task.Id, fmt.Sprint(i))
			}
			if !yield(ledger.TaskDraft{N: n, Task: task, Jobs: jobs}) {
				return
			}
		}
	}
	id := strings.ToLower(rand.Text()[:10])
	testenv.Check(s.t, s.CreateRun(s.t.Context(), ledger.NewRun{ID: id, Plan: plan, Work: work}))
	for digest := range work.Toolsets {
		testenv.Check(s.t, s.Pin(s.t.Context(), id, digest, &proto.Probe{Version: "1" + d.text}))
	}
	return id
}

// claim starts up to n of a run's jobs.
func (s *site) claim(run string, n int) []*proto.Job {
	ctx := s.t.Context()
	for {
		ready, err := s.Ready(ctx, run, []string{"plain", "tooled", longName, "grader"}, 0, n)
		testenv.Check(s.t, err)
		if len(ready) == 0 {
			moved, err := s.Admit(ctx, run)
			testenv.Check(s.t, err)
			if !moved {
				return nil
			}
			continue
		}
		var assignments []ledger.Assignment
		var ids []int64
		for _, job := range ready {
			assignments, ids = append(assignments, ledger.Assignment{Job: job.ID, Worker: seedWorker}), append(ids, job.ID)
		}
		_, err = s.Assign(ctx, assignments)
		testenv.Check(s.t, err)
		jobs, err := s.Claim(ctx, seedWorker, ids)
		testenv.Check(s.t, err)
		return jobs
	}
}

func (s *site) complete(jobs []*proto.Job) {
	var completions []*proto.Completion
	for _, job := range jobs {
		completions = append(completions, answer(job))
	}
	testenv.Check(s.t, s.Complete(s.t.Context(), completions))
}

// finish does all of a run's jobs, and returns its id.
func (s *site) finish(run string) string {
	for jobs := s.claim(run, 500); len(jobs) > 0; jobs = s.claim(run, 500) {
		s.complete(jobs)
	}
	_, err := s.Finish(s.t.Context(), run)
	testenv.Check(s.t, err)
	return run
}

const seedPatch = `diff --git a/src/Item.cs b/src/Item.cs
index 1111111..2222222 100644
--- a/src/Item.cs
+++ b/src/Item.cs
@@ -7,3 +7,3 @@ public class Item
     public Item(string name) {
-        Name = name;
+        Name = name.TrimEnd(); // %s
     }
`

func seedTranscript(text string) string {
	quoted, _ := json.Marshal("Looking at the item. " + text)
	return fmt.Sprintf(`{"type":"system","subtype":"init","cwd":"/workspace","tools":["Bash","Edit"],"model":"model"}
{"type":"assistant","message":{"id":"1","content":[{"type":"text","text":%[1]s},`+
		`{"type":"tool_use","id":"a","name":"Bash","input":{"command":"dotnet build"}},`+
		`{"type":"tool_use","id":"b","name":"Edit","input":{"file_path":"Item.cs","old_string":"{\nName = name;",`+
		`"new_string":"{\nName = name.TrimEnd();"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","content":%[1]s}]}}
{"type":"assistant","message":{"id":"2","content":[{"type":"text","text":"Done."}]}}`, quoted)
}

// answer has the arm plain fail every third task from the second on, and tooled lose its first attempt at the third task.
// A third arm fails every fourth task.
func answer(job *proto.Job) *proto.Completion {
	var n int
	_, _ = fmt.Sscanf(job.Task.Id, "t%d", &n)
	_, text, _ := strings.Cut(job.Task.Query, ".")
	fails, artifacts := (job.Arm == "plain" && n%3 == 1) || (job.Arm == longName && n%4 == 0), map[string]string{}
	o := &proto.Outcome{Class: proto.Class_CLASS_SCORED, LatencyMs: float64(100 + n%50), Artifacts: map[string]string{}}
	c := &proto.Completion{Job: job.Id, Run: job.Run, Fence: job.Fence, Worker: seedWorker, ElapsedMs: 1500, Outcome: o}
	switch {
	case job.Arm == "tooled" && n == 2 && job.Fence == 1 && job.Step != proto.StepGrade:
		o.Class, o.Reason, o.Detail, artifacts["output"] = proto.Class_CLASS_LOST, proto.ReasonCrash, "exit status 134"+text, "Aborted."+text
	case job.Step == proto.StepRetrieve && fails:
		o.Retrieval = &proto.Retrieval{Paths: []string{"Other.cs" + text}}
	case job.Step == proto.StepRetrieve:
		o.Retrieval = &proto.Retrieval{Paths: []string{"Other.cs", "Cart.cs"}}
	case job.Step == proto.StepEdit:
		o.Edit, o.Rollout = &proto.Edit{Files: []string{"src/Item.cs"}}, &proto.Rollout{Model: "model", Tokens: 500}
		artifacts[proto.ArtifactPatch], artifacts[proto.ArtifactTranscript] = fmt.Sprintf(seedPatch, text), seedTranscript(text)
		c.Spend = []*proto.Spend{{Id: rand.Text(), Usd: 0.25}}
	case fails:
		o.Grade = &proto.Grade{
			Failure: proto.FailureTests, Expected: 1,
			Failed: []*proto.FailedTest{{Name: "ItemTests.Trims", Status: "failed", Message: "Strings differ" + text}},
		}
		artifacts["log"] = "1 failed" + text
	default:
		o.Grade = &proto.Grade{Passed: true, Expected: 1, ExpectedPassed: 1}
	}
	for _, name := range slices.Sorted(maps.Keys(artifacts)) {
		o.Artifacts[name], c.Blobs = proto.BlobID([]byte(artifacts[name])), append(c.Blobs, []byte(artifacts[name]))
	}
	return c
}

// ask makes a request, with headers in pairs, of which "Form" is its body. It returns the body if the status is the one given.
func (s *site) ask(status int, method, path string, headers ...string) (string, http.Header) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, nil)
	testenv.Check(s.t, err)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	if form := request.Header.Get("Form"); form != "" {
		request.Body = io.NopCloser(strings.NewReader(form))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	response, err := http.DefaultClient.Do(request)
	testenv.Check(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testenv.Check(s.t, err)
	if response.StatusCode != status {
		s.t.Fatalf("%s %s: status %d, want %d\n%s", method, path, response.StatusCode, status, body)
	}
	return string(body), response.Header
}

// shows gets a page and checks that it has the texts, or lacks those that start with "!".
func (s *site) shows(path string, texts ...string) string {
	s.t.Helper()
	body, _ := s.ask(http.StatusOK, http.MethodGet, path)
	for _, text := range texts {
		if text, lacks := strings.CutPrefix(text, "!"); strings.Contains(body, text) == lacks {
			s.t.Errorf("%s: has %q is %t, in\n%s", path, text, lacks, body)
		}
	}
	return body
}

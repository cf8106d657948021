package dashboard

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/internal/transcript"
	"assay/proto"
)

const longName = "an-arm-whose-name-differs-from-others-only-after-forty-characters"

func lossesAreFoundAndCompared(s *site, b *browser) {
	// The third arm fails on every fourth task. Its baseline, plain, fails on the tasks 1, 4 and 7.
	run := "/runs/" + s.finish(s.create(seed{name: "three", suite: "loop", tasks: 9, change: func(p *proto.Plan) {
		p.Suites[0].Arms = append(p.Suites[0].Arms, &proto.Arm{Name: longName})
	}}))
	const tasks = `[...document.querySelectorAll("tbody th small")].map(e => Number(e.innerText.slice(1))).join("")`
	b.do(chromedp.Navigate(s.url + run + "/tasks?metric=pass_at_1"))
	b.click(`th a[href*="sort=an-arm"]`)
	b.await(`document.querySelector("[aria-sort=ascending]") && ` + tasks + ` == "082345617"`)
	b.shoot("tasks")
	b.click(`[aria-sort] a`)
	b.await(`document.querySelector("[aria-sort=descending]") && ` + tasks + ` == "172345608"`)
	s.shows(run+"/tasks?arm="+longName+"&status=failed", "of 3 tasks")
	s.shows(run+"/tasks?arm=tooled&versus=worse", "No task matches")
	s.shows(run+"/tasks?arm=tooled&versus=better", "of 3 tasks")

	b.do(chromedp.Navigate(s.url + run + "/tasks?metric=cost_usd&arm=" + longName))
	b.click(".difference:last-child a")
	b.await(`[...document.querySelectorAll(".summary h3")].map(e => e.innerText.split(" ")[0]).join() == "plain,` + longName + `"`)
	b.click(`.tabs a[href*="/tasks"]`)
	b.await(`document.querySelector("[name=metric]").value == "cost_usd" && document.querySelector("[name=arm]").value == "` + longName + `"`)
	b.do(chromedp.EmulateViewport(390, 800), chromedp.Navigate(s.url+run+"/tasks?versus=worse&arm="+longName))
	b.await(tasks + ` == "08" && document.documentElement.scrollWidth <= innerWidth`)
	b.shoot("tasks-phone")

	b.do(chromedp.EmulateViewport(1400, 900), chromedp.Navigate(s.url+run))
	b.shoot("scorecard")
	b.check(`/tooled − plain on pass_at_1 would be from \S+ to \S+ points/.test(document.querySelector(".sc-warning + .sc-notes").innerText)`)
	b.click(`.sc-notes a`)
	b.await(`document.querySelector(":target").innerText == "Jobs"`)

	b.click(`.tabs a[href$="/rollouts"]`)
	b.await(`document.querySelectorAll(".rollouts tbody tr").length == 27 && document.querySelector("#reading a")`)
	b.shoot("rollouts")
	s.shows(run+"/rollouts?verdict=failed&arm=plain", "of 3 rollouts", "$0.25")
	s.shows(run+"/rollouts?tool=program+dotnet&sort=cost", "of 8 rollouts")
	s.shows(run+"/rollouts?reason=crash", "of 1 rollout")
	s.shows(run+"/rollouts?arm=tooled&tool=no+tool", "No rollout matches")
	b.do(chromedp.EmulateViewport(390, 800), chromedp.Navigate(s.url+run+"/rollouts?tool=any+tool"))
	b.shoot("rollouts-phone")
	b.do(chromedp.EmulateViewport(1400, 900))
	b.click(".rollouts a")
	b.await(`/program dotnet\s+1\s/.test(document.body.innerText)`)
	b.click("#call0-1 summary")
	b.await(`document.querySelector("#call0-1 .add").innerText.trim() == "+Name = name.TrimEnd();"`)
	b.shoot("job")
	b.do(chromedp.Navigate(s.url + run + "/trend"))
	b.shoot("trend")
}

func TestATrendSaysWhatChangedInItsSuite(t *testing.T) {
	s := newSite(t)
	trend := func(tasks int, change func(*proto.Plan)) string {
		return "/runs/" + s.finish(s.create(seed{name: "n", suite: "localize", tasks: tasks, change: change})) + "/trend"
	}
	first := trend(2, nil)
	page := s.shows(trend(2, func(p *proto.Plan) {
		p.CorpusHash, p.Suites = "other", append(p.Suites, &proto.Suite{Name: "added", Suite: "localize"})
	}), "!The suite changed", "!has a dash", "!covers only")
	labels := regexp.MustCompile(`<th scope="row"><a href="/runs/\w+">([^<]+)`).FindAllStringSubmatch(page, 2)
	if labels[0][1] == labels[1][1] {
		t.Errorf("two runs have the label %s", labels[0][1])
	}
	s.shows(trend(2, func(p *proto.Plan) { p.Suites[0].Settings = &proto.Settings{Candidates: 3} }), "between these runs (candidates)")
	s.shows(trend(1, nil), "between these runs (candidates, tasks)")
	s.shows(trend(1, func(p *proto.Plan) { a := p.Suites[0].Arms; a[0], a[1] = a[1], a[0] }), "has a dash", "plain&#39;s baseline")
	for range trendRuns {
		s.create(seed{name: "n", suite: "localize"})
	}
	testenv.Check(t, s.Leave(t.Context(), seedWorker))
	s.shows(first, "covers only the sweep's newest 30 runs", ">interrupted<", "!>active<")
}

func TestAJobsPageHasItsEvidence(t *testing.T) {
	s := newSite(t)
	// page answers a run's first job, and returns its page.
	page := func(d seed, o *proto.Outcome) string {
		d.name, d.tasks, o.Class = "n", 1, proto.Class_CLASS_SCORED
		job := s.claim(s.create(d), 1)[0]
		done := &proto.Completion{Job: job.Id, Run: job.Run, Fence: job.Fence, Worker: seedWorker, Outcome: o}
		testenv.Check(t, s.Complete(t.Context(), []*proto.Completion{done}))
		return fmt.Sprint("/jobs/", job.Id)
	}
	imported := seed{suite: "loop", change: func(p *proto.Plan) { p.Suites[0].Imported = "harness" }}
	s.shows(page(imported, &proto.Outcome{Reason: proto.FailureTests}), `"tag failed">failed: tests`, "!scored: tests")
	s.shows(page(seed{suite: "semantics", step: proto.SuiteSemantics},
		&proto.Outcome{Set: &proto.SetAnswer{Edges: []*proto.Edge{{From: "ICart", To: "Cart", Type: "di"}}}}), "ICart → Cart", "Found: 0 edges")
	s.shows(page(seed{suite: "findings", step: proto.SuiteFindings},
		&proto.Outcome{Set: &proto.SetAnswer{Findings: []*proto.Finding{{Path: "Cart.cs", Line: 3}, {Path: "Stray.cs", Line: 9}}}}),
		"1 found, 1 missed", ">found<", ">missed<", "Stray.cs:9")
	ranked := page(seed{suite: "localize"}, &proto.Outcome{Retrieval: &proto.Retrieval{Paths: []string{"Cart.cs"}}})
	s.shows(ranked, "!<dt>recall_at_1<", time.Now().Format(" MST"))
	body := s.shows(ranked+"?tasks=metric%3Drecall_at_1", "<dt>recall_at_1<")
	if strings.Index(body, "Missed") > strings.Index(body, `"ranked"`) {
		t.Error("the missed files come after the answer")
	}
}

func TestProgressTellsOfWorkersAndLosses(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	const secret = "key-5b1f0c9e"
	shipped := func(files string) seed {
		return seed{name: "n", suite: "localize", tasks: 4, change: func(p *proto.Plan) {
			p.Suites[0].Arms[1].Files, p.Suites[0].Arms[1].Env = files, map[string]string{"KEY": secret}
		}}
	}
	id := s.create(shipped("old"))
	progress, jobs := "/runs/"+id+"/progress", s.claim(id, 7)
	for i, last := range map[int]string{1: "KeyError: " + secret, 3: "OSError: no /tmp/a1", 5: "OSError: no /tmp/b2"} {
		c := answer(jobs[i])
		c.Outcome = &proto.Outcome{Class: proto.Class_CLASS_LOST, Reason: proto.ReasonCrash,
			Detail: "exit status 1: Traceback\n" + strings.Repeat("  File \"search.py\", line 3\n", 20) + last}
		testenv.Check(t, s.Complete(ctx, []*proto.Completion{c}))
	}
	s.serve()
	s.shows(progress, ">2 lost</a>", "OSError: no", ">1 lost</a>", "KeyError: ***", "!"+secret, "Running now", "!gone",
		"A retry uses the files that tooled had", "!Open the newer run")
	newer := s.create(shipped("new"))
	s.shows(progress, "A retry uses the old files", `href="/runs/`+newer+`/progress">Open the newer run`)
	s.shows("/runs/"+newer+"/progress", "waiting behind other runs")

	testenv.Exec(t, s.databaseURL, `UPDATE workers SET lease_until = now()`)
	s.serve()
	s.shows(progress, "0 running", "5 pending", "!Running now", "gone, last seen", "The fleet has no worker", "!>Resume<")
	testenv.Check(t, s.Leave(ctx, seedWorker))
	s.shows(progress, "gone, last seen")
	_, err := s.Renew(ctx, ledger.Worker{ID: seedWorker, Host: "host", Slots: 4}, time.Hour)
	testenv.Check(t, err)
	s.shows("/runs/"+s.finish(id)+"/progress", `"tag paused">done, answers missing`, `!"tag done"`, "!gone")
}

func TestTheTimeLeftIgnoresTheWaitBeforeTheFirstJob(t *testing.T) {
	s := newSite(t)
	id := s.create(seed{name: "n", suite: "localize", tasks: 4})
	s.complete(s.claim(id, 2))
	testenv.Exec(t, s.databaseURL, `UPDATE runs SET resumed_at = now() - interval '50 minutes'; UPDATE attempts SET elapsed_ms = 30000`)
	pace, err := s.Pace(t.Context(), id)
	testenv.Check(t, err)
	if got := duration(pace.TimeFor(6, pace.Last).Round(time.Second)); got != "1 min 30 s" {
		t.Errorf("six more jobs take %s", got)
	}
	if got := pace.TimeFor(1, pace.Last.Add(time.Minute)); got != 0 {
		t.Errorf("a job that is overdue takes %s more", got)
	}
}

func TestEachAgentsEditIsADiff(t *testing.T) {
	const replaced, patch = "same: a|del:-b|add:+c|same: d", `"*** Update File: A.cs\n@@\n-b\n+c\n"`
	for input, want := range map[string]string{
		`{"file_path": "A.cs", "old_string": "a\r\nb\r\nd", "new_string": "a\r\nc\r\nd"}`: replaced,
		`{"filePath": "A.cs", "oldString": "a\nb\nd", "newString": "a\nc\nd"}`:            replaced,
		`{"path": "A.cs", "old_str": "a\nb\nd", "new_str": "a\nc\nd"}`:                    replaced,
		`{"edits": [{"old_string": "a\na", "new_string": "a"}, {"new_string": "b"}]}`:     "same: a|del:-a|hunk:@@|add:+b",
		`{"content": "a\n"}`:              "add:+a",
		`{"file_text": "a\n"}`:            "add:+a",
		patch:                             "note:*** Update File: A.cs|hunk:@@|del:-b|add:+c",
		`{"patchText": ` + patch + `}`:    "note:*** Update File: A.cs|hunk:@@|del:-b|add:+c",
		`{"changes": [{"path": "A.cs"}]}`: "",
	} {
		var got []string
		for _, line := range editOf(&transcript.Call{Kind: transcript.Edit, Input: json.RawMessage(input)}) {
			got = append(got, line.Kind+":"+line.Text)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s gave %q", input, got)
		}
	}
}

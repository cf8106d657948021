package dashboard

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
	"assay/results"
)

func TestTheGridIsFilteredAndPagedByItsURL(t *testing.T) {
	s := newSite(t)
	tasks := "/runs/" + s.finish(s.create(seed{name: "peers", suite: "localize", tasks: 120})) + "/tasks"
	s.shows(tasks, "1–50 of 120 tasks", "t00049", "!t00050", `href="?page=2"`, "!Previous")
	// The second of two answers is one of two files: an nDCG of (1/log2(3)) / (1 + 1/log2(3)).
	s.shows(tasks, `value="ndcg_at_10" selected`, "38.7%")
	s.shows(tasks+"?metric=recall", "50.0%")
	s.shows(tasks+"?page=99", "101–120 of 120 tasks", "!Next")
	s.shows(tasks+"?status=scored&page=2", `href="?page=3&amp;status=scored"`)
	// A lost job is no answer, and so no disagreement.
	s.shows(tasks+"?disagree=1", "of 40 tasks", "t00001", "!t00000", "!t00002")
	s.shows(tasks+"?disagree=1&repo=repo1", "of 8 tasks", "t00016", "!t00004")
	s.shows(tasks+"?disagree=1&metric=latency_ms", "No task matches")
	s.shows(tasks+"?status=failed", "of 40 tasks")
	s.shows(tasks+"?status=lost", "of 1 task,", "t00002")
	s.shows(tasks+"?q=ITEM+11", "of 11 tasks")
	s.shows(tasks+"?q=%00%ff", "No task matches")
	s.shows("/jobs/1", "1 hit in 2 files", "Missed", "Item.cs")
	s.shows("/compare?a=3&b=4", "0 hits in 1 file", "1 hit in 2 files")
	for path, status := range map[string]int{
		tasks + "?page=0": 400, tasks + "?page=x": 400, tasks + "?status=odd": 400, tasks + "?suite=none": 404, "/runs/none": 404,
		"/runs/%00": 404, tasks + "?versus=odd": 400, "/runs/peers/rollouts?sort=odd": 400,
		"/jobs/x": 400, "/jobs/9999": 404, "/compare": 400, "/compare?a=1&b=3": 400, "/none": 404, "/jobs/1/artifacts/none": 404,
	} {
		if body, _ := s.ask(status, http.MethodGet, path); !strings.Contains(body, "Back to the runs") {
			t.Errorf("%s is no error page:\n%s", path, body)
		}
	}
}

func TestALiveRunIsWatchedCancelledAndRetried(t *testing.T) {
	s := newSite(t)
	s.shows("/", "No runs yet")
	id := s.create(seed{name: "nightly", suite: "loop", tasks: 4})
	run, progress := "/runs/"+id, "/runs/"+id+"/progress"
	s.shows(progress, "0 <small>of 16", "not known yet", "data-live", seedWorker)
	s.shows(run + "/trend")
	jobs := s.claim(id, 4)
	s.complete(jobs[:2])
	blob, err := s.PutBlob(t.Context(), strings.NewReader(seedTranscript("So far.")))
	testenv.Check(t, err)
	testenv.Exec(t, s.databaseURL, `UPDATE jobs SET at = now() - interval '20 minutes' WHERE state = 'running';
		UPDATE runs SET resumed_at = now() - interval '30 minutes'; UPDATE attempts SET elapsed_ms = 600000`)
	testenv.Check(t, s.PutCheckpoint(t.Context(), jobs[2], &proto.Checkpoint{Artifacts: map[string]string{proto.ArtifactTranscript: blob}}))
	testenv.Eventually(t, "the page has the outcomes", func() bool { return strings.Contains(s.shows(progress), "2 <small>of 16") })
	page := s.shows(progress, "$0.50 <small>of $20.00", "<small>about</small>")
	stalled, running, _ := strings.Cut(page, "Running now")
	if link := `href="/jobs/%d"`; !strings.Contains(stalled, fmt.Sprintf(link, jobs[3].Id)) ||
		!strings.Contains(running, fmt.Sprintf(link, jobs[2].Id)) {
		t.Errorf("only the rollout without a recent checkpoint is stalled:\n%s", page)
	}
	s.shows(fmt.Sprint("/jobs/", jobs[2].Id), "So far.", "data-live")

	s.ask(http.StatusForbidden, http.MethodPost, run+"/cancel", "Sec-Fetch-Site", "cross-site")
	s.ask(http.StatusForbidden, http.MethodPost, run+"/cancel", "Origin", "http://other.test")
	s.ask(http.StatusMisdirectedRequest, http.MethodPost, run+"/cancel", "Host", "localhost.other.test")
	s.ask(http.StatusMisdirectedRequest, http.MethodGet, "/", "Host", "other.test:7420")
	s.ask(http.StatusNotFound, http.MethodGet, run+"/cancel", "Host", "localhost:7420")
	s.ask(http.StatusBadRequest, http.MethodPost, run+"/retry", "Host", "[::1]:7420")
	s.shows(progress, "Cancel run", "!Resume")

	s.ask(http.StatusOK, http.MethodPost, run+"/cancel", "Sec-Fetch-Site", "same-origin")
	s.shows(progress, "stopped from the dashboard", "Resume", "!Cancel run")
	s.ask(http.StatusOK, http.MethodPost, run+"/resume")
	s.complete(jobs[2:])
	s.finish(id)
	s.shows(progress, "Retry 1 lost job", "exit status 134")
	s.shows(run+"/tasks?status=lost", "t00002")
	s.ask(http.StatusBadRequest, http.MethodPost, run+"/cancel")
	s.ask(http.StatusOK, http.MethodPost, run+"/retry")
	s.finish(id)
	s.shows(progress, "16 scored", "!Retry")
	s.shows(run+"/tasks?status=lost", "No task matches")
}

func TestATrendHasTheRunsOfItsSweepAndNoRehearsal(t *testing.T) {
	s := newSite(t)
	first, second := s.finish(s.create(seed{name: "nightly", suite: "loop", tasks: 2})),
		s.finish(s.create(seed{name: "nightly", suite: "loop", tasks: 4}))
	other, rehearsal := s.create(seed{name: "other", suite: "loop", tasks: 1}),
		s.create(seed{name: "nightly", suite: "loop", tasks: 1, rehearsal: true})
	s.shows("/runs/"+second+"/trend", first, "50.0%", "75.0%", "tooled − plain", "†", "!"+other, "!"+rehearsal, "!"+results.RehearsalNote)
	s.shows("/?sweep=nightly", first, rehearsal, ">rehearsal<", "!"+other)
	s.shows("/?before="+second, first, "!"+second)
	for _, page := range []string{"/tasks", "/progress", "/trend"} {
		s.shows("/runs/"+rehearsal+page, results.RehearsalNote, "!"+first)
	}
}

// Every link from the run list on leads to a page, and none has users' text as markup.
func TestUsersTextStaysTextOnEveryPage(t *testing.T) {
	s := newSite(t)
	s.finish(s.create(seed{name: "a" + hostile, suite: "loop", tasks: 3, text: hostile}))
	s.finish(s.create(seed{name: "b", suite: "localize", tasks: 3, text: hostile}))
	links, seen, raw := regexp.MustCompile(`(?:href|src)="(/[^"#]*)`), map[string]bool{"/": true}, 0
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		body, header := s.ask(http.StatusOK, http.MethodGet, queue[0])
		if header.Get("Content-Security-Policy") != policy || header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s has the headers %v", queue[0], header)
		}
		if strings.Contains(queue[0], "/artifacts/") {
			raw++
			if !strings.HasPrefix(header.Get("Content-Type"), "text/plain") {
				t.Errorf("%s is %s", queue[0], header.Get("Content-Type"))
			}
			continue
		}
		if strings.Contains(body, "<script>window") || strings.Contains(body, "<img src=x") || strings.Contains(body, "\u202e") {
			t.Errorf("%s has users' text as it is:\n%s", queue[0], body)
		}
		for _, match := range links.FindAllStringSubmatch(body, -1) {
			if link := html.UnescapeString(match[1]); !seen[link] {
				seen[link], queue = true, append(queue, link)
			}
		}
	}
	if !seen["/compare?a=5&b=7"] || !seen["/jobs/18"] || raw == 0 {
		t.Errorf("reached only %v", seen)
	}
}

func TestTheCacheKeepsWhatIsUnchangedAndRecent(t *testing.T) {
	s, c, computed := newSite(t), newCache[int](2, nil), 0
	var got []int
	get := func(id string) {
		value, err := c.get(t.Context(), s.Ledger, id, func(context.Context, ledger.Run) (int, error) { computed++; return computed, nil })
		testenv.Check(t, err)
		got = append(got, value)
	}
	d := seed{name: "n", suite: "localize", tasks: 1}
	a, b, third := s.finish(s.create(d)), s.finish(s.create(d)), s.finish(s.create(d))
	for _, id := range []string{a, b, a, third, a, b} {
		get(id)
	}
	testenv.Check(t, s.Resume(t.Context(), b))
	get(b)
	if fmt.Sprint(got) != "[1 2 1 3 1 4 5]" {
		t.Errorf("got %v", got)
	}
}

func TestAPatchIsNumberedAndCut(t *testing.T) {
	d := parseDiff("diff --git a/a b.sql b/a b.sql\r\n--- a/a b.sql\n+++ b/a b.sql\n@@ -3,2 +5,2 @@\n x\n--- y\n+++ z\n\\ No newline\n" +
		"diff --git a/p.png b/q.png\nGIT binary patch\nliteral 3\n")
	want := `{a b.sql 1 1 [{hunk 0 0 @@ -3,2 +5,2 @@} {same 3 5  x} {del 4 0 --- y} {add 0 6 +++ z} {note 0 0 \ No newline}]} ` +
		`{a/p.png b/q.png 0 0 [{note 0 0 GIT binary patch}]}`
	if got := fmt.Sprint(*d.Files[0], *d.Files[1]); got != want || d.Cut {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if name := parseDiff(`diff --git "a/\303\251 x.cs" "b/\303\251 x.cs"`).Files[0].Name; name != "é x.cs" {
		t.Errorf("a quoted name reads %s", name)
	}
	if long := parseDiff(strings.Repeat("diff --git \n+x\n", shownDiffLines)); !long.Cut || len(long.Files) != shownDiffLines/2 {
		t.Errorf("a long patch: %d files, cut is %t", len(long.Files), long.Cut)
	}
}

// BenchmarkPages asks for the pages of a finished run of 100,000 jobs.
func BenchmarkPages(b *testing.B) {
	s := newSite(b)
	run := "/runs/" + s.finish(s.create(seed{name: "large", suite: "localize", tasks: 50_000}))
	b.Run("first", func(b *testing.B) { measure(b, func() { s.serve(); s.shows(run) }) })
	for _, page := range [][2]string{{"runs", "/"}, {"scorecard", run}, {"progress", run + "/progress"}, {"tasks", run + "/tasks?page=500"},
		{"filtered", run + "/tasks?disagree=1&q=item+4"}, {"trend", run + "/trend"}, {"job", "/jobs/50000"}} {
		s.shows(page[1])
		b.Run(page[0], func(b *testing.B) { measure(b, func() { s.shows(page[1]) }) })
	}
}

// measure also reports this process's processor time, which other work on the machine hardly changes.
func measure(b *testing.B, ask func()) {
	used := func() float64 {
		var usage syscall.Rusage
		testenv.Check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e6
	}
	before := used()
	for b.Loop() {
		ask()
	}
	b.ReportMetric((used()-before)/float64(b.N), "cpu-ms/op")
}

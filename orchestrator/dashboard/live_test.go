package dashboard

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"go.uber.org/zap"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/orchestrator/access"
	"assay/proto"
)

// relay stands between the browser and a dashboard. It shortens the script's timers, counts its requests, and can hold them.
type relay struct {
	url    string
	polls  atomic.Int32
	frozen sync.RWMutex
}

func newRelay(t testing.TB, dashboard http.Handler) *relay {
	r := &relay{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/static/dashboard.js" && request.Header.Get("Sec-Fetch-Dest") == "script" {
			script, _ := files.ReadFile("static/dashboard.js")
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprintf(w, "%s;{ const real = setTimeout; window.setTimeout = (f, ms) => real(f, ms / 20); }", script)
			return
		}
		r.frozen.RLock()
		defer r.frozen.RUnlock()
		if request.Header.Get("Sec-Fetch-Dest") == "empty" {
			r.polls.Add(1)
		}
		dashboard.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

// awaitUpdate returns once the page has dealt with an answer to a request that it made after this call.
func (r *relay) awaitUpdate(t testing.TB) {
	before := r.polls.Load()
	testenv.Eventually(t, "the page has asked twice more", func() bool { return r.polls.Load() >= before+2 })
}

func updatesKeepWhatTheReaderDoes(s *site, b *browser) {
	id := s.create(seed{name: "live", suite: "loop", tasks: 4})
	jobs := s.claim(id, 6)
	b.do(chromedp.EmulateViewport(390, 800), chromedp.Navigate(s.url+"/runs/"+id+"/progress"))
	b.await(`(window.table = document.querySelector("#arms .scroll")).scrollLeft = 120`)
	b.await(`getSelection().selectAllChildren(document.querySelector("#arms h2")) || (window.cancel = document.getElementById("cancel"))`)
	s.complete(jobs) // which adds a section, a button and notes, and removes another section
	b.await(`document.getElementById("retry") && !document.getElementById("running")`)
	b.check(`table.isConnected && table.scrollLeft == 120 && cancel.isConnected && getSelection().toString() == "Jobs by arm"`)
	b.check(`table.querySelector("tbody th").getBoundingClientRect().left == table.getBoundingClientRect().left`)
	b.check(`document.documentElement.scrollWidth <= innerWidth`)
	b.shoot("progress-phone")

	// The page changes between the mouse going down and up.
	at, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]float64](
		`cancel.scrollIntoView({block: "center"}); (({x, y}) => [x + 9, y + 9])(cancel.getBoundingClientRect())`))
	testenv.Check(s.t, err)
	b.do(chromedp.MouseEvent("mousePressed", at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
	_, err = s.Stop(s.t.Context(), id, ledger.RunPaused, &proto.Skip{Reason: "paused", Detail: "a banner that moves the buttons down"})
	testenv.Check(s.t, err)
	s.relay.awaitUpdate(s.t)
	b.do(chromedp.MouseEvent("mouseReleased", at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
	b.await(`document.querySelector(".run .cancelled")`)
	b.check(`document.querySelector(".key").innerText.includes("0 pending")`)

	// The retry runs one edit and its grading, and the page follows when someone else resumes.
	b.check(`document.body.innerText.includes("A retry runs no other job")`)
	b.click("#retry")
	b.await(`document.querySelector(".run .running")`)
	s.finish(id)
	b.await(`document.querySelector(".run .cancelled") && document.querySelector(".key").innerText.includes("7 scored")`)
	testenv.Check(s.t, s.Resume(s.t.Context(), id))
	b.await(`document.querySelector(".run .running")`)

	func() {
		s.relay.frozen.Lock()
		defer s.relay.frozen.Unlock()
		b.await(`document.getElementById("notice").innerText.includes("does not answer")`)
	}()
	s.finish(id)
	b.await(`document.querySelector(".run .done") && !document.getElementById("notice").innerText`)
}

func aSpentBudgetIsRaised(s *site, b *browser) {
	id := s.create(seed{name: "spent", suite: "loop", tasks: 2})
	s.complete(s.claim(id, 2))
	testenv.Check(s.t, s.SetBudget(s.t.Context(), id, 0.5))
	_, err := s.Stop(s.t.Context(), id, ledger.RunPaused, &proto.Skip{Reason: proto.ReasonBudgetSpent, Detail: "the budget is spent"})
	testenv.Check(s.t, err)
	for _, budget := range []string{"", "0.5", "lots", "NaN", "Inf"} {
		s.ask(http.StatusBadRequest, http.MethodPost, "/runs/"+id+"/resume", "Form", "budget="+budget)
	}
	b.do(chromedp.Navigate(s.url + "/runs/" + id + "/progress"))
	b.do(chromedp.SendKeys("#budget", "7.5"))
	s.relay.awaitUpdate(s.t)
	b.shoot("budget")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.await(`document.querySelector(".run .running") && document.body.innerText.includes("of $7.50")`)
}

func signingOutLeavesNothingBehind(s *site, b *browser) {
	const first, second = "first-token-of-the-test", "second-token-of-the-test"
	serve := func(token string) string {
		return newRelay(s.t, access.Guard{Tokens: access.Tokens{Full: token}}.Handler(New(Config{Ledger: s.Ledger, Log: zap.NewNop()}))).url
	}
	one, other := serve(first), serve(second)
	run := "/runs/" + s.finish(s.create(seed{name: "private", suite: "localize", tasks: 1}))
	for url, token := range map[string]string{one: first, other: second} {
		b.do(chromedp.Navigate(url + "/signin"))
		b.await(fmt.Sprintf(`document.querySelector("[name=token]").value = %q`, token))
		b.click(".signin button")
		b.await(`document.querySelector(".runs")`)
	}
	for _, url := range []string{one, other} { // Neither sign-in has ended the other.
		b.do(chromedp.Navigate(url + run))
		b.await(`document.querySelector(".scorecard")`)
	}
	b.click("#signout")
	b.await(`document.querySelector(".signin") && location.pathname == "/"`)
	b.isTrue(`setTimeout(() => history.back())`)
	b.await(fmt.Sprintf(`location.pathname == %q`, run))
	b.check(`document.querySelector(".signin")`)
}

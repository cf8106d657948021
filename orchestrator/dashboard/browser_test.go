package dashboard

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"assay/internal/testenv"
)

// browser is a tab of Chromium.
type browser struct {
	ctx context.Context
	t   *testing.T
}

func newBrowser(t *testing.T) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Tool(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Getuid() == 0), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.NoInheritEnv, chromedp.Env("HOME="+testenv.TempDir(t), "PATH="+os.Getenv("PATH")),
		chromedp.WindowSize(1400, 900), chromedp.StartTimeout(5*time.Minute))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(func() { closeTab(); release() })
	return &browser{ctx, t}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	testenv.Check(b.t, chromedp.Do(b.ctx, steps...))
}

func (b *browser) isTrue(expression string) bool {
	// While one page gives way to the next, there is none to ask.
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState == "complete" && Boolean(`+expression+`)`))
	return err == nil && value
}

func (b *browser) await(expression string) {
	b.t.Helper()
	testenv.Eventually(b.t, expression, func() bool { return b.isTrue(expression) })
}

func (b *browser) check(expression string) {
	b.t.Helper()
	b.await("true")
	if !b.isTrue(expression) {
		b.t.Errorf("it is not so that %s", expression)
	}
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.await(fmt.Sprintf("document.querySelector(%q)", selector))
	b.isTrue(fmt.Sprintf("document.querySelector(%q).click()", selector))
}

// press tabs to the next element that matches, checks that its focus is drawn, and presses a key.
func (b *browser) press(selector, key string) {
	b.t.Helper()
	if !b.isTrue(`!window.ran && !document.querySelector("body script, img[onerror]")`) {
		b.t.Fatal("users' text became part of the page")
	}
	for tabs := 0; !b.isTrue(fmt.Sprintf("document.activeElement.matches(%q)", selector)); tabs++ {
		if tabs == 60 {
			b.t.Fatalf("the keyboard does not reach %s", selector)
		}
		b.do(chromedp.KeyEvent(kb.Tab))
	}
	if !b.isTrue(`getComputedStyle(document.activeElement).outlineStyle == "solid"`) {
		b.t.Errorf("%s has no focus ring", selector)
	}
	b.do(chromedp.KeyEvent(key))
}

var screenshots = flag.String("screenshots", "", "save pictures of the pages in this `folder`")

func (b *browser) shoot(name string) {
	if *screenshots != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		testenv.Check(b.t, err)
		testenv.Check(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o644))
	}
}

// The visits share a browser and a ledger. Each makes its own runs.
func TestInABrowser(t *testing.T) {
	s, b := newSite(t), newBrowser(t)
	for name, visit := range map[string]func(*site, *browser){
		"keyboard": theKeyboardReachesAFailedPatch, "updates": updatesKeepWhatTheReaderDoes, "budget": aSpentBudgetIsRaised,
		"sign-out": signingOutLeavesNothingBehind, "losses": lossesAreFoundAndCompared,
	} {
		t.Run(name, func(t *testing.T) {
			s.t, b.t = t, t
			b.do(chromedp.EmulateViewport(1400, 900))
			visit(s, b)
			b.do(chromedp.Navigate("about:blank"))
		})
	}
}

func theKeyboardReachesAFailedPatch(s *site, b *browser) {
	t := b.t
	id := s.finish(s.create(seed{name: "nightly" + hostile, suite: "loop", tasks: 3, text: hostile}))
	b.do(chromedp.Navigate(s.url))
	b.press("a.skip", kb.Enter)
	b.await(`document.activeElement.id == "content"`)
	b.press(".runs a", kb.Enter)
	b.await(`document.querySelector(".scorecard svg")`)
	b.press(`.tabs a[href$="/tasks"]`, kb.Enter)
	b.await(`document.querySelectorAll(".grid tbody tr").length == 3`)
	b.press("#disagree", " ")
	b.press("#apply", kb.Enter)
	b.await(`location.search.includes("disagree=1") && document.querySelectorAll(".grid tbody tr").length == 1`)
	b.press("a.chip.failed", kb.Enter)
	b.await(`document.querySelector(".summary .failed")`)
	b.press(`a[href="#patch"]`, kb.Enter)
	b.await(`document.activeElement.id == "patch"`)
	added, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.querySelector(".diff .add td:last-child").innerText`))
	testenv.Check(t, err)
	if !strings.HasSuffix(added, "name.TrimEnd(); // "+strings.ReplaceAll(hostile, "\u202e", `\u202e`)) {
		t.Errorf("the added line reads %q", added)
	}
	b.press("#patch h4 a", kb.Enter)
	b.await(`document.contentType == "text/plain" && document.body.innerText.includes("<script>") && !window.ran`)

	// The theme outlasts the page, and a retried run updates itself without moving the focus.
	b.do(chromedp.Navigate(s.url + "/runs/" + id + "/progress"))
	b.press("#theme", kb.Enter)
	b.press("#theme", kb.Enter)
	b.press("#retry", kb.Enter)
	b.await(`document.querySelector(".run .running") && getComputedStyle(document.documentElement).colorScheme == "dark"`)
	b.press(`.tabs a[href$="/trend"]`, kb.Escape)
	s.finish(id)
	b.await(`document.querySelector(".run .done") && !window.ran`)
	if !b.isTrue(`document.activeElement.textContent == "Trend"`) {
		t.Error("the update took the focus")
	}
}

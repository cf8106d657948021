package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestCommandArmIsSetUpOnceAndIndexedOncePerTreeAndVersion(t *testing.T) {
	t.Parallel()
	b := newArmBench(t)
	b.shop("Price the cart")
	b.shop("Round the price")
	b.Write(map[string]string{
		"version":      "1.0\n",
		"tool/install": "#!/bin/sh\necho x >> \"$LOGS/setups\"; echo Price.cs > installed\n",
		"tool/index":   "#!/bin/sh\necho x >> \"$LOGS/indexes\"; echo Cart.cs > .index; echo Other.cs > \"$HOME/index\"\n",
		"tool/search":  "#!/bin/sh\ncat .index \"$ARM/installed\" \"$HOME/index\"; echo spoiled > .index\n",
	})
	b.sweep(fmt.Sprintf(`mine: {kind: command, files: [tool], setup: ["{{arm}}/tool/install"], index: ["{{arm}}/tool/index"],
  run: ["{{arm}}/tool/search"], version: [cat, "%[1]s/version"], env: {LOGS: %[1]q, ARM: "{{arm}}"}}`, b.Dir), "arms: [mine], rollouts: 2")
	for _, step := range []struct {
		version, flag   string
		indexes, reused int
	}{{"1.0", "--slots=2", 2, 0}, {"1.0", "--slots=2", 2, 4}, {"1.0", "--fresh", 2, 0}, {"1.1", "--slots=2", 4, 0}} {
		b.Write(map[string]string{"version": step.version + "\n"})
		b.run(0, step.flag)
		a := b.arm("mine")
		if a.Version != step.version || a.Jobs.Scored != 4 || a.Jobs.Reused != step.reused || a.Metrics["recall"].Value != 1 ||
			a.Metrics["index_ms"].Value <= 0 {
			t.Errorf("%+v: %+v", step, a)
		}
		if setups, indexes := len(b.lines("setups")), len(b.lines("indexes")); setups != 1 || indexes != step.indexes {
			t.Errorf("%+v: %d setups and %d indexes", step, setups, indexes)
		}
	}
	b.want("mine", 1, "scored", "Cart.cs", "Price.cs", "Other.cs")
}

func TestCommandArmEndings(t *testing.T) {
	t.Parallel()
	b := newArmBench(t)
	b.shop("Price the cart")
	cases := []struct{ arm, script, settings, end, answer, detail string }{
		{"spelled", `printf './cart.cs\r\n%s/Price.cs\nCart.cs\nsrc\\Gone.cs\n' "$PWD"`, "", "scored", "Cart.cs Price.cs src/Gone.cs", ""},
		{"empty", "true", "", "scored", "", ""},
		{"allowed", "exit 1", "ok_exit: [0, 1]", "scored", "", ""},
		{"extracted", "echo 'Price.cs:3: x'; echo 'Cart.cs:1: y'", `extract: '^(.+?):\d+:'`, "scored", "Price.cs Cart.cs", ""},
		{"daemon", "setsid sleep 600 & echo Cart.cs", "", "scored", "Cart.cs", ""},
		{"flood", "yes Cart.cs | head -c 70000001", "", "scored", "Cart.cs", ""},
		{"slow", "echo Cart.cs; sleep 600", "timeout: 200ms", "scored/timeout", "", "200ms"},
		{"slow-index", "echo Cart.cs", "index: [sleep, '600'], index_timeout: 200ms", "scored/timeout", "", "index"},
		{"crash", "echo Cart.cs; echo broken >&2; exit 3", "", "lost/crash", "", "exit status 3: broken"},
		{"killed", "kill -9 $$", "", "lost/crash", "", "137"},
		{"message", "echo 'Error: no index'", "", "lost/unreadable-output", "", "extract:"},
		{"columns", "echo '0.9 Cart.cs'", "", "lost/unreadable-output", "", "extract:"},
		{"binary", `printf 'a\0b'`, "", "lost/unreadable-output", "", "not text"},
		{"bad-index", "true", "index: ['false']", "lost/index-failed", "", "exit status 1"},
		{"bad-setup", "true", "setup: ['false']", "skipped/tool-absent", "", "setup"},
		{"absent", "true", "version: [no-such-tool], install: get it", "skipped/tool-absent", "",
			"no-such-tool is not installed; install it with: get it"},
	}
	var arms, names []string
	for _, c := range cases {
		if !strings.Contains(c.settings, "version") && c.arm != "empty" {
			c.settings = "version: v1, " + c.settings
		}
		arms, names = append(arms, fmt.Sprintf("%s: {kind: command, run: [sh, -c, %q], %s}", c.arm, c.script, c.settings)), append(names, c.arm)
	}
	b.sweep(strings.Join(arms, ",\n  "), "arms: ["+strings.Join(names, ", ")+"]")
	b.run(4)
	b.wantNoProcess()
	for _, c := range cases {
		j := b.want(c.arm, 0, c.end, strings.Fields(c.answer)...)
		if !strings.Contains(j.Detail, c.detail) || j.Truncated != (c.arm == "flood") {
			t.Errorf("%s: cut %t, detail %q, want %q", c.arm, j.Truncated, j.Detail, c.detail)
		}
		if _, measured := b.arm(c.arm).Metrics["recall"]; measured != (j.Status == "scored") {
			t.Errorf("%s is %s, and has a recall: %t", c.arm, j.Status, measured)
		}
	}
	text := b.Run(0, "report").Stdout
	if !strings.Contains(text, "crash: whatever its lost jobs had scored, ndcg_at_10 would be from 0.0% to 100.0%") {
		t.Errorf("the report does not bound the lost jobs:\n%s", text)
	}
	b.run(4)
	for arm, reused := range map[string]int{"spelled": 1, "flood": 1, "empty": 0, "slow": 0, "slow-index": 0, "crash": 0} {
		if got := b.arm(arm).Jobs.Reused; got != reused {
			t.Errorf("%s: %d reused, want %d", arm, got, reused)
		}
	}
}

func TestTryShowsOutputReadingAndScore(t *testing.T) {
	t.Parallel()
	b := newArmBench(t)
	b.shop("Price the cart")
	b.shop("Round the price")
	b.sweep(
		`mine: {kind: command, run: [echo, "found Cart.cs for {{query}}"], extract: '\w+\.cs'}, bad: {kind: command, run: [echo, "Error: x"]}`,
		"arms: [grep]")
	for _, c := range []struct {
		arm    string
		status int
		want   []string
	}{
		{"mine", 0, []string{"found Cart.cs for Round the price", "1 hit Cart.cs", "Misses Price.cs", "recall 0.5"}},
		{"bad", 4, []string{"lost (unreadable-output)", "output Error: x"}},
		{"mien", 2, []string{`"mine"`}},
	} {
		out := b.Run(c.status, "try", "sweep.yaml", "--sandbox", "process", "--arm", c.arm, "--task", b.heads[1][:8])
		for _, want := range c.want {
			if !strings.Contains(strings.Join(strings.Fields(out.Stdout+out.Stderr), " "), want) {
				t.Errorf("no %q in:\n%s%s", want, out.Stdout, out.Stderr)
			}
		}
	}
}

func TestBuiltInRankers(t *testing.T) {
	t.Parallel()
	b := newArmBench(t)
	b.change("Fix the CartTotal of v2.0 carts", map[string]string{
		"Often.cs": "carttotal CARTTOTAL carttotals", "B.cs": "a prefix", "A.cs": "\xff\xfef\x00i\x00x\x00", "Cart/Total.cs": "class X { }",
		"None.cs": "of v2", "obj/Made.cs": "CartTotal", "notes.md": "CartTotal",
	}, "Often.cs", "None.cs")
	b.sweep("", "arms: [grep, bm25]")
	b.run(0)
	b.want("grep", 0, "scored", "Often.cs", "A.cs", "B.cs")
	b.want("bm25", 0, "scored", "Cart/Total.cs", "None.cs", "Often.cs", "A.cs")
	if _, indexed := b.arm("grep").Metrics["index_ms"]; indexed || b.arm("bm25").Metrics["index_ms"].Value <= 0 {
		t.Errorf("bm25 alone has an index: %+v", b.card.Suites[0].Arms)
	}
	b.sweep("", "arms: [grep], token_budget: 1")
	b.run(0)
	b.want("grep", 0, "scored", "Often.cs")
}

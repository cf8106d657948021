package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/results"
)

// fuseStandIn replays what a tree holds in .replay, and fails if it is not called as Fuse must be.
const fuseStandIn = `#!/bin/sh
[ "$FUSE_DAEMON$FUSE_UPDATE_CHECK$FUSE_AUTO_UPDATE" = 000 ] || exit 70
case $1 in
--version) echo 4.3.0 ;;
index)
	if [ -s .replay/busy ] && mkdir .was-busy; then cat .replay/busy; exit 1; fi
	mkdir .fuse; cat .replay/index; exit "$(cat .replay/status)" ;;
*) [ -d .fuse ] && [ "$(printf '%s\n' "$@")" = "$(cat .replay/argv)" ] && cat .replay/localize ;;
esac
`

// fuseReplay is what the stand-in prints for one task.
type fuseReplay struct {
	title, busy, index, localize string
	indexStatus                  int
}

func newFuseBench(t *testing.T) *armBench {
	b := newArmBench(t)
	b.Write(map[string]string{"bin/fuse": fuseStandIn})
	b.Env = append(b.Env, "PATH="+filepath.Join(b.Dir, "bin")+":"+os.Getenv("PATH"))
	return b
}

func (b *armBench) replayFuse(r fuseReplay, truth ...string) {
	argv := "localize\n--task=" + r.title + "\n--max-candidates\n20"
	b.change(r.title, map[string]string{
		".replay/busy": r.busy, ".replay/index": r.index, ".replay/status": fmt.Sprint(r.indexStatus),
		".replay/localize": r.localize, ".replay/argv": strings.Replace(argv, "--task=\n", "", 1),
	}, truth...)
}

func (b *armBench) runFuse(status int) {
	b.sweep("", "arms: [fuse], keep_absent: true")
	b.run(status)
}

// fuseModes counts the last run's tasks by index mode.
func (b *armBench) fuseModes() map[string]int {
	modes := map[string]int{}
	for _, breakdown := range b.card.Suites[0].Breakdowns {
		for _, group := range breakdown.Groups {
			if breakdown.By == "index_mode:fuse" {
				modes[group.Value] = group.Tasks
			}
		}
	}
	return modes
}

func fuseTable(t *testing.T, name string) (rows [][]string) {
	for line := range strings.Lines(armFileText(t, testenv.Shared(t, "fuse", name))) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	return rows[1:]
}

// fuseReading sums up a job as its class and reason or, if scored, its mode, grade and number of files.
func fuseReading(j results.Job) string {
	if j.Status != "scored" {
		return j.Status + " " + j.Reason
	}
	reading := fmt.Sprint(j.Labels["index_mode"], " ", j.Grade, " ", len(j.Answer))
	if j.LowSignal {
		reading += " low signal"
	}
	return reading
}

func TestFuseOwnCases(t *testing.T) {
	t.Parallel()
	b := newFuseBench(t)
	indexed := "A newer version is out\n  ✔ Indexed [syntax] 2 files\n    note: x\n"
	one := "  ➜ localize [confident]: 1 candidates\r\n  0,750  src/A  (b).cs  (~12 tokens)\r\n        why\r\n\r\n"
	cases := []struct {
		fuseReplay
		want string
	}{
		{fuseReplay{title: "@a \"b\" $(c) {{limit}}", index: indexed, localize: one}, "syntax confident 1"},
		{fuseReplay{title: "Busy at first", busy: "  ✖ index_busy: later\n", index: indexed, localize: one}, "syntax confident 1"},
		{fuseReplay{index: indexed, localize: "  ➜ localize [insufficient]: 0 candidates\n  ! Low signal: x\n"},
			"syntax insufficient 0 low signal"},
		{fuseReplay{title: "Cut short", index: indexed, localize: strings.Replace(one, ": 1", ": 2", 1)}, "lost unreadable-output"},
		{fuseReplay{title: "Help text", index: indexed, localize: "Usage: fuse\n"}, "lost unreadable-output"},
		{fuseReplay{title: "No output", index: indexed}, "lost unreadable-output"},
		{fuseReplay{title: "Silent index", localize: one}, "lost index-failed"},
	}
	for _, c := range cases {
		b.replayFuse(c.fuseReplay, "src/A  (b).cs", "B.cs")
	}
	b.runFuse(4)
	for task, c := range cases {
		if j := b.job("fuse", task); fuseReading(j) != c.want {
			t.Errorf("%q reads as %q (%s), want %q", c.title, fuseReading(j), j.Detail, c.want)
		}
	}
	if s := b.job("fuse", 0).Scores; s["recall"] != 0.5 || s["claimed_tokens"] != 12 || b.arm("fuse").Version != "4.3.0" ||
		b.fuseModes()["syntax"] != 3 {
		t.Errorf("scores %v, version %q, modes %v", s, b.arm("fuse").Version, b.fuseModes())
	}
}

func TestFuseMayIndexAmongOtherCommands(t *testing.T) {
	t.Parallel()
	b := newFuseBench(t)
	answer := "  ➜ localize [insufficient]: 0 candidates\n"
	b.replayFuse(fuseReplay{title: "Indexed", index: "  ✔ Indexed [partial] 2 files\n", localize: answer}, "B.cs")
	b.replayFuse(fuseReplay{title: "Silent", localize: answer}, "B.cs")
	b.sweep("fuse: {index: [[echo, before], [fuse, index], [echo, after]]}", "arms: [fuse], keep_absent: true")
	b.run(4)
	for task, want := range []string{"partial insufficient 0", "lost index-failed"} {
		if j := b.job("fuse", task); fuseReading(j) != want {
			t.Errorf("%q reads as %q (%s), want %q", j.Query, fuseReading(j), j.Detail, want)
		}
	}
}

func TestFuseRecordedCases(t *testing.T) {
	t.Parallel()
	rows, b := fuseTable(t, "INDEX.tsv"), newFuseBench(t)
	want := map[string]string{
		"index-semantic": "semantic confident 2", "index-again": "semantic confident 2", "index-unrestored": "semantic confident 2",
		"index-after-checkout": "semantic confident 2", "index-partial": "partial confident 2", "index-syntax": "syntax confident 2",
		"index-syntax-no-sdk": "syntax confident 2", "index-no-git": "syntax confident 2",
		"index-missing-path": "lost index-failed", "index-busy": "semantic confident 2",
		"localize-confident": "semantic confident 2", "localize-non-ascii": "semantic confident 2", "localize-partial": "semantic partial 7",
		"localize-partial-capped": "semantic partial 10", "localize-partial-strict": "semantic partial 7",
		"localize-insufficient": "semantic insufficient 0", "localize-insufficient-strict": "semantic insufficient 0",
		"localize-low-signal": "semantic insufficient 0 low signal", "localize-low-signal-ci": "semantic insufficient 0 low signal",
		"localize-no-title": "semantic insufficient 0 low signal", "localize-dash-title": "semantic confident 1",
		"localize-at-title": "semantic confident 1", "localize-stale": "semantic confident 1", "localize-no-index": "lost unreadable-output",
	}
	recorded := func(name string) string { return armFileText(t, testenv.Shared(t, "fuse", "cli", name+".out")) }
	var names []string
	for _, row := range rows {
		name := strings.TrimSuffix(strings.TrimPrefix(row[0], "cli/"), ".out")
		r := fuseReplay{title: name, index: recorded("index-semantic"), localize: recorded("localize-confident")}
		switch {
		case name == "index-busy":
			r.busy = recorded(name)
		case strings.HasPrefix(name, "index-"):
			r.index = recorded(name)
			_, err := fmt.Sscan(row[2], &r.indexStatus)
			testenv.Check(t, err)
		case strings.HasPrefix(name, "localize-"):
			var argv []string
			testenv.Check(t, json.Unmarshal([]byte(row[1]), &argv))
			r.title, r.localize = strings.TrimPrefix(append(argv, "")[1], "--task="), recorded(name)
		default:
			continue
		}
		names = append(names, name)
		b.replayFuse(r, "src/Shop.Core/Café Menu.cs", "B.cs")
	}
	b.runFuse(4)
	for name, reading := range want {
		if j := b.job("fuse", slices.Index(names, name)); fuseReading(j) != reading || len(names) != len(want) {
			t.Errorf("%s, of %d cases, reads as %q (%s), want %q", name, len(names), fuseReading(j), j.Detail, reading)
		}
	}
	j := b.want("fuse", slices.Index(names, "localize-confident"), "scored", "src/Shop.Web/CartSweeper.cs", "src/Shop.Core/PlaceOrder.cs")
	if accented := b.job("fuse", slices.Index(names, "localize-non-ascii")); j.Scores["claimed_tokens"] != 121 || accented.Scores["mrr"] != 1 {
		t.Errorf("scores %v and %v", j.Scores, accented.Scores)
	}
}

func TestFuseRealRunsGiveTheRecordedScores(t *testing.T) {
	t.Parallel()
	rows, b := map[string]string{}, newFuseBench(t)
	for _, row := range fuseTable(t, "real/scores.tsv") {
		rows[strings.Join([]string{row[0], row[1], row[2], row[4]}, " ")] = strings.Join(row[5:11], " ")
	}
	var changes []struct {
		Repo, Title string
		PR          int
		Changed     []string `json:"changed_cs"`
	}
	testenv.Check(t, json.Unmarshal([]byte(armFileText(t, testenv.Shared(t, "fuse-bench", "prs-v2.json"))), &changes))
	byID := map[string]int{}
	for i, c := range changes {
		byID[fmt.Sprintf("%s#%d", c.Repo, c.PR)] = i
	}
	var keys []string
	for _, at := range []string{"base", "pin"} {
		for line := range strings.Lines(armFileText(t, testenv.Shared(t, "fuse", "real", "localize-"+at+".jsonl"))) {
			var run struct{ ID, Setup, Mode, Stdout string }
			testenv.Check(t, json.Unmarshal([]byte(line), &run))
			c := changes[byID[run.ID]]
			b.replayFuse(fuseReplay{title: c.Title, index: "  ✔ Indexed [" + run.Mode + "] 1 files\n", localize: run.Stdout}, c.Changed...)
			keys = append(keys, strings.Join([]string{"localize", run.ID, at, run.Setup}, " "))
		}
	}
	b.runFuse(0)
	for task, key := range keys {
		j := b.job("fuse", task)
		got := fmt.Sprintf("%s %.3f %.3f %.0f",
			strings.TrimSuffix(fuseReading(j), " low signal"), j.Scores["recall"], j.Scores["precision"], j.Scores["claimed_tokens"])
		if got != rows[key] {
			t.Errorf("%s: %s, want %s", key, got, rows[key])
		}
	}
}

package e2e

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/internal/tokens"
	"assay/results/gate"
)

// measure writes a sweep over the bench's repository, given what the corpus says of it besides its place.
func (b *armBench) measure(repo, arms, rest string) {
	b.Write(map[string]string{
		"corpus.yaml": fmt.Sprintf("repos:\n- {name: shop, url: %q, %s}\n", b.repo.Dir, repo),
		"sweep.yaml":  fmt.Sprintf("corpus: corpus.yaml\nattempts: 1\narms: {%s}\n%s\n", arms, rest),
	})
}

// wantMetrics checks some of an arm's metrics. NaN stands for one that it must not have.
func (b *armBench) wantMetrics(arm string, want map[string]float64) {
	b.t.Helper()
	a := b.arm(arm)
	for name, value := range want {
		if got, has := a.Metrics[name]; has == math.IsNaN(value) || math.Abs(got.Value-value) > 1e-9 {
			b.t.Errorf("%s has %s %v (%t), want %v; %+v", arm, name, got.Value, has, value, a.Reasons)
		}
	}
}

func (b *armBench) wantNote(part string) {
	b.t.Helper()
	if notes := strings.Join(b.card.Suites[0].Notes, "\n"); !strings.Contains(notes, part) {
		b.t.Errorf("no note says %q:\n%s", part, notes)
	}
}

// replayedFuse is a bench whose fuse prints a recording, if its arguments match the pattern of a case.
func replayedFuse(t *testing.T, recordings ...string) *armBench {
	script := "#!/bin/sh\n[ \"$FUSE_DAEMON$FUSE_UPDATE_CHECK$FUSE_AUTO_UPDATE\" = 000 ] || exit 70\ncase $* in\n"
	for pair := range slices.Chunk(append(recordings, "--version", "version", "index", "index-semantic"), 2) {
		script += fmt.Sprintf("%s) cat %q ;;\n", strings.ReplaceAll(pair[0], " ", `\ `), testenv.Shared(t, "fuse", "cli", pair[1]+".out"))
	}
	b := newFuseBench(t)
	b.Write(map[string]string{"bin/fuse": script + "*) exit 71 ;;\nesac\n"})
	return b
}

func TestReview(t *testing.T) {
	t.Parallel()
	b := newArmBench(t)
	b.repo.Commit("Start", map[string]string{"Cart.cs": "class Cart { }", "Gone.cs": "// Nothing uses this any more.", "README.md": "",
		"Till.cs": "class Till { Cart cart; Cart other; }", "Long.cs": "// cart " + strings.Repeat("word ", 300)})
	testenv.Check(t, os.Remove(filepath.Join(b.repo.Dir, "Gone.cs")))
	b.heads = append(b.heads, b.repo.Commit("Round a cart", map[string]string{"Cart.cs": "class Cart { int total; }", "README.md": "unasked"}))
	b.measure(fmt.Sprintf("changes: [{commit: %q, reading_set: [Till.cs]}]", b.heads[0]), fmt.Sprintf(`
  names: {kind: command, run: [git, diff, --name-only, "{{base}}"]},
  much: {kind: command, run: [sh, -c, 'echo "$0"; cat Long.cs', "{{diff}}"], extract: '^\+\+\+ b/(.+)'},
  server: {%s, calls: [{tool: search, arguments: {say: Till.cs, most: "{{budget}}"}}]}`, armServer(t)),
		"suites: [{suite: review, token_budget: 200, arms: [diff-only, grep, names, much, server]}]")
	b.run(0)
	diff := b.want("diff-only", 0, "scored", "Cart.cs").Attempts[0].Artifacts["output"]
	if !strings.Contains(diff, "+class Cart { int total; }") || !strings.Contains(diff, "-// Nothing uses") ||
		strings.Contains(diff, "unasked") {
		t.Errorf("the diff is:\n%s", diff)
	}
	b.wantMetrics("diff-only", map[string]float64{
		"f1": 1, "reading_recall": 0.5, "tokens": float64(tokens.Count(diff)), "over_budget_rate": 0, "mrr": math.NaN(),
	})
	files := "# Till.cs\nclass Till { Cart cart; Cart other; }\n# Cart.cs\nclass Cart { int total; }\n"
	b.wantMetrics("grep", map[string]float64{"precision": 0.5, "reading_f1": 1, "tokens": float64(tokens.Count(files))})
	b.wantMetrics("names", map[string]float64{"precision": 1, "files": 1})
	b.wantMetrics("much", map[string]float64{"recall": 1, "over_budget_rate": 1})
	if log := b.want("server", 0, "scored", "Till.cs").Attempts[0].Artifacts["log"]; !strings.Contains(log, `"most":200`) {
		t.Errorf("the budget is no number in:\n%s", log)
	}
	b.wantNote("Recall is 1 by construction")
}

func TestPerformance(t *testing.T) {
	t.Parallel()
	b := newArmBench(t)
	b.repo.Commit("Start", map[string]string{
		"src/PriceList.cs": "class PriceList { }", "A.cs": "class A { }", "tests/Longest.cs": "class Longest { /* a test */ }",
	})
	b.Write(map[string]string{"tool": fmt.Sprintf(`#!/bin/sh
echo "$* in $(cat id 2>/dev/null)" >>%q
case $1 in
index) echo $$ >id; echo '{"symbols": 12}' ;;
lines) echo "{\"count\": $(wc -l <"$2")}" ;;
esac`, filepath.Join(b.Dir, "calls"))})
	b.measure("", fmt.Sprintf(`
  mine: {kind: command, version: "1", files: [tool], index: ["{{arm}}/tool", index], run: ["{{arm}}/tool", "{{query}}"],
    operations: {lines: {run: ["{{arm}}/tool", lines, "{{file}}"], edit: true}}},
  server: {%s, operations: {find: {calls: [{tool: search, arguments: {say: '{"{{symbol}}": 4}'}}]}}},
  errs: {kind: command, operations: {find: {run: [echo, no index], expect: ^found}}},
  slow: {kind: command, run: [sleep, "600"], timeout: 300ms}`, armServer(t)), `
suites: [{suite: performance, rollouts: 2, runs: 2, arms: [mine, grep, server, errs, slow]}]
gates: [{arm: mine, metric: index.symbols, at_least: 10, decide: value}, {arm: mine, metric: index.symbols, at_least: 13, decide: value},
  {arm: mine, metric: index.slip, at_least: 0, decide: value}]`)
	b.run(3, "--slots", "4")
	b.wantNoProcess()
	b.wantMetrics("mine", map[string]float64{"index.symbols": 12, "lines.count": 3, "find_p50_ms": math.NaN(), "timeout_rate": 0})
	b.wantMetrics("server", map[string]float64{"find.PriceList": 4, "index_ms": math.NaN()})
	b.wantMetrics("slow", map[string]float64{"timeout_rate": 1, "query_peak_mb": math.NaN()})
	for arm, names := range map[string][]string{"mine": {"index_ms", "query_p50_ms", "lines_p95_ms", "index_peak_mb"},
		"grep": {"find_peak_mb"}, "server": {"find_peak_mb"}} {
		for _, name := range names {
			if b.arm(arm).Metrics[name].Value <= 0 {
				t.Errorf("%s has no %s", arm, name)
			}
		}
	}
	if reasons := b.arm("errs").Reasons; len(reasons) != 1 || reasons[0].Reason != "unreadable-output" {
		t.Errorf("an error message was timed: %+v", reasons)
	}
	if g := b.card.Gates; g[0].Verdict != gate.Pass || g[1].Verdict != gate.Fail || g[2].Verdict != gate.Inconclusive {
		t.Errorf("gates %+v", g)
	}
	if m := b.card.Suites[0].Machines; len(m) != 1 || m[0].Jobs != 8 || m[0].Cores == 0 {
		t.Errorf("machines %+v", m)
	}

	b.measure("", `mine: {kind: command, version: "1", files: [tool], index: ["{{arm}}/tool", index], run: ["{{arm}}/tool", "{{query}}"],
    operations: {lines: {run: ["{{arm}}/tool", lines, "{{file}}"], edit: true}}}`,
		"suites: [{suite: performance, rollouts: 2, runs: 2, arms: [mine]}]")
	b.run(0, "--slots", "4")
	// Each job of both runs builds an index of its own, and no call of another comes between its calls.
	calls := b.lines("calls")
	for job := range slices.Chunk(calls, 7) {
		_, id, _ := strings.Cut(job[len(job)-1], " in ")
		want := slices.Concat([]string{"index in "}, slices.Repeat([]string{"price list in " + id}, 3),
			slices.Repeat([]string{"lines src/PriceList.cs in " + id}, 3))
		if !slices.Equal(job, want) || len(calls) != 4*7 {
			t.Fatalf("the calls were:\n%s", strings.Join(calls, "\n"))
		}
	}
}

const reduceSource = `namespace Shop;
/// <summary>Holds what Add(int) adds.</summary>
public partial class Cart<T>
{
    public string Url = "http://a /* b";
    public void Add(int count) { }
    public void Add(string name) { }
    protected void Clear() { }
    private protected void Hidden() { }
    public interface ILine { int Size(); }
}
partial class Cart<T> { public void Pay() { } }
internal class Inner { public void Unseen() { } }
`

func TestReduce(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "dotnet")
	b := newArmBench(t)
	const other = "public enum Size { Small }\n"
	b.repo.Commit("Start", map[string]string{
		"Cart.cs": reduceSource, "-a b.cs": other, "Made.g.cs": "public class Made { }", "obj/B.cs": "public class B { }",
	})
	b.measure("", fmt.Sprintf(`
  drops: {kind: command, run: [grep, -hvF, "{{level}}", "{{files}}"]},
  server: {%s, calls: [{tool: search, arguments: {say: "// Cart Add Clear ILine Size Pay", of: "{{file}}"}}]}`, armServer(t)),
		"suites: [{suite: reduce, levels: [string, ILine], arms: [strip, drops, server]}]")
	b.run(0)
	source := float64(tokens.Count(reduceSource) + tokens.Count(other))
	b.wantMetrics("strip", map[string]float64{"source_tokens": source, "string_types_kept": 1, "ILine_methods_kept": 1})
	left := float64(tokens.Count(other + strings.Replace(reduceSource, "    public interface ILine { int Size(); }\n", "", 1)))
	// An overload and a nested type are each missed, although the names are still there.
	b.wantMetrics("drops", map[string]float64{"string_types_kept": 1, "string_methods_kept": 0.8, "string_names_kept": 1,
		"ILine_types_kept": 2.0 / 3, "ILine_methods_kept": 0.8, "ILine_tokens": left, "ILine_saved": 1 - left/source})
	b.wantMetrics("server", map[string]float64{"string_types_kept": 0, "string_methods_kept": 0, "string_names_kept": 1,
		"string_tokens": 2 * float64(tokens.Count("// Cart Add Clear ILine Size Pay\n"))})
}

func TestFuseRecordingsInTheMeasuringSuites(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "dotnet")
	const cart = "src/Shop.Core/Cart.cs"
	b := replayedFuse(t, "review --changed-since * --max-tokens 25000", "review-xml",
		"review --changed-since HEAD~1 --plan-only", "review-plan",
		"reduce --files "+cart+" --level standard", "reduce-standard", "reduce --files "+cart+" --level aggressive", "reduce-aggressive",
		"reduce --files "+cart+" --level skeleton", "reduce-skeleton", "reduce --files "+cart+" --level publicApi", "reduce-publicapi",
		"localize --task=cart --max-candidates 20", "localize-confident", "find Cart", "find-all", "resolve --symbol Cart",
		"resolve-symbol", "impact Cart", "impact")
	b.repo.Commit("Start", map[string]string{cart: ""})
	head := b.repo.Commit("Add a cart", map[string]string{cart: armFileText(t, testenv.Shared(t, "fuse", "sample", cart))})
	b.measure(fmt.Sprintf("changes: [%q]", head), "", `suites: [{suite: review, arms: [fuse]}, {suite: reduce, arms: [fuse]},
  {suite: performance, arms: [fuse], rollouts: 1, runs: 1}]`)
	b.run(0)
	size := func(name string) float64 {
		return float64(tokens.Count(armFileText(t, testenv.Shared(t, "fuse", "cli", name+".out"))))
	}
	b.wantMetrics("fuse", map[string]float64{"recall": 1, "precision": 1.0 / 7, "claimed_tokens": 312, "tokens": size("review-xml")})
	b.wantNote("Index modes of fuse: 1 indexed (1 semantic).")
	b.card.Suites = b.card.Suites[1:]
	for _, level := range []string{"standard", "aggressive", "skeleton", "publicApi"} {
		b.wantMetrics("fuse", map[string]float64{
			level + "_tokens": size("reduce-" + strings.ToLower(level)), level + "_types_kept": 1, level + "_methods_kept": 1,
		})
	}
	b.card.Suites = b.card.Suites[1:]
	for _, operation := range []string{"query", "find", "resolve", "impact", "review", "reindex"} {
		if b.arm("fuse").Metrics[operation+"_p50_ms"].N != 1 {
			t.Errorf("%s was not timed", operation)
		}
	}
}

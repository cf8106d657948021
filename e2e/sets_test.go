package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/results"
	"assay/results/adjudicate"
)

func runSets(u *testenv.User, status int, sweep string) (card results.Scorecard) {
	u.Run(status, "run", sweep, "--sandbox", "process", "--json").JSON(&card)
	return card
}

// metricsText gives an arm's metrics to three digits.
func metricsText(a results.Arm, names ...string) string {
	var texts []string
	for _, name := range names {
		if v, ok := a.Metrics[name]; ok {
			texts = append(texts, fmt.Sprintf("%.3g", v.Value))
		} else {
			texts = append(texts, "null")
		}
	}
	return strings.Join(texts, " ")
}

func wantSetText(t *testing.T, what, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(strings.Join(strings.Fields(got), " "), want) {
			t.Errorf("%s lacks %q:\n%s", what, want, got)
		}
	}
}

// edgeServer is an MCP server whose one tool answers with an edge.
const edgeServer = `#!/usr/bin/env node
require("readline").createInterface({input: process.stdin}).on("line", line => {
  const {id, method, params} = JSON.parse(line), say = body => console.log(JSON.stringify({jsonrpc: "2.0", id, ...body}));
  if (method == "initialize") say({result: {protocolVersion: params.protocolVersion,
    capabilities: {tools: {}}, serverInfo: {name: "edges", version: "1"}}});
  else if (method == "tools/call") say({result: {content: [{type: "text", text: JSON.stringify({main: [params.arguments.callee]})}]}});
  else if (id !== undefined) say({error: {code: -32601, message: "unknown"}});
});`

func TestSemanticsOnCallGraphs(t *testing.T) {
	t.Parallel()
	testenv.Slow(t)
	testenv.Tool(t, "node")
	u := testenv.NewUser(t)
	u.Write(map[string]string{
		"cases/plain/two/main.py":         "def f(): pass\ndef g(): pass\nf()\nh = g\nh()\n",
		"cases/plain/two/callgraph.json":  `{"main": ["main.f", "main.g"], "main.f": []}`,
		"cases/plain/one/main.py":         "def f(): pass\nf()\n",
		"cases/plain/one/callgraph.json":  `{"main": ["main.f"]}`,
		"cases/quiet/none/main.py":        "x = 1\n",
		"cases/quiet/none/callgraph.json": `{"main": []}`,
		"server.js":                       edgeServer,
		"cheat":                           "#!/bin/sh\ncat callgraph.json || git show HEAD:callgraph.json || echo {}\n",
		"sweep.yaml": `
corpus: cases
attempts: 1
arms:
  server: {kind: mcp, files: [server.js], run: ["{{arm}}/server.js"], calls: [{tool: e, arguments: {callee: main.f}},
    {tool: e, arguments: {callee: main.g}}]}
  file: {kind: command, run: [sh, -c, 'echo working; printf "main\tmain.g\tcalls" > "$0"', "{{output}}"]}
  cheat: {kind: command, files: [cheat], run: ["{{arm}}/cheat"]}
  usage: {kind: command, run: [echo, "usage: tool"]}
suites: [{suite: semantics, arms: [syntactic, server, file, cheat, usage]}]`,
	})
	s := runSets(u, 4, "sweep.yaml").Suites[0]
	for i, want := range []string{"0.75 1 0.667 1", "1 0.5 1 0.5", "0.25 0.333 0.333 0.333", "0 0 0 null", "null null null null"} {
		if got := metricsText(s.Arms[i], "recall", "precision", "pooled_recall", "pooled_precision"); got != want {
			t.Errorf("%s: %s, want %s (%v)", s.Arms[i].Arm, got, want, s.Arms[i].Reasons)
		}
	}
	if s.Arms[0].Metrics["recall"].N != 2 || s.Arms[4].Jobs.Lost != 3 || *s.Arms[2].Metrics["pooled_recall"].High > 1 {
		t.Errorf("arms %+v", s.Arms)
	}
	wantSetText(t, "the report", u.Run(0, "report").Stdout, "calls server 3 0 3 100.0% 50.0% 0", "f1 by category")
	wantSetText(t, "the page", u.Run(0, "report", "--format", "html").Stdout, "Edges by type")

	u.Run(2, "edges", "sample")
	var rows []adjudicate.Row
	u.Run(0, "edges", "sample", "--arm", "server", "--per-type", "4").JSON(&rows)
	for i, verdict := range []string{"correct", "correct", "correct", "wrong"} {
		rows[i].Verdict = verdict
	}
	filled, _ := json.Marshal(rows)
	u.Write(map[string]string{"sample.json": string(filled)})
	wantSetText(t, "the estimate", u.Run(0, "edges", "precision", "sample.json").Stdout, "all 6 3 1 0 0 75.0% (30.1 to 95.4)")
}

func TestSemanticsOnTheWiringFixture(t *testing.T) {
	t.Parallel()
	testenv.Slow(t)
	u := testenv.NewUser(t)
	u.Write(map[string]string{
		"sweep.yaml": "corpus: [builtin:wiring, builtin:sample]\nsuites: [{suite: semantics, arms: [syntactic]}, {suite: semantics, " +
			"arms: [syntactic], repos: Pantry}]",
	})
	card := runSets(u, 0, "sweep.yaml")
	if got := metricsText(card.Suites[0].Arms[0], "true_positives", "false_negatives", "false_positives"); got != "37 9 9" {
		t.Errorf("found, missed and false: %s", got)
	}
	if s := card.Suites[1]; s.Arms[0].Metrics["edges"].N != 1 || s.Arms[0].Metrics["recall"].N != 0 {
		t.Errorf("a repo without truth has the metrics %v", s.Arms[0].Metrics)
	}
}

// fuseIndexStandIn rebuilds the index that Fuse was recorded to write.
const fuseIndexStandIn = `#!/bin/sh
[ "$FUSE_DAEMON$FUSE_UPDATE_CHECK$FUSE_AUTO_UPDATE" = 000 ] || exit 70
case $1 in
--version) echo 4.3.0 ;;
index) [ -d .git ] && mkdir .fuse && sqlite3 -cmd 'pragma journal_mode=wal' .fuse/fuse.db <%q >/dev/null && cat %q ;;
*) exit 71 ;;
esac
`

func TestSemanticsOfFuseAsRecorded(t *testing.T) {
	t.Parallel()
	testenv.Slow(t)
	testenv.Tool(t, "sqlite3")
	dir, u := testenv.Shared(t, "fuse"), testenv.NewUser(t)
	u.Env = append(u.Env, "PATH="+filepath.Join(u.Dir, "bin")+":"+os.Getenv("PATH"))
	u.Write(map[string]string{
		"bin/fuse":    fmt.Sprintf(fuseIndexStandIn, dir+"/shop-db.sql", dir+"/cli/index-semantic.out"),
		"corpus.yaml": fmt.Sprintf("repos: [{name: shop, url: %q, edges: %q}]", dir+"/sample", dir+"/shop-expected-edges.json"),
		"sweep.yaml":  "corpus: corpus.yaml\nsuites: [{suite: semantics, arms: [fuse]}]",
	})
	fuse := runSets(u, 0, "sweep.yaml").Suites[0].Arms[0]
	if got := metricsText(fuse, "true_positives", "expected", "false_positives", "recall", "precision"); got != "16 24 2 0.667 0.889" {
		t.Errorf("found, expected, false, recall and precision: %s (%v)", got, fuse.Reasons)
	}
	var jobs []results.Job
	u.Run(0, "status", "sweep", "--jobs", "--json").JSON(&jobs)
	wantSetText(t, "the job", u.Run(0, "show", fmt.Sprint(jobs[0].Job)).Stdout, "index_mode semantic", "False: 2 edges",
		"route:POST:/api/orders/Create")
}

func TestFindingsOfRealScanners(t *testing.T) {
	t.Parallel()
	testenv.Slow(t)
	testenv.Tool(t, "ast-grep")
	u, examples := testenv.NewUser(t), filepath.Join(testenv.Root(), "examples")
	s := runSets(u, 0, filepath.Join(examples, "findings.yaml")).Suites[0]
	for i, want := range []string{"0.333 0.5 null", "0.667 0.667 null"} {
		if got := metricsText(s.Arms[i], "recall", "precision", "false_proof_rate"); got != want {
			t.Errorf("%s: %s, want %s", s.Arms[i].Arm, got, want)
		}
	}
	wantSetText(t, "the report", u.Run(0, "report").Stdout,
		"uploads fetch-by-number safe src/archive.js:13 CWE-22 correctly-ignored false-positive")

	// The second case has one bug, which is found. Means of the two cases would give a recall of 0.667.
	u.Write(map[string]string{
		"one/src/a.js": "exec(x)", "one/expected.json": `{"expectations": [{"filePath": "src/a.js"}]}`,
		"gone/src/a.js": "", "gone/expected.json": `{"expectations": [{"filePath": "b.js"}]}`,
		"sweep.yaml": fmt.Sprintf(`
corpus: [one/expected.json, gone, %q]
arms: {grep: {kind: command, run: [grep, -rn, "exec(", src], extract: '^(?P<file>[^:\n]+):(?P<line>\d+):'}}
suites: [{suite: findings, arms: [grep], line_tolerance: 0}]
gates: [{metric: recall, at_least: 0.6, decide: value}]`, filepath.Join(examples, "findings", "uploads")),
	})
	if a := runSets(u, 3, "sweep.yaml").Suites[0].Arms[0]; metricsText(a, "recall", "precision") != "0.5 0.667" || a.Jobs.Skipped != 1 {
		t.Errorf("pooled: %+v", a)
	}
}

func TestScoreFindings(t *testing.T) {
	t.Parallel()
	u, truth := testenv.NewUser(t), filepath.Join(testenv.Root(), "examples", "findings", "uploads", "expected.json")
	u.Write(map[string]string{
		"found.json": `[{"status": "proven", "cwe": "CWE-79", "evidence": [{"filePath": "archive.js", "startLine": 9}]}]`,
		"other.json": `{"issues": []}`,
	})
	for flags, want := range map[string]string{
		"--json":                            `"recall": 0, "precision": null, "false_proof_rate": 0,`,
		"--json --strict":                   `"recall": 0, "precision": 0, "false_proof_rate": 0,`,
		"--json --no-match-cwe":             `"recall": 0.3333, "precision": 0.5, "false_proof_rate": 1,`,
		"--no-match-cwe --line-tolerance 3": "recall 0.0% 0 of 3 expected",
	} {
		wantSetText(t, flags, u.Run(0, append([]string{"score", "findings", "--truth", truth, "found.json"}, strings.Fields(flags)...)...).Stdout,
			want)
	}
	wantSetText(t, "other findings", u.Run(2, "score", "findings", "--truth", truth, "other.json").Stderr,
		"other.json:1: this is neither SARIF nor")
	wantSetText(t, "swapped files", u.Run(2, "score", "findings", "--truth", "found.json", truth).Stderr,
		"found.json:1: this is no file of expectations")

	sample := testenv.Shared(t, "formats") + "/kuzushi-"
	for name, proofs := range map[string]string{"node-command-injection": "0", "python-path-traversal": "null"} {
		out := u.Run(0, "score", "findings", "--json", "--truth", sample+name+".expected.json", sample+name+".findings.json")
		wantSetText(t, name, out.Stdout, `"recall": 1, "precision": 1, "false_proof_rate": `+proofs+",")
	}
	u.Run(2, "score", "findings", "--truth", sample+"idor-py.expected-other-shape.json", "found.json")
}

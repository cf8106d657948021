package imported

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/fault"
	"assay/internal/testenv"
	"assay/results/score"
	_ "assay/suites/all"
)

// edited writes one of our samples with pairs of old and new text replaced.
func edited(t *testing.T, name string, pairs ...string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	testenv.Check(t, err)
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{"in.json": strings.NewReplacer(pairs...).Replace(string(data))})
	return filepath.Join(dir, "in.json")
}

func TestOtherShapesAreRefusedWithTheCause(t *testing.T) {
	for want, path := range map[string]string{
		`in.json:2: these are results of the suite "ranking"`: edited(t, "localize.json", `"localize"`, `"ranking"`),
		"no rollout has a verdict":                            edited(t, "loop.json", `"oraclePassed"`, `"unchecked"`),
		"in a loop it is 1 or 0":                              edited(t, "loop.json", `"recall": 0`, `"recall": 0.5`),
		"not both shares":                                     edited(t, "loop.json", `"suite": "loop"`, `"suite": "review"`),
		"does not name a task":                                edited(t, "localize.json", `"localize"`, `"loop"`),
		"in.json:5: a second row":                             edited(t, "localize.json", "Pantry#2", "Pantry#1"),
		"this row has no tokens":                              edited(t, "localize.json", `"tokens": 300, `, ""),
		"lists 1 hits of 2 files":                             edited(t, "localize.json", `"recall": 0.5`, `"recall": 0.9`),
		"has no rows":                                         edited(t, "localize.json", `"tasks"`, `"elsewhere"`),
		"the figure -100":                                     edited(t, "localize.json", `100`, `-100`),
		"the limit is 1000000":                                edited(t, "loop.json", "per arm: 2", "per arm: 2000000"),
		"spell it one way":                                    edited(t, "peers.json", `"Pantry", "pr": 2`, `"PANTRY ", "pr": 2`),
		"hits are more than":                                  edited(t, "peers.json", `"hits": 2`, `"hits": 4`),
		"a corpus's health":                                   edited(t, "localize.json", `"suite"`, `"reposTier1"`),
	} {
		if _, err := Read([]string{path}); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheRunFollowsFromWhatTheFilesSay(t *testing.T) {
	read := func(paths ...string) (id, name string) {
		run, err := Read(paths)
		testenv.Check(t, err)
		return run.ID, run.Plan.Name
	}
	plain, _ := read("testdata/loop.json")
	if resaved, _ := read(edited(t, "loop.json", "\n", "\r\n", `": `, `":`), "testdata/loop.json"); resaved != plain {
		t.Errorf("the same results are %s and %s", plain, resaved)
	}
	other := edited(t, "loop.json", `"oraclePassed": null`, `"oraclePassed": true`)
	if changed, _ := read(other); changed == plain {
		t.Error("other verdicts give the same run")
	}
	if _, name := read("testdata/loop.json", other); name != "fuse-loop-loop-2" {
		t.Errorf("two loops are named %s", name)
	}
}

func TestEveryImportedSuiteHasAScorer(t *testing.T) {
	run, err := Read([]string{"testdata/loop.json", "testdata/localize.json", "testdata/agent.json", "testdata/peers.json"})
	testenv.Check(t, err)
	for _, suite := range run.Plan.Suites {
		if scorer, ok := score.For(suite); !ok || len(scorer.Metrics) == 0 {
			t.Errorf("the suite %s has no metrics", suite.Suite)
		}
	}
}

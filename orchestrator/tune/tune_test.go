package tune

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"assay/internal/strict"
	"assay/orchestrator/api"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results"
)

func open(text string) (*Tuning, error) {
	doc, err := strict.Parse("sweep.yaml", []byte("corpus: c.yaml\nsuites: [{suite: ranking, arms: [bm25]}]\n"+text))
	if err != nil {
		return nil, err
	}
	s, err := sweep.FromDoc(doc)
	if err == nil && s.Tune != nil {
		err = s.ForTuning("")
	}
	if err != nil {
		return nil, err
	}
	p, err := plan.Check(s)
	if err != nil || s.Tune == nil {
		return nil, err
	}
	for i := range 10 {
		p.Suites[0].Tasks = append(p.Suites[0].Tasks, &proto.Task{Repo: &proto.Repo{Name: fmt.Sprint("repo", i)}})
	}
	return New(s, p)
}

func mustOpen(t *testing.T, text string) *Tuning {
	t.Helper()
	tuning, err := open(text)
	if err != nil {
		t.Fatal(err)
	}
	return tuning
}

const ranges = "tune: {arm: bm25, objective: {mrr: 3, recall: 1}, params: {b: {min: 0, max: 1}, k1: {min: 1, max: 2, step: 0.1}, " +
	"path_weight: [0, 3]}}"

// scored gives each task one value on both metrics. A value below 0 is a lost job.
func scored(values ...float64) (scores []api.TaskScore) {
	for i, v := range values {
		s := api.TaskScore{Task: fmt.Sprint(i), Repo: fmt.Sprint(i), Jobs: results.Jobs{Planned: 1, Lost: 1}}
		if v >= 0 {
			s.Jobs, s.Means = results.Jobs{Planned: 1, Scored: 1}, map[string]float64{"mrr": v, "recall": v}
		}
		scores = append(scores, s)
	}
	return scores
}

func TestBadInput(t *testing.T) {
	for text, want := range map[string]string{
		"arms:\n  bm25:\n    matrix:\n      b: [0, 2]":                               ":6: b must be a number",
		"arms:\n  bm25: {matrix: {b: [0.5, 0.50]}}":                                  ":4: b has the value 0.50 twice",
		"arms:\n  bm25: {matrix: {b: []}}":                                           ":4: b needs",
		"arms:\n  bm25: {ablations: [path_wieght]}":                                  `:4: bm25 has no parameter "path_wieght"`,
		"arms:\n  bm25: {params: {b: 0}, ablations: [b]}":                            ":4: b is 0 already",
		"arms:\n  bm25: {ablations: [b]}\n  bm25-no-b: {kind: grep}":                 ":4: this makes an arm called",
		"arms:\n  own: {kind: command, run: [x], matrix: {n: [1]}}":                  `:4: arm "own" has no {{params.n}}`,
		"tune: {arm: bm25}":                                                          ":3: tune needs params",
		"tune: {arm: bm25, params: {b: {min: 0, max: 2}}}":                           ":3: b must be a number",
		"tune: {arm: bm25, params: {b: {min: 1}}}":                                   ":3: the range of b needs",
		"tune: {arm: bm25, search: grid, params: {b: {min: 0, max: 1}}}":             ":3: a grid needs step",
		"tune: {arm: bm25, search: model, params: {b: [1]}}":                         ":3: this search calls the model",
		"tune: {arm: bm25, objective: {mmr: 1}, params: {b: [1]}}":                   `:3: suite ranking judges no single task by "mmr"`,
		"tune: {arm: bm25, search: grid, params: {b: {min: 0, max: 1, step: 1e-9}}}": ":3: the grid has more",
	} {
		if _, err := open(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, want %s", text, err, want)
		}
	}
}

func TestGridAndSplit(t *testing.T) {
	tuning := mustOpen(t, "tune: {arm: bm25, search: grid, params: {b: {min: 0.1, max: 0.3, step: 0.1}, k1: 2}}")
	if got := fmt.Sprint(tuning.sweep.Tune.Grid()); got != "[b=0.1,k1=2 b=0.2,k1=2 b=0.3,k1=2]" {
		t.Errorf("the grid is %s", got)
	}
	r := tuning.result
	if all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.SearchRepos, r.HeldOutRepos)))); len(all) != 10 ||
		len(r.SearchRepos) != 7 || len(r.HeldOutRepos) != 3 {
		t.Errorf("the split is %v and %v", r.SearchRepos, r.HeldOutRepos)
	}
}

func TestRandomStepsRepeatAndStayInRange(t *testing.T) {
	walk := func(text string) (path []string) {
		tuning := mustOpen(t, text)
		tuning.record(&Trial{Params: tuning.start(), scores: scored(0)})
		for round := 1; round <= 10; round++ {
			for _, trial := range tuning.steps(round) {
				for name, value := range trial.Params {
					if _, ok := tuning.sweep.Tune.Params[name].Admit(value); !ok {
						t.Errorf("%s is %s", name, value)
					}
				}
				tuning.record(trial)
				path = append(path, trial.Params.String())
			}
		}
		return path
	}
	path := walk(ranges)
	if !slices.Equal(path, walk(ranges)) || slices.Equal(path, walk("seed: 2\n"+ranges)) ||
		len(slices.Compact(slices.Sorted(slices.Values(path)))) != 30 {
		t.Errorf("the steps do not follow from the seed, or repeat: %v", path)
	}
}

func TestLostJobsNeverHelp(t *testing.T) {
	tuning := mustOpen(t, ranges)
	trials := []*Trial{
		{scores: scored(0.5, 0.1, -1)}, {scores: scored(1, -1, 1)}, {scores: scored(0.5, 0.1, 1)}, {scores: scored(0.6, 0.2, -1)},
	}
	for i, want := range []int{0, 0, 0, 3} {
		tuning.record(trials[i])
		if tuning.best != trials[want] {
			t.Errorf("after trial %d the best is %+v", i, tuning.best)
		}
	}
	before, after := scored(0.1, 0.2, 0.1, 0.2, 0.1, 0.1, 0.9), scored(0.6, 0.6, 0.7, 0.7, 0.6, 0.6, -1)
	tuning.compare(before[:5], after[:5], true)
	if h := tuning.result.HeldOut; h.Verdict != results.NotDecided || !strings.Contains(h.Sentence, "exact test") {
		t.Errorf("on five tasks: %s", h.Sentence)
	}
	tuning.compare(before[:6], after[:6], true)
	// The gains are 0.5, 0.4, 0.6, 0.5, 0.5 and 0.5, so the standard error is √(0.004/6), and t is 2.571.
	h, gain := tuning.result.HeldOut, tuning.result.HeldOut.Difference["objective"]
	if h.Verdict != results.Better || math.Abs(*gain.Low-(0.5-2.571*math.Sqrt(0.004/6))) > 1e-4 {
		t.Errorf("%s, from %v", h.Verdict, *gain.Low)
	}
	tuning.compare(before, after, true)
	if tuning.result.HeldOut.Verdict != results.NotDecided || !tuning.result.Incomplete {
		t.Errorf("with a held-out job lost: %+v", tuning.result.HeldOut)
	}
}

package adjudicate

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/sets"
	"assay/internal/testenv"
)

func pool(sizes map[string]int) (rows []Row) {
	for name, size := range sizes {
		for i := range size {
			rows = append(rows, Row{Edge: sets.Edge{From: "a", To: fmt.Sprint(i), Type: name}, Repo: "r"})
		}
	}
	return rows
}

func precisionOf(t *testing.T, rows []Row) (*Estimate, error) {
	dir := t.TempDir()
	text, _ := json.MarshalIndent(rows, "", " ")
	testenv.Write(t, dir, map[string]string{"sample.json": string(text)})
	return Precision(filepath.Join(dir, "sample.json"))
}

func TestASampleFollowsItsSeedAlone(t *testing.T) {
	rows := pool(map[string]int{"many": 100, "one": 1})
	sample := Sample(rows, 10, 1)
	slices.Reverse(rows)
	if len(sample) != 11 || sample[0].Pool != 100 || !slices.Equal(sample, Sample(rows, 10, 1)) || slices.Equal(sample, Sample(rows, 10, 2)) ||
		!slices.Equal(sample[:10], Sample(rows, 20, 1)[:10]) {
		t.Errorf("sample %v", sample)
	}
}

func TestTypesCountByTheirPools(t *testing.T) {
	rows := Sample(pool(map[string]int{"a": 900, "b": 100, "c": 2}), 10, 1)
	for i, verdict := range strings.Fields(strings.Repeat("correct ", 12) + strings.Repeat("Wrong ", 8) + "unsure") {
		rows[i].Verdict = verdict
	}
	describe := func() string {
		e, err := precisionOf(t, rows)
		testenv.Check(t, err)
		p, b := e.Precision, e.Types[1].Precision
		return fmt.Sprintf("%.3f %.3f %.3f, b %.3f %.3f %.3f, %d %d %v",
			p.Value, *p.Low, *p.High, b.Value, *b.Low, *b.High, e.Unsure, e.Open, e.LeftOut)
	}
	// 0.9 × 1 + 0.1 × 0.2, at the effective size 10 / (0.81 + 0.01).
	if got, want := describe(), "0.920 0.653 0.986, b 0.200 0.057 0.510, 1 1 [c]"; got != want {
		t.Errorf("weighted: %s, want %s", got, want)
	}
	for i := range rows {
		rows[i].Pool = 0
	}
	if got, want := describe(), "0.600 0.387 0.781, b 0.200 0.057 0.510, 1 1 [c]"; got != want {
		t.Errorf("without pools: %s, want %s", got, want)
	}
}

func TestFaultySamplesAreRefused(t *testing.T) {
	for want, spoil := range map[string]func([]Row){
		"no edge has a verdict":    func([]Row) {},
		`unknown verdict "corect"`: func(r []Row) { r[1].Verdict = "corect" },
		"stands twice":             func(r []Row) { r[1] = r[0] },
		"different samples":        func(r []Row) { r[1].Pool++ },
		"than their pool":          func(r []Row) { r[0].Pool, r[1].Pool = 1, 1 },
	} {
		rows := Sample(pool(map[string]int{"a": 5}), 2, 1)
		spoil(rows)
		if _, err := precisionOf(t, rows); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %s", err, want)
		}
	}
}

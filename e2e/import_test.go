package e2e

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/results"
)

func importSample(name string) string {
	return filepath.Join(testenv.Root(), "results", "imported", "testdata", name+".json")
}

// importFigures checks figures, each written as what is wanted and then the values, at four decimals.
func importFigures(t *testing.T, figures map[string][]any) {
	t.Helper()
	for want, values := range figures {
		words := make([]string, len(values))
		for i, v := range values {
			words[i] = fmt.Sprint(v)
			if fmt.Sprintf("%T", v) == "float64" {
				words[i] = fmt.Sprintf("%.4f", v)
			}
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestImportGivesThePublishedFilesOurFigures(t *testing.T) {
	dir, u := testenv.Shared(t, "fuse-bench"), testenv.NewUser(t)
	args := []string{"import", "--json"}
	for _, name := range []string{"loop", "localize", "review", "layer6-peers", "loop-efficiency-pilot"} {
		args = append(args, filepath.Join(dir, name+".json"))
	}
	var card results.Scorecard
	u.Run(0, args...).JSON(&card)
	loop := card.Suites[0]
	native, fuse, gap := loop.Arms[0], loop.Arms[1], loop.Differences[0].Metrics["pass_at_1"]
	recall, review := card.Suites[1].Arms[0].Metrics["recall"], card.Suites[2].Arms[0].Metrics
	importFigures(t, map[string][]any{
		"fuse 0.6356 59": {fuse.Arm, fuse.Metrics["pass_at_1"].Value, fuse.Metrics["pass_at_1"].N},
		"native 0.5593 59, 2 lost": {native.Arm, native.Metrics["pass_at_1"].Value, fmt.Sprint(native.Metrics["pass_at_1"].N, ","),
			native.Jobs.Lost, "lost"},
		"0.0763 0.0139 0.1386": {gap.Value, *gap.Low, *gap.High},
		"75 84 8":              {fuse.Authors.Passed, fuse.Authors.Judged, fuse.Authors.FalseDone},
		"66 80 9":              {native.Authors.Passed, native.Authors.Judged, native.Authors.FalseDone},
		"0.3773 0.2920 0.4627": {recall.Value, *recall.Low, *recall.High},
		"0.9338 1026.0000":     {review["precision"].Value, *review["tokens"].Median},
		"serena 4":             {card.Suites[3].Arms[3].Arm, card.Suites[3].Arms[3].Jobs.Planned},
		"fuse-resident 1":      {card.Suites[4].Arms[2].Arm, card.Suites[4].Arms[2].Jobs.Lost},
	})
	text := u.Run(0, "report").Stdout
	for _, want := range []string{"by its authors' convention", "75/84", "66/80", "fuse is better than native on pass_at_1", "short study"} {
		if !strings.Contains(text, want) {
			t.Errorf("the report lacks %q:\n%s", want, text)
		}
	}
	u.Run(2, "import", filepath.Join(dir, "corpus-health.json"))
}

func TestAnImportedRunIsStoredOnceAndReadLikeAnyOther(t *testing.T) {
	u := testenv.NewUser(t)
	args := []string{"import", "--json", importSample("loop"), importSample("localize"), importSample("agent"), importSample("peers")}
	first := u.Run(0, args...)
	var card results.Scorecard
	first.JSON(&card)
	if u.Run(0, args...).Stdout != first.Stdout || u.Run(0, "report", card.Run, "--json").Stdout != first.Stdout {
		t.Error("a second import or a report gives another scorecard")
	}
	native, fuse := card.Suites[0].Arms[0], card.Suites[0].Arms[1]
	localize, agent, peers := card.Suites[1].Arms[0].Metrics, card.Suites[2], card.Suites[3].Arms
	importFigures(t, map[string][]any{
		"native 6 3 0.2500 0.7500": {native.Arm, native.Jobs.Planned, native.Jobs.Lost, native.Metrics["pass_at_1"].Value,
			native.Metrics["false_done"].Value},
		"1 2 1 0":             {native.Authors.Passed, native.Authors.Judged, native.Authors.FalseDone, native.Metrics["wall_ms"].N},
		"0.7500 2.0000":       {fuse.Metrics["pass_at_1"].Value, fuse.Metrics["builds_and_tests"].Value},
		"2500.0000 9800.0000": {*fuse.Metrics["wall_ms"].Median, *fuse.Metrics["wall_ms"].P95},
		"0.7500 0.6250 0":     {localize["recall"].Value, localize["precision"].Value, localize["mrr"].N},
		"native 1 0.5000":     {agent.Arms[0].Arm, agent.Arms[1].Jobs.Lost, agent.Differences[0].Metrics["recall"].Value},
		"0.5000 800.0000 0 1": {peers[0].Metrics["recall"].Value, peers[0].Metrics["file_tokens"].Value, peers[0].Metrics["tokens"].N,
			peers[1].Jobs.Planned},
	})
	var runs []struct{ State string }
	u.Run(0, "status", "--json").JSON(&runs)
	if len(runs) != 1 || runs[0].State != "done" {
		t.Errorf("runs: %+v", runs)
	}
	if shown := u.Run(0, "show", strconv.FormatInt(native.Reasons[0].Job, 10)).Stdout; !strings.Contains(shown, "wedged") {
		t.Errorf("a dropped rollout:\n%s", shown)
	}
	if refusal := u.Run(2, "retry", card.Run).Stderr; !strings.Contains(refusal, "(imported)") {
		t.Errorf("a retry: %s", refusal)
	}
}

package e2e

import (
	"math"
	"strings"
	"testing"

	"assay/results/forecast"
)

func (b *armBench) forecast(sandbox string) (f forecast.Forecast, said string) {
	b.t.Helper()
	b.Run(0, "plan", "sweep.yaml", "--sandbox", sandbox, "--json").JSON(&struct{ Forecast *forecast.Forecast }{&f})
	return f, strings.Join(f.Lines, "\n")
}

func TestPlanForecastsFromEarlierRunsOfTheSameArms(t *testing.T) {
	b := newArmBench(t)
	for _, changed := range []string{"A.cs", "B.cs", "A.cs", "A.cs", "A.cs", "B.cs", "A.cs", "A.cs"} {
		b.change("Fix it", map[string]string{"A.cs": "a", "B.cs": "b"}, changed)
	}
	arms := "a: {kind: command, run: [echo, A.cs]}, b: {kind: command, run: [echo, B.cs]}, c: {kind: command, run: [echo, A.cs, B.cs]}"
	b.sweep(arms, "arms: [a, b]")
	if f, said := b.forecast("process"); f.Seconds != nil || f.Detectable[0].Difference != nil ||
		strings.Contains(said, "unknown") || !f.Detectable[0].Sizes[0].Planned || f.Ceiling.Seconds == 0 {
		t.Errorf("before any run: %s", said)
	}
	b.run(0)
	// Six differences of -1 and two of 1 have a standard error of 0.3273, and t on 7 degrees of freedom is 2.365 and 0.896.
	f, said := b.forecast("process")
	if f.Seconds == nil || *f.Seconds <= 0 || f.Runs[0] != b.card.Run || math.Abs(*f.Detectable[0].Difference-1.0673) > 0.001 {
		t.Errorf("after one: %s\n%+v", said, f)
	}
	b.sweep(arms, "arms: [a, c]")
	if f, said := b.forecast("process"); f.Seconds != nil || !strings.Contains(said, "no earlier run to go by for c retrieve") {
		t.Errorf("with a new arm: %s", said)
	}
}

func TestPlanForecastsDollarsFromPaidRunsOnly(t *testing.T) {
	p := newPayer(t)
	p.WithDocker()
	p.ask(1, 5)
	p.Run(0, "run", "sweep.yaml", "--rehearse")
	if f, said := p.forecast("docker"); f.USD != nil || f.Seconds != nil {
		t.Errorf("after a rehearsal: %s", said)
	}
	p.Run(0, "run", "sweep.yaml")
	p.ask(4, 5)
	if f, said := p.forecast("docker"); f.USD == nil || math.Abs(*f.USD-3*2*payerTurnUSD) > 1e-6 ||
		!strings.Contains(f.OverBudget, "about $8.00, of which $2.00") {
		t.Errorf("for three more rollouts: %s\n%s", said, f.OverBudget)
	}
	wantText(t, p.Run(4, "run", "sweep.yaml", "--slots", "1").Stderr, "warning: The run needs about $8.00")
}

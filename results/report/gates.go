package report

import (
	"fmt"
	"io"

	"assay/internal/term"
	"assay/results/gate"
)

// Gates writes the verdicts on a run's gates for a terminal, if it has any.
func Gates(w io.Writer, gates []gate.Result) {
	if len(gates) == 0 {
		return
	}
	fmt.Fprintf(w, "\nGates · %s\n\n", gate.Overall(gates))
	for _, g := range gates {
		fmt.Fprintf(w, "  %-12s  %s\n  %12s  %s\n", g.Verdict, term.Line(GateTitle(g)), "", term.Line(g.Sentence))
	}
}

// GateTitle says what a gate asks, and of which baseline run.
func GateTitle(g gate.Result) string {
	title := g.Criterion
	if g.Name != title {
		title = g.Name + ": " + title
	}
	if g.BaselineRun != "" {
		title += " (run " + g.BaselineRun + ")"
	}
	return title
}

package report

import (
	"fmt"
	"io"

	"assay/internal/term"
	"assay/results"
)

// Repeat follows [Text] with what repeats the run: in a line or, in full, with the arms' facts and the sweep.
func Repeat(w io.Writer, card *results.Scorecard, full bool) {
	if !full {
		fmt.Fprintf(w, "Seed %d · corpus %.12s · assay %s · --full has all that repeats this run.\n", card.Seed, term.Line(card.CorpusHash), term.Line(card.Assay))
		return
	}
	var facts term.Table
	for _, fact := range Facts(card) {
		facts.Add(fact.Name, fact.Value)
	}
	fmt.Fprint(w, "\nTo repeat this run\n")
	facts.Print(w, "  ")
	section(w, "Sweep", card.Sweep, full)
}

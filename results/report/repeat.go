package report

import (
	"fmt"
	"io"

	"assay/internal/term"
	"assay/results"
	"assay/suites"
)

// Repeat follows [Text] with what repeats the run: in a line or, in full, with the arms' facts and the sweep.
// Where a run only verifies, or lost a verification, it ends with what to fix before repeating it.
func Repeat(w io.Writer, card *results.Scorecard, full bool) {
	textFacts(w, card, full)
	for _, suite := range card.Suites {
		if suite.Verified != nil && (layout(suite) == suites.ByTask || card.LostPreparing > 0) {
			textCauses(w, suite, len(card.Suites) > 1)
		}
	}
}

func textFacts(w io.Writer, card *results.Scorecard, full bool) {
	if !full {
		fmt.Fprintf(w, "Seed %d · corpus %.12s · assay %s · --full has all that repeats this run.\n",
			card.Seed, term.Line(card.CorpusHash), term.Line(card.Assay))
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

package main

import (
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/sets"
	"assay/internal/strict"
	"assay/internal/term"
	"assay/proto"
	"assay/results/report"
	"assay/results/score"
)

func (a *app) scoreCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "score", Short: "Score answer files directly, without a run"}
	cmd.AddCommand(a.scoreFindingsCommand())
	return cmd
}

func (a *app) scoreFindingsCommand() *cobra.Command {
	var truthFile string
	truth := new(proto.FindingTruth)
	cmd := &cobra.Command{
		Use:   "findings --truth FILE FINDINGS",
		Short: "Score a findings file or a SARIF log against the expected findings",
		Long:  "A low score does not change the exit status. A file in another format exits with 2.",
		Example: "  assay score findings --truth expected.json scan.sarif\n" +
			"  assay score findings --truth expected.json findings.json --strict --json",
		Args: arguments(1, 1, "a findings file or a SARIF log"),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			if truth.LineTolerance < 0 {
				return fault.Inputf("--line-tolerance cannot be below 0; 0 demands the very line")
			}
			if truth.Expectations, err = readWith(sets.Expectations, truthFile); err != nil {
				return err
			}
			findings, err := readWith(sets.Findings, args[0])
			if err != nil {
				return err
			}
			scored := scoredFindingsOf(score.MatchFindings(findings, truth))
			return a.output.deliver(func(w io.Writer) error {
				if a.output.json {
					return report.JSON(w, scored)
				}
				scored.print(w, truth, a.output.full)
				return nil
			})
		},
	}
	a.output.registerPlain(cmd)
	cmd.Flags().StringVar(&truthFile, "truth", "", "the `file` of expected findings")
	cmd.Flags().BoolVar(&truth.Strict, "strict", false, "count a finding that matches nothing as a false positive")
	cmd.Flags().Int32Var(&truth.LineTolerance, "line-tolerance", sets.DefaultLineTolerance, "how many `lines` a finding may be off")
	cmd.Flags().BoolVar(&truth.IgnoreCwe, "no-match-cwe", false, "ignore the CWE when matching findings")
	_ = cmd.MarkFlagRequired("truth")
	return cmd
}

func readWith[T any](read func(*strict.Doc) ([]T, error), path string) ([]T, error) {
	doc, err := strict.Read(path, strict.MaxInput)
	if err != nil {
		return nil, err
	}
	return read(doc)
}

// scoredFindings has each share to four decimals, or nil where it has nothing to divide by.
type scoredFindings struct {
	Recall         *float64 `json:"recall"`
	Precision      *float64 `json:"precision"`
	FalseProofRate *float64 `json:"false_proof_rate"`
	score.FindingMatch
}

func scoredFindingsOf(m score.FindingMatch) scoredFindings {
	share := func(name string) *float64 {
		if value, ok := m.Scores()[name]; ok {
			return new(math.Round(value*1e4) / 1e4)
		}
		return nil
	}
	return scoredFindings{share("recall"), share("precision"), share("false_proof_rate"), m}
}

func (s scoredFindings) print(w io.Writer, rules *proto.FindingTruth, full bool) {
	var table term.Table
	add := func(name string, share *float64, part, whole int, of string) {
		value := "–"
		if share != nil {
			value = fmt.Sprintf("%.1f%%", 100**share)
		}
		table.Add(name, value, fmt.Sprintf("%d of %d %s", part, whole, of))
	}
	add("recall", s.Recall, s.TruePositives, s.TruePositives+s.FalseNegatives, "expected")
	add("precision", s.Precision, s.TruePositives, s.TruePositives+s.FalsePositives, "judged")
	add("false_proof_rate", s.FalseProofRate, s.FalseProofs, s.Proven, "proven")
	table.Print(w, "  ")
	report.Findings(w, s.FindingMatch, full)
	fmt.Fprintln(w, "\n"+score.MatchingRules(rules))
}

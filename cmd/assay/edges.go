package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/strict"
	"assay/internal/term"
	"assay/orchestrator/api"
	"assay/results/adjudicate"
	"assay/results/report"
	"assay/results/score"
)

func (a *app) edgesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "edges", Short: "Estimate the precision of a tool's code graph from a sample that you label"}
	cmd.AddCommand(a.edgesSampleCommand(), a.edgesPrecisionCommand())
	return cmd
}

func (a *app) edgesSampleCommand() *cobra.Command {
	var output outputFlags
	var arm string
	var types []string
	var perType int
	var seed int64
	cmd := &cobra.Command{
		Use:     "sample [RUN]",
		Short:   "Sample the edges that an arm reported in a semantics suite",
		Long:    `Set each edge's verdict to correct, wrong or unsure, and pass the file to "assay edges precision".`,
		Example: "  assay edges sample --arm fuse --per-type 40 -o sample.json",
		Args:    arguments(0, 1, ""), ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			if perType < 1 {
				return fault.Inputf("--per-type must be above 0, not %d", perType)
			} else if err := output.checkOutput(); err != nil {
				return err
			}
			given, err := ask(cmd.Context(), a, api.Edges, api.EdgeRequest{RunRef: runRef(args), Arm: arm})
			pool, unanswered := given.Edges, given.Unanswered
			if err == nil {
				pool, err = ofTypes(pool, types)
			}
			if err != nil {
				return err
			}
			if len(unanswered) > 0 {
				a.sayf("the sample says nothing of the tasks without an answer: %s", term.Brief(strings.Join(unanswered, ", "), 300))
			}
			sample := adjudicate.Sample(pool, perType, seed)
			a.sayf("drew %d of %s; set each verdict to correct, wrong or unsure", len(sample), term.Count(len(pool), "edge"))
			return output.write(func(text io.Writer, _ string) error { return report.JSON(text, sample) })
		},
	}
	output.register(cmd, "write the sample to this `file`")
	cmd.Flags().StringVar(&arm, "arm", "", "the arm to sample, if there are several")
	cmd.Flags().StringSliceVar(&types, "types", nil, "sample only these edge types")
	cmd.Flags().IntVar(&perType, "per-type", 40, "how many edges of each type")
	cmd.Flags().Int64Var(&seed, "seed", 1, "the random seed for the sample")
	return cmd
}

// ofTypes keeps the edges of the types given, or all.
func ofTypes(pool []adjudicate.Row, wanted []string) ([]adjudicate.Row, error) {
	var known []string
	for _, r := range pool {
		if !slices.Contains(known, r.Type) {
			known = append(known, r.Type)
		}
	}
	if len(pool) == 0 {
		return nil, fault.Inputf("the arm gave no edge in this run; `assay report` says what became of its jobs")
	}
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return nil, fault.Inputf("the arm gave no edge of the type %q; %s", name, strict.Suggest(name, known))
		}
	}
	return slices.DeleteFunc(pool, func(r adjudicate.Row) bool { return len(wanted) > 0 && !slices.Contains(wanted, r.Type) }), nil
}

func (a *app) edgesPrecisionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "precision FILE",
		Short: "Estimate precision from a labelled sample",
		Args:  arguments(1, 1, "a filled-in sample"),
		RunE: func(_ *cobra.Command, args []string) error {
			estimate, err := adjudicate.Precision(args[0])
			if err != nil {
				return err
			}
			return a.print(estimate, func() { printPrecision(estimate) })
		},
	}
	a.output.registerJSON(cmd)
	return cmd
}

func printPrecision(e *adjudicate.Estimate) {
	table := term.Table{{"edge type", "pool", "correct", "wrong", "unsure", "open", "precision"}}
	for _, t := range append(slices.Clone(e.Types), e.Tally) {
		pool, precision := "–", "–"
		if t.Pool > 0 {
			pool = fmt.Sprint(t.Pool)
		}
		if t.Precision != nil {
			precision = report.Interval(score.Metric{Kind: score.Share}, *t.Precision, false)
		}
		table.Add(cmp.Or(t.Type, "all"), pool, t.Correct, t.Wrong, t.Unsure, t.Open, precision)
	}
	table.Print(os.Stdout, "")
	fmt.Print("\nPrecision is correct over correct and wrong, with a 95% interval. ")
	if e.Weighted {
		fmt.Println("Overall precision weights each edge type by its number of edges.")
	} else {
		fmt.Println("The file gives no pool sizes, so overall precision describes this sample only.")
	}
	if len(e.LeftOut) > 0 {
		fmt.Printf("It leaves out the types without such a verdict: %s.\n", term.Line(strings.Join(e.LeftOut, ", ")))
	}
}

package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/strict"
	"assay/results"
	"assay/results/compare"
	"assay/results/page"
	"assay/results/report"
)

// Formats are those of a report.
var Formats = []string{"text", "json", "markdown", "csv", "junit", "html", "svg"}

// ComparisonFormats are those of a comparison.
var ComparisonFormats = []string{"text", "json", "markdown", "svg"}

// Scorecard scores a run.
var Scorecard = define("GET /runs/{run}/scorecard", "Score a run's stored outcomes; it may be unfinished",
	ofRun(func(ctx context.Context, s *Service, run ledger.Run, _ RunRef) (*results.Scorecard, error) {
		return results.Summarize(ctx, s.Ledger, run)
	}))

// ReportRequest says how a run's scorecard is to be written.
type ReportRequest struct {
	RunRef
	Format string `json:"format,omitempty"`
	Full   bool   `json:"full,omitempty"`
	// Tasks asks for CSV with a row for each task and arm.
	Tasks bool `json:"tasks,omitempty"`
}

// Reported is a scorecard with its report. That is written where the ledger is, since it draws on every task's scores.
type Reported struct {
	Scorecard *results.Scorecard `json:"scorecard"`
	Text      string             `json:"text"`
	// Warning says why the SQL views were not refreshed. The scorecard stands without that.
	Warning string `json:"warning,omitempty"`
}

// Report writes a scorecard.
var Report = define("GET /runs/{run}/report", "Score a run, and write that as "+strings.Join(Formats, ", "), ofRun(writeReport))

// Conclude is [Report] for a run whose outcomes have changed.
var Conclude = define("POST /runs/{run}/report", "Score a run, write its report, and refresh its scores in the SQL views",
	ofRun(func(ctx context.Context, s *Service, run ledger.Run, in ReportRequest) (Reported, error) {
		out, err := writeReport(ctx, s, run, in)
		if err != nil {
			return out, err
		}
		if err := results.Cache(ctx, s.Ledger, run, out.Scorecard); err != nil {
			out.Warning = fmt.Sprintf("the SQL views lack this run's scores (%v); `assay rescore %s` adds them", err, run.ID)
		}
		return out, nil
	}))

func writeReport(ctx context.Context, s *Service, run ledger.Run, in ReportRequest) (Reported, error) {
	if !slices.Contains(Formats, cmp.Or(in.Format, "text")) {
		return Reported{}, fault.Inputf("there is no format %q; %s", in.Format, strict.Suggest(in.Format, Formats))
	}
	load := results.Summarize
	if in.Tasks || in.Format == "junit" { // these name single jobs
		load = results.Load
	}
	card, err := load(ctx, s.Ledger, run)
	if err != nil {
		return Reported{}, err
	}
	var text strings.Builder
	err = in.write(&text, card)
	return Reported{Scorecard: card, Text: text.String()}, err
}

func (in ReportRequest) write(w io.Writer, card *results.Scorecard) error {
	switch {
	case in.Format == "json":
		return report.JSON(w, card)
	case in.Tasks:
		return report.TasksCSV(w, card)
	case in.Format == "csv":
		return report.CSV(w, card, in.Full)
	case in.Format == "markdown":
		return report.Markdown(w, card, in.Full)
	case in.Format == "junit":
		return report.JUnit(w, card)
	case in.Format == "html":
		return page.Write(w, card)
	case in.Format == "svg":
		return page.ChartOf(card).Write(w)
	}
	report.Text(w, card, in.Full)
	report.Repeat(w, card, in.Full)
	return nil
}

// Pair names the runs to compare, each as a baseline or as in [RunRef].
type Pair struct {
	A string `json:"a"`
	B string `json:"b"`
	// More are further runs, which make the comparison a leaderboard. Rank asks for one anyway, and then B may be left out.
	More []string `json:"more"`
	Rank bool     `json:"rank"`
	Full bool     `json:"full"`
	// Format is that of the answer's text: "text", the default, "json", "markdown" or "svg".
	Format string `json:"format"`
}

// write returns a comparison or a leaderboard in the format that is asked for.
func (in Pair) write(result interface {
	Text(io.Writer, bool)
	Markdown(io.Writer, bool)
	Chart() page.Chart
},
) (_ string, err error) {
	var text strings.Builder
	switch in.Format {
	case "", "text":
		result.Text(&text, in.Full)
	case "json":
		err = report.JSON(&text, result)
	case "markdown":
		result.Markdown(&text, in.Full)
	case "svg":
		err = result.Chart().Write(&text)
	default:
		err = fault.Inputf("there is no format %q; %s", in.Format, strict.Suggest(in.Format, ComparisonFormats))
	}
	return text.String(), err
}

// Compared is a comparison of two runs or a leaderboard, and the same as text.
type Compared struct {
	Comparison  *compare.Comparison  `json:"comparison,omitempty"`
	Leaderboard *compare.Leaderboard `json:"leaderboard,omitempty"`
	Text        string               `json:"text"`
}

// Compare compares two runs arm by arm, or ranks the arms of several.
var Compare = define("GET /comparison", "Compare or rank runs or baselines on the tasks that they share", func(
	ctx context.Context, s *Service, in Pair,
) (Compared, error) {
	refs := append([]string{in.A, in.B}, in.More...)
	if in.Rank && in.B == "" {
		refs = slices.Delete(refs, 1, 2)
	}
	cards := make([]*results.Scorecard, len(refs))
	for i, ref := range refs {
		run, err := s.Ledger.Baseline(ctx, ref) // here it wins over a sweep of the same name
		if errors.Is(err, ledger.ErrNotFound) {
			run, err = s.Ledger.FindRun(ctx, ref)
		}
		if err == nil {
			cards[i], err = results.Load(ctx, s.Ledger, run)
		}
		if err != nil {
			return Compared{}, err
		}
	}
	if in.Rank || len(cards) > 2 || compare.OtherArms(cards[0], cards[1]) {
		board, err := compare.Rank(cards)
		if err != nil {
			return Compared{}, err
		}
		text, err := in.write(board)
		return Compared{Leaderboard: board, Text: text}, err
	}
	c, err := compare.Runs(cards[0], cards[1])
	if err != nil {
		return Compared{}, err
	}
	text, err := in.write(c)
	return Compared{Comparison: c, Text: text}, err
})

// Baselines lists the baselines.
var Baselines = define("GET /baselines", "List the baselines", func(ctx context.Context, s *Service, _ None) ([]ledger.Baseline, error) {
	return s.Ledger.Baselines(ctx)
})

// Naming gives a run a baseline's name.
type Naming struct {
	RunRef
	Name string `json:"baseline"`
}

// Check refuses a name that no baseline may have.
func (in Naming) Check() error {
	if !ledger.IsBaselineName(in.Name) {
		return fault.Inputf("%q cannot name a baseline: %s", in.Name, ledger.BaselineNames)
	}
	return nil
}

// SetBaseline names a run, and returns it.
var SetBaseline = define("POST /runs/{run}/baseline", "Give a finished run a baseline's name",
	ofRun(func(ctx context.Context, s *Service, run ledger.Run, in Naming) (ledger.Run, error) {
		switch err := in.Check(); {
		case err != nil:
			return run, err
		case run.Rehearsal:
			return run, fault.Inputf("run %s is a rehearsal, which measures nothing, so it cannot be a baseline", run.ID)
		case run.State != ledger.RunDone:
			return run, fault.Inputf("run %s is unfinished; `assay resume %[1]s` finishes it", run.ID)
		}
		return run, s.Ledger.SetBaseline(ctx, in.Name, run.ID)
	}))

// Package gate judges a run by the criteria of its sweep.
package gate

// Verdict is what a gate comes to.
type Verdict string

// Only a pass may let a change through.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
)

// Result is one criterion, judged for one arm.
type Result struct {
	// Name is the sweep's for the gate, or else its criterion.
	Name   string `json:"name"`
	Suite  string `json:"suite"`
	Arm    string `json:"arm"`
	Metric string `json:"metric"`
	// Statistic is "mean", "median" or "p95".
	Statistic string `json:"statistic"`
	// Criterion says what is asked, such as "fuse's pass_at_1 is at least 60%".
	Criterion string  `json:"criterion"`
	Verdict   Verdict `json:"verdict"`
	// Sentence says what was found, and why that is the verdict.
	Sentence string `json:"sentence"`
	// Form is what Value is: the arm's "value", or its "difference" from or "ratio" to the reference.
	Form string `json:"form"`
	// Value must be "at_least" or "at_most" the Limit, as Bound says.
	Bound string  `json:"bound"`
	Limit float64 `json:"limit"`
	// Value is over N tasks, and Low and High are its 95% interval. Each is null if there is none.
	Value *float64 `json:"value"`
	Low   *float64 `json:"low"`
	High  *float64 `json:"high"`
	N     int      `json:"n"`
	// Alpha is set in a suite with looks, and the interval is then at 1 − Alpha.
	Alpha float64 `json:"alpha,omitempty"`
	// DecidedBy is "interval" or "value".
	DecidedBy string `json:"decided_by"`
	// The reference is the arm Against, or the same arm in the run that was the named Baseline when this run began.
	Against     string `json:"against,omitempty"`
	Baseline    string `json:"baseline,omitempty"`
	BaselineRun string `json:"baseline_run,omitempty"`
}

// Overall fails if any gate does, and passes only if all do.
func Overall(results []Result) Verdict {
	overall := Pass
	for _, r := range results {
		if r.Verdict == Fail {
			return Fail
		} else if r.Verdict != Pass {
			overall = Inconclusive
		}
	}
	return overall
}

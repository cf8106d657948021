// Package results folds a run's outcomes into a scorecard. It runs nothing and stores nothing:
// every scorecard is computed anew from the ledger.
package results

import (
	"math"
	"slices"
	"time"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/gate"
	"assay/results/score"
	"assay/results/stats"
	"assay/suites"
)

// Format is the version of the scorecard's JSON. Fields are added without raising it.
const Format = 1

// Scorecard is the result of a run.
type Scorecard struct {
	Format int    `json:"format"`
	Run    string `json:"run"`
	Name   string `json:"name"`
	// State is "done", "active", "paused" or "cancelled", and Detail the cause of the last two.
	State      string     `json:"state"`
	Detail     string     `json:"detail,omitempty"`
	CreatedAt  time.Time  `json:"created_at"`
	FinishedAt *time.Time `json:"finished_at"`
	Seed       int64      `json:"seed"`
	CorpusHash string     `json:"corpus_hash"`
	Assay      string     `json:"assay_version"`
	// Sweep is the sweep file's text, without the values of its variables.
	// With the seed, the corpus hash and each arm's version, image and model, it repeats the run.
	Sweep string `json:"sweep,omitempty"`
	// Rehearsal says that the model was scripted, so that no number is a measurement.
	Rehearsal bool `json:"rehearsal,omitempty"`
	// Account is the spend against the budget, of a run that pays for a model.
	*ledger.Account
	Suites []Suite `json:"suites"`
	// Gates are the criteria of the sweep, judged.
	Gates []gate.Result `json:"gates,omitempty"`
	// LostPreparing counts the lost jobs that belong to no arm. The jobs that needed them are skipped.
	LostPreparing int `json:"lost_preparing,omitempty"`
	// SkippedPreparing counts such jobs that are skipped for a reason which leaves the run incomplete.
	SkippedPreparing int `json:"skipped_preparing,omitempty"`
	// Notes apply to all suites.
	Notes []string `json:"notes"`
}

// Suite is the scorecard of one entry of the sweep.
type Suite struct {
	Suite string `json:"suite"`
	Name  string `json:"name"`
	Tree  string `json:"tree,omitempty"`
	Tasks int    `json:"tasks"`
	Repos int    `json:"repos"`
	// Unit is what the intervals treat as independent: "repo", or "task" where there are too few.
	Unit     string `json:"unit"`
	Rollouts int    `json:"rollouts"`
	// TruthFiles counts the files to find, and AbsentFiles those left out because they are not in the tree.
	TruthFiles  int          `json:"truth_files,omitempty"`
	AbsentFiles int          `json:"absent_files,omitempty"`
	Arms        []Arm        `json:"arms"`
	Differences []Difference `json:"differences"`
	Breakdowns  []Breakdown  `json:"breakdowns"`
	Notes       []string     `json:"notes"`

	// Asked says what the tasks of changes were asked with.
	Asked *Asked `json:"asked,omitempty"`
	// Verified accounts for the candidates of a suite that verifies its tasks.
	Verified *Verified `json:"verification,omitempty"`
	// Imported names the harness whose result file the suite was read from.
	Imported string `json:"imported,omitempty"`
	// NewAPI is what became of the tasks whose tests call names that do not exist yet: "keep", "exclude" or "hint".
	NewAPI string `json:"new_api,omitempty"`
	// ReducedScope says that the suite is below the sweep's minimums.
	ReducedScope bool         `json:"reduced_scope,omitempty"`
	Health       []RepoHealth `json:"health,omitempty"`
	// Machines are those on which its jobs were timed.
	Machines []Machine `json:"machines,omitempty"`
	// EdgeTypes break a semantics suite down, and Expectations a findings suite.
	EdgeTypes    []suites.EdgeType    `json:"edge_types,omitempty"`
	Expectations []suites.Expectation `json:"expectations,omitempty"`
	// Contributions are what the arms' ablations show.
	Contributions []Contribution `json:"contributions,omitempty"`

	// WorthReading are the few pairs of a model's rollouts that say most about how the arms differ.
	WorthReading []Reading `json:"worth_reading,omitempty"`

	// Stopping is set if the sweep lets it stop early. Alpha is then the level of its latest look, for its means and gates.
	Stopping *Stopping `json:"stopping,omitempty"`
	Alpha    float64   `json:"alpha,omitempty"`

	// Discarded are the scored outcomes that a user threw out.
	Discarded []Discarded `json:"discarded,omitempty"`

	// Rows are the tasks that the arms were asked, in the order of their ids.
	Rows []*Row `json:"-"`
	// Sections are the tables that the suite adds to a report.
	Sections []suites.Section `json:"-"`
	// Scorer describes the metrics.
	Scorer score.Scorer `json:"-"`
}

// Arm is one arm's results.
type Arm struct {
	Arm     string `json:"arm"`
	Version string `json:"version,omitempty"`
	Sandbox string `json:"sandbox,omitempty"`
	Image   string `json:"image,omitempty"`
	// Files is the SHA-256 of the files that it ships.
	Files string `json:"files_hash,omitempty"`
	// Endpoint lists the addresses at which a model answered or judged for it, or "unknown". Prompt is the template that it was sent.
	Endpoint string `json:"endpoint,omitempty"`
	Prompt   string `json:"prompt,omitempty"`
	// Agent is the kind of CLI through which a model drives it, and Provider who serves that model.
	Agent    string `json:"agent,omitempty"`
	Provider string `json:"provider,omitempty"`
	// Treatments are what that agent is given, such as "skill review" or "instructions".
	Treatments []string `json:"treatments,omitempty"`
	// Authors is how the harness that an imported arm comes from would count it.
	Authors *Authors `json:"authors,omitempty"`
	// Driven is nil in a breakdown, and for an arm without a model.
	*Driven
	Jobs Jobs `json:"jobs"`
	// Reasons accounts for the lost and skipped jobs.
	Reasons []Reason         `json:"reasons,omitempty"`
	Metrics map[string]Value `json:"metrics"`
	// WithLost bounds the effect of the missing answers, if there are any, on the headline shares and rates.
	WithLost map[string]Bounds `json:"with_lost,omitempty"`
	// Use is nil in a breakdown, and for an arm whose agent has nothing to call.
	Use *Use `json:"use,omitempty"`
	// Failures counts its failed rollouts by class. It is empty in a breakdown.
	Failures []Failure `json:"failures,omitempty"`

	// settings is a digest of all its settings, or empty where those are not known.
	settings string
}

// Bounds are what a mean would be had every missing answer scored 0, and had every one scored 1.
// For a difference, the two arms' missing answers go opposite ways.
type Bounds struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Jobs accounts for an arm's planned jobs: Planned is the sum of Scored, Lost, Skipped and Pending.
// A rollout and its grading count as one.
type Jobs struct {
	Planned int `json:"planned"`
	Scored  int `json:"scored"`
	Lost    int `json:"lost"`
	Skipped int `json:"skipped"`
	// Pending jobs belong to a run that is still active.
	Pending int `json:"pending,omitempty"`
	// Reused counts the scored jobs whose answer is an earlier run's.
	Reused int `json:"reused,omitempty"`
}

// Reason is why some jobs were lost or skipped.
type Reason struct {
	Class  string `json:"class"`
	Reason string `json:"reason"`
	Jobs   int    `json:"jobs"`
	// Job is the first of them, and Detail what it says.
	Job    int64  `json:"job"`
	Detail string `json:"detail"`
}

// Value is a metric's mean over N tasks, with its 95% interval if one can be computed.
type Value struct {
	Value float64  `json:"value"`
	Low   *float64 `json:"low"`
	High  *float64 `json:"high"`
	N     int      `json:"n"`
	// ByTask says that the tasks come from too few repositories, so the interval treats them as independent.
	ByTask bool `json:"by_task,omitempty"`
	// Median and P95 are over rollouts, for an arm's times and tokens.
	Median *float64 `json:"median,omitempty"`
	P95    *float64 `json:"p95,omitempty"`
	// P is a difference's two-sided p-value. PAdjusted is Holm's, over the suite's comparisons on this metric.
	P         *float64 `json:"p,omitempty"`
	PAdjusted *float64 `json:"p_adjusted,omitempty"`
	// Alpha is set in a suite with looks. The interval is then at 1 − Alpha, and P must be below Alpha, which allows for the other arms.
	Alpha float64 `json:"alpha,omitempty"`
}

// Difference compares an arm with its baseline, task by task, over the tasks that both answered.
type Difference struct {
	Arm      string           `json:"arm"`
	Baseline string           `json:"baseline"`
	Metrics  map[string]Value `json:"metrics"`
	// WithLost bounds the effect of both arms' missing answers, if there are any, on the headline shares and rates.
	WithLost map[string]Bounds `json:"with_lost,omitempty"`
	// Conclusion is nil in a breakdown.
	Conclusion *Conclusion `json:"conclusion,omitempty"`
}

// Conclusion is what a comparison comes to on the suite's deciding metric.
type Conclusion struct {
	Metric string `json:"metric"`
	// Verdict is [Better], [Worse] or [NotDecided], by the adjusted p-value unless the lead is unearned.
	Verdict string `json:"verdict"`
	// Look is the one whose verdict this is, counted from 1, in a suite with looks.
	Look int `json:"look,omitempty"`
	// Unearned says that the difference passes its test, but does not come from answering the question.
	Unearned bool `json:"unearned,omitempty"`
	// Setbacks are the timeouts, limits and the like that are common in either arm, or that drive the difference.
	Setbacks []Setback `json:"setbacks,omitempty"`
	// LostCouldOverturn says that the verdict would not stand had the missing answers gone against it.
	LostCouldOverturn bool `json:"lost_could_overturn,omitempty"`
	// MoreTasks, from MoreRepos further repositories, would likely decide it. Both are 0 where no number would,
	// and where the tasks are too few to tell.
	MoreTasks int `json:"more_tasks,omitempty"`
	MoreRepos int `json:"more_repos,omitempty"`
	// Sentence says all this in plain words.
	Sentence string `json:"sentence"`
	// Success and Cost judge two arms that models drive, and Summary says both in plain words.
	Success *Success `json:"success,omitempty"`
	Cost    *Cost    `json:"cost,omitempty"`
	Summary string   `json:"summary,omitempty"`
	// Warnings are those of the two arms' [Use].
	Warnings []string `json:"warnings,omitempty"`
}

// The verdicts on an arm against its baseline.
const (
	Better     = "better"
	Worse      = "worse"
	NotDecided = "not_decided"
)

// Breakdown splits a suite's tasks by a label.
type Breakdown struct {
	By     string  `json:"by"`
	Groups []Group `json:"groups"`
}

// Group is the results on the tasks that have one value of a label.
type Group struct {
	Value       string       `json:"value"`
	Tasks       int          `json:"tasks"`
	Arms        []Arm        `json:"arms"`
	Differences []Difference `json:"differences"`
}

// Complete reports whether the run ended with no job lost, and none skipped for a reason that leaves it incomplete.
func (c *Scorecard) Complete() bool {
	for _, s := range c.Suites {
		if slices.ContainsFunc(s.Arms, func(a Arm) bool { return a.Jobs.Lost > 0 || slices.ContainsFunc(a.Reasons, Reason.Incomplete) }) {
			return false
		}
	}
	return c.State == ledger.RunDone && c.LostPreparing+c.SkippedPreparing == 0
}

// Incomplete reports whether these jobs leave their run incomplete.
func (r Reason) Incomplete() bool {
	return r.Class != proto.Class_CLASS_SKIPPED.Word() || proto.SkipLeavesIncomplete(r.Reason)
}

// valueOf gives an estimate at the table's level.
func (t *table) valueOf(e stats.Estimate) Value {
	if t.alpha > 0 {
		e = e.At(t.alpha)
	}
	v := valueOf(e)
	v.Alpha = t.alpha
	return v
}

func valueOf(e stats.Estimate) Value {
	v := Value{Value: e.Value, N: e.N}
	if !math.IsNaN(e.Low) {
		v.Low, v.High, v.ByTask = &e.Low, &e.High, e.ByTask
	}
	return v
}

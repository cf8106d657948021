package tune

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/orchestrator/api"
	"assay/results"
	"assay/results/report"
	"assay/results/score"
	"assay/results/stats"
)

// Result is what a tuning comes to. It has no score of the search's own tasks, since choosing the best inflates those.
type Result struct {
	Format       int                `json:"format"`
	Name         string             `json:"name"`
	Suite        string             `json:"suite"`
	Arm          string             `json:"arm"`
	Search       string             `json:"search"`
	Seed         int64              `json:"seed"`
	Objective    map[string]float64 `json:"objective"`
	SearchRepos  []string           `json:"search_repos"`
	HeldOutRepos []string           `json:"held_out_repos"`
	Trials       []*Trial           `json:"trials"`
	Chosen       *Trial             `json:"chosen"`
	// YAML defines the chosen arm.
	YAML    string  `json:"yaml"`
	HeldOut HeldOut `json:"held_out"`
	Spent   float64 `json:"spent_usd"`
	Lost    int     `json:"lost_jobs"`
	// Incomplete says that jobs were lost or did not get to run, or that the budget ended the search.
	Incomplete bool     `json:"incomplete"`
	Notes      []string `json:"notes"`

	metrics []score.Metric
}

// HeldOut compares the arm before and after, on the tasks that both answered. The values are by metric, and "objective".
type HeldOut struct {
	Run    string                   `json:"run"`
	Tasks  int                      `json:"tasks"`
	Before map[string]results.Value `json:"before"`
	// After and Difference are empty if the search kept the arm as it was.
	After      map[string]results.Value `json:"after,omitempty"`
	Difference map[string]results.Value `json:"difference,omitempty"`
	// Verdict is on the objective: "better", "worse", "not_decided" or "unchanged".
	Verdict  string `json:"verdict"`
	Sentence string `json:"sentence"`
}

// judge asks the held-out tasks, of the arm as it was and as it is chosen.
func (t *Tuning) judge(ctx context.Context) (err error) {
	r := &t.result
	r.Chosen = t.best
	r.YAML, err = t.sweep.Tuned(t.best.Params)
	if err != nil {
		return err
	}
	if out := len(slices.DeleteFunc(slices.Clone(r.Trials), func(trial *Trial) bool { return trial.Unanswered == 0 })); out > 0 {
		t.note("%s left tasks unanswered, and could not be chosen.", term.Count(out, "setting"))
	}
	id, scores, err := t.ask(ctx, slices.Compact([]*Trial{r.Trials[0], t.best}), r.HeldOutRepos)
	if err != nil {
		return err
	}
	r.HeldOut.Run = id
	t.compare(scores[0], scores[len(scores)-1], len(scores) > 1)
	if r.HeldOut.Before["objective"].ByTask {
		t.note("With under %d repos held out, the intervals treat tasks as independent and hold for these repos only.", stats.MinRepos)
	}
	if r.Lost > 0 {
		t.note("%s ended without an answer; the same command tries again.", term.Count(r.Lost, "job"))
	}
	return nil
}

func (t *Tuning) compare(before, after []api.TaskScore, changed bool) {
	h, byTask := &t.result.HeldOut, map[string]api.TaskScore{}
	for _, s := range after {
		byTask[s.Task] = s
	}
	var pairs [][2]api.TaskScore
	missing := 0
	for _, b := range before {
		a := byTask[b.Task]
		_, was := t.objective.of(b)
		if _, is := t.objective.of(a); was && is {
			pairs = append(pairs, [2]api.TaskScore{b, a})
		} else if was != is || a.Jobs.Lost+b.Jobs.Lost > 0 || (t.unserved && a.Jobs.Skipped+b.Jobs.Skipped > 0) {
			missing++
		}
	}
	h.Tasks, h.Before, h.After, h.Difference = len(pairs), map[string]results.Value{}, map[string]results.Value{}, map[string]results.Value{}
	add := func(m score.Metric, of func(api.TaskScore) float64) {
		var was, is, gains []stats.Task
		for _, p := range pairs {
			was, is = append(was, stats.Task{Repo: p[0].Repo, Value: of(p[0]), Rollouts: p[0].Jobs.Scored}),
				append(is, stats.Task{Repo: p[0].Repo, Value: of(p[1]), Rollouts: p[1].Jobs.Scored})
			gains = append(gains, stats.Task{Repo: p[0].Repo, Value: of(p[1]) - of(p[0])})
		}
		mean, difference := stats.Share, stats.ShareDifference
		switch m.Kind {
		case score.Rate:
			mean = stats.Rate
		case score.Amount:
			mean, difference = stats.Amount, stats.AmountDifference
			if m == t.objective.metric() {
				mean = stats.AmountDifference // it may be below 0
			}
		}
		t.result.metrics, h.Before[m.Name] = append(t.result.metrics, m), estimate(mean, was, false)
		if changed {
			h.After[m.Name], h.Difference[m.Name] = estimate(mean, is, false), estimate(difference, gains, m == t.objective.metric())
		}
	}
	add(t.objective.metric(), func(s api.TaskScore) float64 { v, _ := t.objective.of(s); return v })
	for _, w := range t.objective {
		add(w.Metric, func(s api.TaskScore) float64 { return s.Means[w.Name] })
	}
	switch gain := h.Difference["objective"]; {
	case !changed:
		h.Verdict, h.Sentence = "unchanged", "No setting beat the arm's own in the search, so it stays as it is."
	case missing > 0:
		t.result.Incomplete = true
		h.Verdict, h.Sentence = results.NotDecided,
			fmt.Sprintf("Not decided: the figures leave out %s without a whole answer from both.", term.Count(missing, "held-out task"))
	case !gain.Decided():
		h.Verdict, h.Sentence = results.NotDecided, "Not decided: the held-out repos do not show that the chosen setting is better, or worse."
	case gain.Value > 0:
		h.Verdict, h.Sentence = results.Better, "The chosen setting is better on the held-out repos."
	default:
		h.Verdict, h.Sentence = results.Worse, "The chosen setting is worse on the held-out repos; keep the arm as it is."
	}
	if missing == 0 {
		h.Sentence = strings.TrimSpace(h.Sentence + " " + h.Difference["objective"].Disagreement())
	}
}

// estimate returns a mean over the tasks and, if it is tested, its p-value.
func estimate(by func([]stats.Task) stats.Estimate, tasks []stats.Task, tested bool) results.Value {
	if len(tasks) == 0 {
		return results.Value{}
	}
	v := results.Tested(by(tasks))
	if !tested {
		v.P = nil
	}
	return v
}

// Text writes the result for a terminal.
func (r *Result) Text(w io.Writer) {
	h := r.HeldOut
	fmt.Fprintf(w, "%s · %s on %s · %s search · %s tried on %s\n", term.Line(r.Name), term.Line(r.Arm), term.Line(r.Suite), r.Search,
		term.Count(len(r.Trials), "setting"), term.Count(len(r.SearchRepos), "repo"))
	if r.Spent > 0 {
		fmt.Fprintf(w, "Spent $%.2f\n", r.Spent)
	}
	fmt.Fprintf(w, "\nHeld out · %s in %s · run %s\n\n", term.Count(h.Tasks, "task"), term.Line(strings.Join(r.HeldOutRepos, ", ")), h.Run)
	table := term.Table{{"metric", "weight", "before", "after", "Δ after − before"}}
	for i, m := range r.metrics {
		weight, difference := "", report.Interval(m, h.Difference[m.Name], true)
		if i > 0 {
			weight = fmt.Sprintf("%.3g", r.Objective[m.Name])
		}
		table.Add(m.Name, weight, report.Interval(m, h.Before[m.Name], false), report.Interval(m, h.After[m.Name], false), difference)
	}
	table.Print(w, "  ")
	fmt.Fprintf(w, "\n  Means over tasks, with 95%% intervals. Δ is the paired difference.\n")
	for _, note := range r.Notes {
		fmt.Fprintln(w, "  "+term.Line(note))
	}
	if r.Chosen.Hypothesis != "" {
		fmt.Fprintln(w, "  The model's hypothesis: "+term.Line(r.Chosen.Hypothesis))
	}
	fmt.Fprintf(w, "\n  → %s\n\n%s", h.Sentence, term.Block(r.YAML))
}

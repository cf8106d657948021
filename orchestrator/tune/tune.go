// Package tune searches an arm's parameters on some repositories, and judges its choice on the others.
//
// It keeps no state. Each step is an ordinary run, and follows from the sweep and the outcomes before it,
// so doing it all again reuses what was done and continues where that ends.
package tune

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"assay/internal/ledger"
	"assay/internal/strict"
	"assay/internal/term"
	"assay/orchestrator/api"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
)

// Runner is where a tuning's plans run.
type Runner struct {
	Backend api.Backend
	// Run sees a plan to its end, and returns its run.
	Run func(context.Context, *proto.Plan) (string, error)
	Say func(format string, args ...any)
}

// StoppedError says why a tuning did not reach its result. Doing it again continues it.
type StoppedError struct{ Cause string }

func (e *StoppedError) Error() string { return e.Cause }

// Trial is one setting that the search tried.
type Trial struct {
	Round      int          `json:"round"`
	Params     sweep.Params `json:"params"`
	Hypothesis string       `json:"hypothesis,omitempty"`
	Run        string       `json:"run"`
	// Unanswered counts the search's tasks on which it has no whole answer. With any, it cannot be chosen.
	Unanswered int `json:"unanswered,omitempty"`

	value  float64
	scores []api.TaskScore
}

// Tuning is one search.
type Tuning struct {
	runner    Runner
	sweep     *sweep.Sweep
	plan      *proto.Plan
	arm       *proto.Arm
	objective objective
	// tasks are those that the arm answered as it is. Every trial is judged on exactly these.
	tasks []string
	best  *Trial
	// unserved says that the newest run skipped jobs that should have run.
	unserved bool
	// result's first trial is the arm as it is.
	result Result
}

// Check refuses an objective that the suite of a sweep's plan cannot give.
func Check(s *sweep.Sweep, p *proto.Plan) error {
	_, err := newObjective(s, p.Suites[0])
	return err
}

// New splits the plan of a sweep that is [sweep.Sweep.ForTuning].
func New(s *sweep.Sweep, p *proto.Plan) (*Tuning, error) {
	suite := p.Suites[0]
	o, err := newObjective(s, suite)
	if err != nil {
		return nil, err
	}
	t := &Tuning{sweep: s, plan: p, arm: suite.Arms[0], objective: o}
	t.result = Result{Format: 1, Name: p.Name, Suite: suite.Name, Arm: t.arm.Name, Search: s.Tune.Search, Seed: s.Seed,
		Objective: map[string]float64{}, Notes: []string{}}
	for _, w := range o {
		t.result.Objective[w.Name] = w.weight
	}
	repos := map[string]bool{}
	for _, task := range suite.Tasks {
		if task.Skip == nil {
			repos[task.Repo.GetName()] = true
		}
	}
	if len(repos) < 2 {
		return nil, s.Doc.Errorf(strict.Place{"corpus"}, "tuning holds whole repos out, and suite %s has tasks in %s; add more",
			suite.Name, term.Count(len(repos), "repo"))
	}
	t.result.SearchRepos, t.result.HeldOutRepos = split(slices.Collect(maps.Keys(repos)), s.Seed, s.Tune.HeldOut)
	p.Name += "-tune"
	return t, nil
}

// split holds out a share of the repositories, by their names and the seed alone. Each part has at least one.
func split(repos []string, seed int64, share float64) (search, heldOut []string) {
	rank := func(repo string) string { return proto.Hash(fmt.Sprint(seed), repo) }
	slices.SortFunc(repos, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	n := min(max(1, int(math.Round(share*float64(len(repos))))), len(repos)-1)
	return slices.Sorted(slices.Values(repos[n:])), slices.Sorted(slices.Values(repos[:n]))
}

// Run searches, and only then asks the held-out tasks. The plan must have been shipped.
func (t *Tuning) Run(ctx context.Context, r Runner) (*Result, error) {
	t.runner = r
	start, search := &Trial{Params: t.start()}, t.sweep.Tune.Search
	first, rounds := []*Trial{start}, t.sweep.Tune.Rounds
	if search == sweep.SearchGrid { // in one run, which visits each tree once
		rounds = 0
		for _, cell := range t.sweep.Tune.Grid() {
			if !maps.Equal(cell, start.Params) {
				first = append(first, &Trial{Round: 1, Params: cell})
			}
		}
	}
	if err := t.try(ctx, first); err != nil {
		return nil, err
	}
	for round := 1; round <= rounds; round++ {
		var trials []*Trial
		if search == sweep.SearchModel && t.left() <= 0 {
			t.result.Incomplete = true
			t.note("The budget ended the search before round %d; raise it, and the same command goes on.", round)
			break
		} else if search == sweep.SearchModel {
			var err error
			trials, err = t.propose(ctx, round)
			if err != nil {
				return nil, err
			}
		}
		if len(trials) == 0 {
			trials = t.steps(round)
		}
		if len(trials) == 0 {
			break
		}
		if err := t.try(ctx, trials); err != nil {
			return nil, err
		}
	}
	return &t.result, t.judge(ctx)
}

func (t *Tuning) note(format string, args ...any) {
	t.result.Notes = append(t.result.Notes, fmt.Sprintf(format, args...))
}

// start returns the arm's own values of the searched parameters.
func (t *Tuning) start() sweep.Params {
	params := sweep.Params{}
	for name, domain := range t.sweep.Tune.Params {
		value, set := t.arm.Params[name]
		if !set && t.arm.Kind == proto.KindBM25 {
			value = strconv.FormatFloat(proto.BM25Defaults[name], 'f', -1, 64)
		}
		if spelled, ok := domain.Admit(value); ok {
			value = spelled
		}
		params[name] = value
	}
	return params
}

func (t *Tuning) armOf(trial *Trial) *proto.Arm {
	if trial.Round == 0 {
		return t.arm
	}
	arm := proto.Clone(t.arm)
	arm.Name, arm.Params = trial.Params.Name(arm.Name), sweep.Params(arm.Params).With(trial.Params)
	return arm
}

// left is what remains of the budget, which is for all the runs together.
func (t *Tuning) left() float64 { return t.sweep.Budget.USD - t.result.Spent }

// run sees a plan to its end within what is left of the budget.
func (t *Tuning) run(ctx context.Context, p *proto.Plan) (string, error) {
	if p.PaidArm() != nil {
		p.Budget.Usd = t.left()
		if t.left() <= 0 {
			return "", &StoppedError{fmt.Sprintf("$%.2f of the budget of $%.2f is spent; raise it", t.result.Spent, t.sweep.Budget.USD)}
		}
	}
	id, err := t.runner.Run(ctx, p)
	err = cmp.Or(ctx.Err(), err)
	if err != nil {
		return "", err
	}
	status, err := api.Status.Call(ctx, t.runner.Backend, api.RunRef{Run: id})
	if err != nil {
		return "", err
	} else if status.State != ledger.RunDone {
		return "", &StoppedError{fmt.Sprintf("run %s is %s: %s", id, status.State, term.Brief(status.Detail, 300))}
	}
	if status.Account != nil {
		t.result.Spent += status.Account.Spent
	}
	t.result.Lost += status.Jobs.Lost
	t.unserved = slices.ContainsFunc(status.Counts, func(c ledger.Count) bool {
		return c.Status == proto.Class_CLASS_SKIPPED.Word() && proto.SkipLeavesIncomplete(c.Reason)
	})
	t.result.Incomplete = t.result.Incomplete || status.Jobs.Lost > 0 || t.unserved
	return id, nil
}

// ask runs settings on the tasks of some repositories, and returns the scores of each.
func (t *Tuning) ask(ctx context.Context, trials []*Trial, repos []string) (id string, scores [][]api.TaskScore, err error) {
	arms, places := make([]*proto.Arm, len(trials)), map[string]int{}
	for i, trial := range trials {
		arms[i] = t.armOf(trial)
		places[arms[i].Name] = i
	}
	p := plan.Part(t.plan, arms, repos)
	if suite := p.Suites[0]; len(arms)*len(suite.Tasks)*int(suite.Rollouts) > sweep.MaxJobs {
		return "", nil, t.sweep.Doc.Errorf(strict.Place{"tune"},
			"%d settings exceed the limit of 1,000,000 jobs a run; try fewer, or set per_repo or sample", len(arms))
	}
	id, err = t.run(ctx, p)
	if err != nil {
		return "", nil, err
	}
	all, err := api.Scores.Call(ctx, t.runner.Backend, api.RunRef{Run: id})
	scores = make([][]api.TaskScore, len(trials))
	for _, s := range all {
		scores[places[s.Arm]] = append(scores[places[s.Arm]], s)
	}
	return id, scores, err
}

// try runs settings on the search's repositories.
func (t *Tuning) try(ctx context.Context, trials []*Trial) error {
	id, scores, err := t.ask(ctx, trials, t.result.SearchRepos)
	if err != nil {
		return err
	}
	for i, trial := range trials {
		trial.Run, trial.scores = id, scores[i]
		t.record(trial)
	}
	if len(t.tasks) == 0 {
		return &StoppedError{fmt.Sprintf("%s has the objective's metrics on no task, so there is nothing to improve on; `assay report %s "+
			"--full` says why", t.arm.Name, id)}
	}
	t.runner.Say("%s tried; the best so far is %s", term.Count(len(t.result.Trials), "setting"), term.Line(t.best.Params.String()))
	return nil
}

// tie is the gain below which two sums differ only by rounding.
const tie = 1e-12

// record judges a trial. One that misses a task is never the best, since the tasks that it misses may be the hard ones.
func (t *Tuning) record(trial *Trial) {
	values := map[string]float64{}
	for _, s := range trial.scores {
		if value, whole := t.objective.of(s); whole {
			values[s.Task] = value
		}
	}
	if t.best == nil {
		t.best, t.tasks = trial, slices.Sorted(maps.Keys(values))
	}
	for _, task := range t.tasks {
		value, whole := values[task]
		trial.value += value / float64(len(t.tasks))
		if !whole {
			trial.Unanswered++
		}
	}
	if trial.Unanswered == 0 && trial.value > t.best.value+tie {
		t.best = trial
	}
	t.result.Trials = append(t.result.Trials, trial)
}

// isNew reports whether neither an earlier round nor this one has the setting.
func (t *Tuning) isNew(params sweep.Params, round []*Trial) bool {
	same := func(trial *Trial) bool { return maps.EqualFunc(trial.Params, params, sweep.SameValue) }
	return !slices.ContainsFunc(t.result.Trials, same) && !slices.ContainsFunc(round, same)
}

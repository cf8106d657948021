package results

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/score"
)

// Load computes a run's scorecard from its stored outcomes. The run may be unfinished.
func Load(ctx context.Context, l *ledger.Ledger, run ledger.Run) (*Scorecard, error) {
	return load(ctx, l, run, false)
}

// Summarize is [Load] in half the memory, for those who read no single rollout and compare it with no other run.
// Only the suites that call a model keep [Cell.Jobs].
func Summarize(ctx context.Context, l *ledger.Ledger, run ledger.Run) (*Scorecard, error) {
	return load(ctx, l, run, true)
}

func load(ctx context.Context, l *ledger.Ledger, run ledger.Run, lean bool) (*Scorecard, error) {
	plan, err := l.Plan(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	tables, err := tablesOf(run, plan)
	if err != nil {
		return nil, err
	}
	for _, t := range tables {
		t.lean = lean && !callsModel(t.suite) // an agent's use of its tools is folded from its jobs
		t.undigested = lean && len(plan.Gates) == 0
	}
	var pace pacer
	defer pace.end()
	err = eachTask(ctx, l, run, plan, func(task *ledger.Task, e evidence) error {
		pace.add(len(task.Jobs))
		tables[task.Suite].evidence = e
		tables[task.Suite].add(run, task)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the outcomes of run %s: %w", run.ID, err)
	}
	toolsets, err := l.Toolsets(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	card := &Scorecard{
		Format: Format, Run: run.ID, Name: run.Name, State: run.State, Detail: run.Detail, CreatedAt: run.CreatedAt.UTC(),
		Seed: int64(plan.Seed), CorpusHash: plan.CorpusHash, Assay: plan.AssayVersion, Rehearsal: plan.Rehearsal, Notes: []string{},
	}
	if plan.Rehearsal {
		card.Notes = append(card.Notes, RehearsalNote)
	} else if slices.ContainsFunc(plan.Suites, callsModel) {
		account, err := l.Account(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		card.Account = &account
	}
	if run.FinishedAt != nil {
		card.FinishedAt = new(run.FinishedAt.UTC())
	}
	for _, t := range tables {
		suite := t.fold()
		if err := suite.Verified.addTimes(ctx, l); err != nil {
			return nil, err
		}
		t.describeAblations(&suite)
		t.describeOrigins(&suite, plan.Rehearsal)
		for i := range suite.Arms {
			t.describe(&suite.Arms[i], i, toolsets)
		}
		card.Suites, card.LostPreparing = append(card.Suites, suite), card.LostPreparing+t.lostPreparing
		card.SkippedPreparing += t.skippedPreparing
	}
	if slices.ContainsFunc(toolsets, func(t ledger.Toolset) bool { return t.Probe.GetSandbox() == "process" }) {
		card.Notes = append(card.Notes,
			"Tools ran in the process sandbox, which isolates neither files nor network: the results hold for honest tools only.")
	}
	if err := card.addDiscards(ctx, l); err != nil {
		return nil, err
	}
	card.hideVariables(plan)
	card.decideGates(plan.Gates)
	return card, nil
}

// tablesOf returns an empty table for each of a run's suites.
func tablesOf(run ledger.Run, plan *proto.Plan) ([]*table, error) {
	tables := make([]*table, len(plan.Suites))
	for i, suite := range plan.Suites {
		scorer, ok := score.For(suite)
		if !ok {
			return nil, fmt.Errorf("run %s has the suite %q, which this assay cannot score: upgrade assay", run.ID, suite.Suite)
		}
		tables[i] = newTable(suite, scorer)
	}
	return tables, nil
}

// eachTask calls fn with each task and what its scores need. Those with a model's rollouts wait until the snapshot
// has given its connection back, since reading their transcripts takes another.
func eachTask(ctx context.Context, l *ledger.Ledger, run ledger.Run, plan *proto.Plan, fn func(*ledger.Task, evidence) error) error {
	var waiting []*ledger.Task
	var err error
	read := make(chan *ledger.Task, 256) // so that one core scores while another reads
	go func() {
		defer close(read)
		err = l.EachTask(ctx, run.ID, func(task *ledger.Task) error { read <- task; return nil })
	}()
	defer func() { // a scorer that panics must not keep the connection
		for range read {
		}
	}()
	for task := range read {
		if callsModel(plan.Suites[task.Suite]) {
			waiting = append(waiting, task)
		} else if err := fn(task, evidence{}); err != nil {
			return err
		}
	}
	if err != nil || len(waiting) == 0 {
		return err
	}
	// Read after the outcomes, the costs include all that those outcomes took.
	e, err := loadEvidence(ctx, l, run.ID, plan)
	if err != nil {
		return err
	}
	for _, task := range waiting {
		if err := e.read(ctx, l, task); err != nil {
			return err
		}
		if err := fn(task, e); err != nil {
			return err
		}
	}
	return nil
}

// describe adds what an arm's scored jobs ran with.
func (t *table) describe(a *Arm, arm int, toolsets []ledger.Toolset) {
	distinct := func(field func(*proto.Probe) string) string {
		values := map[string]bool{}
		for _, toolset := range toolsets {
			if t.tallies[arm].toolsets[toolset.Digest] {
				values[field(toolset.Probe)] = true
			}
		}
		return joinKeys(values)
	}
	a.Version, a.Sandbox, a.Image = distinct((*proto.Probe).GetVersion), distinct((*proto.Probe).GetSandbox), distinct((*proto.Probe).GetImage)
	if a.Version == "" {
		a.Version = joinKeys(t.tallies[arm].versions)
	}
}

func joinKeys[V any](set map[string]V) string {
	delete(set, "")
	return strings.Join(slices.Sorted(maps.Keys(set)), ", ")
}

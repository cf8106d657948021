package plan

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"assay/corpus"
	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/suites"
)

// Store keeps what a plan ships to workers.
type Store interface {
	PutBlob(ctx context.Context, r io.ReadSeeker) (string, error)
	FindBundle(ctx context.Context, repo string, commits []string) (string, error)
	AddBundle(ctx context.Context, repo, blob string, commits []string) error
}

// Draft is a plan whose files and repositories are still on the submitter's machine.
type Draft struct {
	Plan *proto.Plan
	// Remarks say, by suite, what is worth knowing before paying. Unlike a suite's notes, they are no part of the plan.
	Remarks map[string][]string

	sweep         *sweep.Sweep
	locator       corpus.Locator
	repos         map[*corpus.Repo]*suites.Repository
	armFiles      []armFiles
	treatmentSize int
}

// gitAtOnce is how many repositories are read, mirrored or shipped at a time.
const gitAtOnce = 4

// Check resolves all of a sweep that needs no corpus, and returns its plan without tasks.
func Check(s *sweep.Sweep) (*proto.Plan, error) {
	d, err := newDraft(s)
	if err != nil {
		return nil, err
	}
	return d.Plan, nil
}

func newDraft(s *sweep.Sweep) (*Draft, error) {
	d := &Draft{sweep: s, Remarks: map[string][]string{}, repos: map[*corpus.Repo]*suites.Repository{}, Plan: &proto.Plan{
		Name: s.Name, Sweep: string(s.Doc.Text), Seed: uint64(s.Seed), Priority: s.Priority, Attempts: s.Attempts, Rehearsal: s.Rehearsal,
		Budget: &proto.Budget{Usd: s.Budget.USD, PerRolloutUsd: s.Budget.PerRolloutUSD},
	}}
	for i := range s.Suites {
		if err := d.addSuite(&s.Suites[i]); err != nil {
			return nil, err
		}
	}
	for _, step := range []func() error{d.addMinimums, d.checkUnusedArms, d.addPrices, d.addGates} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// Compile resolves a sweep against its corpus. It refuses bad input before it mirrors anything.
// The locator's clones take precedence over the sweep's.
func Compile(ctx context.Context, s *sweep.Sweep, locator corpus.Locator) (*Draft, error) {
	d, err := newDraft(s)
	if err != nil {
		return nil, err
	}
	corpora, err := loadCorpora(s)
	if err != nil {
		return nil, err
	}
	if err := d.setLocator(locator, allRepos(corpora)); err != nil {
		return nil, err
	}
	selected := make([][]*corpus.Repo, len(s.Suites))
	least := 0
	for i := range s.Suites {
		e := &s.Suites[i]
		selected[i], err = d.selectRepos(e, corpora[i])
		if err != nil {
			return nil, err
		}
		if narrow := suites.Named(e.Suite).Repos; narrow != nil {
			selected[i], err = narrow(e, selected[i])
			if err != nil {
				return nil, s.Doc.Errorf(e.Place, "%w", err)
			}
		}
		if err := d.countJobs(e, leastTasks(e, selected[i]), &least); err != nil {
			return nil, err
		}
	}
	jobs := 0
	for i, suite := range d.Plan.Suites {
		if err := d.addTasks(ctx, &s.Suites[i], suite, selected[i], &jobs); err != nil {
			return nil, err
		}
		d.notePredictions(suite)
		d.remarkOnLooks(&s.Suites[i], suite)
	}
	numberDuplicates(d.Plan)
	d.Plan.CorpusHash = CorpusHash(d.Plan)
	return d, nil
}

// Change returns the change behind a task, with all that the corpus and git say of it.
func (d *Draft) Change(repo, task string) corpus.Change {
	for _, r := range d.repos {
		if c := r.Change(task); c != nil && r.Repo.Name == repo {
			return *c
		}
	}
	return corpus.Change{}
}

// Ship stores the arms' files and the bundles, after which the plan can run anywhere.
func (d *Draft) Ship(ctx context.Context, store Store) error {
	if err := d.ShipArms(ctx, store); err != nil {
		return err
	}
	return d.ShipRepos(ctx, store)
}

// ShipRepos stores the bundles. It changes the tasks' repositories, but neither the plan's [Identity] nor its [Toolsets].
func (d *Draft) ShipRepos(ctx context.Context, store Store) error {
	return each(ctx, slices.Collect(maps.Values(d.repos)), func(ctx context.Context, _ int, r *suites.Repository) error {
		return ship(ctx, r, store, d.locator.Mirrors)
	})
}

func each[T any](ctx context.Context, items []T, fn func(context.Context, int, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(gitAtOnce)
	for i, item := range items {
		group.Go(func() error { return fn(ctx, i, item) })
	}
	return group.Wait()
}

func (d *Draft) setLocator(given corpus.Locator, c *corpus.Corpus) error {
	d.locator = given
	d.locator.Clones = map[string]string{}
	maps.Copy(d.locator.Clones, d.sweep.Clones.ByName)
	maps.Copy(d.locator.Clones, given.Clones)
	if dir := d.sweep.Clones.Dir; dir != "" {
		d.locator.CloneDirs = append(slices.Clone(given.CloneDirs), dir)
	}
	return d.locator.Check(c)
}

// addSuite checks an entry and adds it to the plan, without tasks.
func (d *Draft) addSuite(e *sweep.Suite) error {
	doc := d.sweep.Doc
	def := suites.Named(e.Suite)
	if def.Name == "" {
		return doc.Errorf(e.Place.In("suite"), "unknown suite %q; %s", e.Suite, strict.Suggest(e.Suite, Suites()))
	}
	for _, key := range doc.Keys(e.Place) {
		if !slices.Contains(keysOf(def), key) {
			return doc.Errorf(e.Place.In(key), "suite %s takes no %s; remove it", e.Suite, key)
		}
	}
	suite := &proto.Suite{Name: cmp.Or(e.Name, e.Suite), Suite: e.Suite, Rollouts: cmp.Or(e.Rollouts, 1), Margin: e.Margin}
	def.Settings(e, suite)
	taken := func(other *proto.Suite) bool { return other.Name == suite.Name }
	if e.Name != "" && slices.ContainsFunc(d.Plan.Suites, taken) {
		return doc.Errorf(e.Place.In("name"), "two suites are called %q; rename one", e.Name)
	}
	for n := 2; slices.ContainsFunc(d.Plan.Suites, taken); n++ {
		suite.Name = fmt.Sprintf("%s-%d", e.Suite, n)
	}
	for i, ref := range e.Arms {
		arm, err := d.arm(ref.Arm, e, def, e.Place.In("arms", i))
		if err != nil {
			return err
		}
		suite.Arms = append(suite.Arms, arm)
	}
	if def.Resolve != nil {
		if err := def.Resolve(d.sweep, e, suite); err != nil {
			return err
		}
	}
	if err := d.addStopping(e, suite); err != nil {
		return err
	}
	d.shareTools(suite)
	d.compareAgents(suite)
	d.remarkHiddenPrograms(suite)
	d.Plan.Suites = append(d.Plan.Suites, suite)
	return nil
}

// CorpusHash identifies the questions and their truth, wherever the repositories are kept.
func CorpusHash(p *proto.Plan) string {
	var hashes []string
	for _, s := range p.Suites {
		for _, t := range s.Tasks {
			hashes = append(hashes, proto.Hash(proto.Encode(&proto.Task{
				Id: t.Id, Commit: t.Commit, Query: t.Query, Change: t.Change, Truth: t.Truth, Rubric: t.Rubric,
			})))
		}
	}
	slices.Sort(hashes)
	return proto.Hash(slices.Compact(hashes)...)
}

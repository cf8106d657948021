package plan

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"assay/corpus"
	"assay/orchestrator/sweep"
	"assay/proto"
)

// selectRepos returns the repositories that an entry names, in the corpus's order; all, if it names none.
func (d *Draft) selectRepos(e *sweep.Suite, c *corpus.Corpus) ([]*corpus.Repo, error) {
	if err := checkEdits(e, c.Names()); err != nil {
		return nil, err
	}
	named := map[*corpus.Repo]bool{}
	for key, names := range map[string][]string{"repos": e.Repos, "slice": e.Slice} {
		for i, name := range names {
			repos, suggestion := c.Pick(name)
			if len(repos) == 0 {
				return nil, d.sweep.Doc.Errorf(e.Place.In(key, i), "the corpus has no repo or slice %q; %s", name, suggestion)
			}
			for _, r := range repos {
				named[r] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Repos), func(r *corpus.Repo) bool {
		hasNoChanges := definitions[e.Suite].perChange && r.Changes != nil && len(r.Changes) == 0
		return hasNoChanges || (len(named) > 0 && !named[r])
	}), nil
}

func (d *Draft) open(ctx context.Context, repos []*corpus.Repo) ([]*repository, error) {
	opened := make([]*repository, len(repos))
	err := each(ctx, repos, func(ctx context.Context, i int, r *corpus.Repo) error {
		if opened[i] = d.repos[r]; opened[i] != nil {
			return nil
		}
		source, err := d.locator.Open(ctx, r)
		if err == nil {
			opened[i] = &repository{Source: source, proto: source.Proto(), locator: d.locator}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, r := range repos {
		d.repos[r] = opened[i]
	}
	return opened, nil
}

// atMost applies a cap that is 0 where none is set.
func atMost(n, limit int) int { return min(n, cmp.Or(limit, n)) }

// leastTasks is how many tasks an entry is sure to have, going by the corpus's files alone.
func leastTasks(e *sweep.Suite, repos []*corpus.Repo) int {
	tasks := 0
	for _, r := range repos {
		if definitions[e.Suite].perChange {
			tasks += atMost(len(r.Changes), e.PerRepo)
		}
	}
	return max(1, atMost(tasks, e.Sample))
}

// countJobs adds the jobs of an entry with so many tasks to the count, and holds that to the limit.
func (d *Draft) countJobs(e *sweep.Suite, tasks int, jobs *int) error {
	perTask := int(max(e.Rollouts, 1))
	if definitions[e.Suite].graded {
		*jobs, perTask = *jobs+tasks, 2*perTask
	}
	for _, ref := range e.Arms {
		if *jobs += atMost(atMost(tasks, int(e.Tasks)), ref.Sample) * perTask; *jobs > sweep.MaxJobs {
			return d.sweep.Doc.Errorf(e.Place, "the sweep comes to %d jobs or more, and the limit is 1,000,000 a run; lower rollouts, or set per_repo or sample", *jobs)
		}
	}
	return nil
}

func samplingOf(e *sweep.Suite) *proto.Sampling {
	s := &proto.Sampling{Sample: int32(min(e.Sample, math.MaxInt32)), PerRepo: int32(min(e.PerRepo, math.MaxInt32)), Arms: map[string]int32{}}
	for _, ref := range e.Arms {
		s.Arms[ref.Arm] = int32(min(ref.Sample, math.MaxInt32))
	}
	return s
}

// sampled returns the first tasks, and leaves out of each the arms whose own sample ends before it.
func sampled(suite *proto.Suite, tasks []*proto.Task, by *proto.Sampling, noun string) []*proto.Task {
	tasks = tasks[:atMost(len(tasks), int(by.Sample))]
	for _, arm := range suite.Arms {
		asked := atMost(len(tasks), int(by.Arms[arm.Name]))
		if asked < len(tasks) {
			suite.Notes = append(suite.Notes, fmt.Sprintf("%s is asked a sample of %d of the %d %s.", arm.Name, asked, len(tasks), noun))
		}
		for _, t := range tasks[asked:] {
			t.WithoutArms = append(t.WithoutArms, arm.Name)
		}
	}
	return tasks
}

// addTasks selects a suite's tasks, in seeded order, and adds their jobs to the count.
func (d *Draft) addTasks(ctx context.Context, e *sweep.Suite, suite *proto.Suite, selected []*corpus.Repo, jobs *int) error {
	def := definitions[suite.Suite]
	repos, err := d.open(ctx, selected)
	if err != nil {
		return err
	}
	byRepo := make([][]*proto.Task, len(repos))
	err = each(ctx, repos, func(ctx context.Context, i int, r *repository) (err error) {
		if byRepo[i], err = def.tasks(ctx, r, e, suite); e.PerRepo > 0 {
			byRepo[i] = byRepo[i][:min(e.PerRepo, len(byRepo[i]))]
		}
		return err
	})
	if err != nil {
		return err
	}
	suite.Tasks = corpus.Spread(slices.Concat(byRepo...), d.Plan.Seed)
	if len(suite.Tasks) == 0 && suite.Sampling != nil {
		return d.sweep.Doc.Errorf(e.Place, "suite %s has no tasks: it has no mutants, and no curated edit of its repos; raise mutants", suite.Name)
	} else if len(suite.Tasks) == 0 {
		return d.sweep.Doc.Errorf(e.Place, "suite %s has no tasks: its repos list no changes, and mining found none that touch 2 to 25 source files; "+
			"check changes: and extensions: in the corpus", suite.Name)
	}
	asked := mostYielded(suite)
	if suite.Sampling == nil {
		suite.Tasks = sampled(suite, suite.Tasks, samplingOf(e), "tasks")
		asked = len(suite.Tasks)
	}
	if err := d.countJobs(e, asked, jobs); err != nil {
		return err
	}
	err = each(ctx, repos, func(ctx context.Context, _ int, r *repository) error {
		for _, t := range suite.Tasks {
			if t.Repo != r.proto || t.Skip != nil {
				continue
			}
			err := r.chooseQuery(ctx, e, def, t)
			if err == nil && t.Skip == nil {
				err = def.finish(ctx, r, e, t)
			}
			if err == nil && t.Skip == nil {
				err = r.need(ctx, t, t.Commit)
			}
			if err != nil {
				return fmt.Errorf("plan task %s: %w", t.Id, err)
			}
		}
		return nil
	})
	if err == nil && def.review != nil {
		def.review(e, suite)
	}
	return err
}

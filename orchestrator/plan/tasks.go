package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"assay/corpus"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/suites"
)

// selectRepos returns the repositories that an entry names, in the corpus's order; all, if it names none.
func (d *Draft) selectRepos(e *sweep.Suite, c *corpus.Corpus) ([]*corpus.Repo, error) {
	if check := suites.Named(e.Suite).CheckCorpus; check != nil {
		if err := check(e, c.Names()); err != nil {
			return nil, err
		}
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
		hasNoChanges := suites.Named(e.Suite).PerChange && r.Changes != nil && len(r.Changes) == 0
		return hasNoChanges || (len(named) > 0 && !named[r])
	}), nil
}

func (d *Draft) open(ctx context.Context, repos []*corpus.Repo) ([]*suites.Repository, error) {
	opened := make([]*suites.Repository, len(repos))
	err := each(ctx, repos, func(ctx context.Context, i int, r *corpus.Repo) error {
		opened[i] = d.repos[r]
		if opened[i] != nil {
			return nil
		}
		source, err := d.locator.Open(ctx, r)
		if err == nil {
			opened[i] = &suites.Repository{Source: source, Spec: source.Proto(), Locator: d.locator}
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

// leastTasks is how many tasks an entry is sure to have, going by the corpus's files alone.
func leastTasks(e *sweep.Suite, repos []*corpus.Repo) int {
	tasks := 0
	for _, r := range repos {
		if suites.Named(e.Suite).PerChange {
			tasks += suites.AtMost(len(r.Changes), e.PerRepo)
		}
	}
	return max(1, suites.AtMost(tasks, e.Sample))
}

// countJobs adds the jobs of an entry with so many tasks to the count, and checks that against the limit.
func (d *Draft) countJobs(e *sweep.Suite, tasks int, jobs *int) error {
	perTask := int(max(e.Rollouts, 1))
	if suites.Named(e.Suite).Graded {
		*jobs, perTask = *jobs+tasks, 2*perTask
	}
	for _, ref := range e.Arms {
		*jobs += suites.AtMost(suites.AtMost(tasks, int(e.Tasks)), ref.Sample) * perTask
		if *jobs > sweep.MaxJobs {
			return d.sweep.Doc.Errorf(e.Place,
				"the sweep comes to %d jobs or more, and the limit is 1,000,000 a run; lower rollouts, or set per_repo or sample", *jobs)
		}
	}
	return nil
}

// addTasks selects a suite's tasks, in seeded order, and adds their jobs to the count.
func (d *Draft) addTasks(ctx context.Context, e *sweep.Suite, suite *proto.Suite, selected []*corpus.Repo, jobs *int) error {
	def := suites.Named(suite.Suite)
	repos, err := d.open(ctx, selected)
	if err != nil {
		return err
	}
	byRepo := make([][]*proto.Task, len(repos))
	err = each(ctx, repos, func(ctx context.Context, i int, r *suites.Repository) (err error) {
		byRepo[i], err = def.Tasks(ctx, r, e, suite)
		if e.PerRepo > 0 {
			byRepo[i] = byRepo[i][:min(e.PerRepo, len(byRepo[i]))]
		}
		return err
	})
	if err != nil {
		return err
	}
	suite.Tasks = corpus.Spread(slices.Concat(byRepo...), d.Plan.Seed)
	if len(suite.Tasks) == 0 {
		const noChanges = "its repos list no changes, and mining found none that touch 2 to 25 source files; " +
			"check changes: and extensions: in the corpus"
		return d.sweep.Doc.Errorf(e.Place, "suite %s has no tasks: %s", suite.Name, cmp.Or(def.NoTasks, noChanges))
	}
	var asked int
	if def.Yields != nil {
		asked = def.Yields(suite)
	} else {
		suite.Tasks = suites.Sampled(suite, suite.Tasks, suites.SamplingOf(e), "tasks")
		asked = len(suite.Tasks)
	}
	if err := d.countJobs(e, asked, jobs); err != nil {
		return err
	}
	err = each(ctx, repos, func(ctx context.Context, _ int, r *suites.Repository) error {
		for _, t := range suite.Tasks {
			if t.Repo != r.Spec || t.Skip != nil {
				continue
			}
			if c := r.Change(t.Id); c != nil {
				t.VerifySeconds = c.VerifySeconds
			}
			err := r.ChooseQuery(ctx, e, def, t)
			if err == nil && t.Skip == nil && def.Finish != nil {
				err = def.Finish(ctx, r, e, t)
			}
			if err == nil && t.Skip == nil {
				err = r.Need(ctx, t, t.Commit)
			}
			if err != nil {
				return fmt.Errorf("plan task %s: %w", t.Id, err)
			}
		}
		return nil
	})
	if err == nil && def.Review != nil {
		def.Review(e, suite)
	}
	return err
}

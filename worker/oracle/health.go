package oracle

import (
	"cmp"
	"context"
	"errors"

	"assay/proto"
	"assay/worker/dotnet"
)

// Health restores and builds the job's commit, and runs its tests once. The outcome's detail says
// what first went wrong.
func Health(ctx context.Context, sdk *dotnet.SDK) (*proto.Outcome, error) {
	task := sdk.Attempt.Job.Task
	tree, err := sdk.Tree(ctx, task.Commit)
	if err != nil {
		return nil, err
	}
	o := &proto.Outcome{Class: proto.Class_CLASS_SCORED, Health: new(proto.Health)}
	projects, solution := tree.TestProjects(task.Repo.Recipe), tree.Solution(task.Repo.Recipe)
	needed := projects
	if task.Repo.Recipe.GetTest() != nil {
		projects = []string{commandProject}
	} else if len(projects) == 0 {
		needed = []string{solution}
		if solution == "" {
			o.Detail = "the commit has no solution and no test project"
			return o, nil
		}
	}
	packages, err := sdk.Restore(ctx, tree, needed)
	if errors.Is(err, dotnet.ErrNoRestore) {
		o.Detail, o.TimedOut = err.Error(), true // so that a later run asks the feeds again
		return o, nil
	} else if err != nil {
		return nil, err
	}
	defer packages.Release()
	c := &change{sdk: sdk, task: task, head: tree}
	return dotnet.InItsLanguage(ctx, sdk, tree, func() (*proto.Outcome, bool, error) {
		o, err := c.health(ctx, packages, projects, solution)
		return o, !o.Health.Built && dotnet.Refused(o.Detail), err
	})
}

// health builds and tests the projects, or if there are none, builds the solution.
func (c *change) health(ctx context.Context, packages *dotnet.Packages, projects []string, solution string) (*proto.Outcome, error) {
	o := &proto.Outcome{Class: proto.Class_CLASS_SCORED, Health: &proto.Health{Restored: true, Built: true}}
	b, err := c.sdk.Bench(ctx, c.task.Commit, packages)
	if err != nil {
		return o, err
	}
	defer b.Close()
	if err := dotnet.Lay(b.Work(), packages.Adapted); err != nil {
		return o, err
	}
	if len(projects) == 0 {
		o.Detail, o.TimedOut, err = b.Compiles(ctx, solution)
		o.Health.Built = o.Detail == ""
		return o, err
	}
	for _, project := range projects {
		if err := c.examine(ctx, b, project, o); err != nil {
			return o, err
		}
	}
	return o, nil
}

func (c *change) examine(ctx context.Context, b *dotnet.Bench, project string, o *proto.Outcome) error {
	build, hasTests, err := c.build(ctx, b, project, "")
	if err != nil {
		return err
	}
	if build.Failure != "" {
		o.Health.Built, o.Detail = false, cmp.Or(o.Detail, project+": "+build.Detail)
		o.TimedOut = o.TimedOut || build.Failure == proto.FailureTimeout
	}
	if !hasTests {
		return nil
	}
	run, err := c.test(ctx, b, build)
	if err != nil {
		return err
	}
	o.Health.TestProjects++
	for _, t := range run.Tests {
		o.Health.TestsPassed += int32(t.Passed)
		o.Health.TestsFailed += int32(t.Failed)
	}
	if failure := run.Broken(); failure != "" {
		o.Detail, o.TimedOut = cmp.Or(o.Detail, project+": "+describe(failure, run)), o.TimedOut || run.TimedOut
	}
	return nil
}

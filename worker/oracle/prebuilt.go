package oracle

import (
	"context"
	"errors"
	"maps"
	"slices"

	"assay/worker/dotnet"
	"assay/worker/workspace"
)

// couldStart reports whether a bench with these edited files could start from a build of the base.
func (c *change) couldStart(edited []string) bool {
	beyondCode := func(file string) bool { return !c.isGold(file) && !c.base.OnlyCompiled(file) }
	return c.sdk.CanPrebuild(c.base, c.head) && !slices.ContainsFunc(edited, beyondCode)
}

// prebuild gets the worker's build of the base with the gold tests, if a bench with these edited files could start from it.
// If it had to build it, it returns the bench on which it did, with its compiler running. The caller closes that.
func (c *change) prebuild(ctx context.Context, projects, edited []string) (built *dotnet.Bench, err error) {
	if !c.couldStart(edited) {
		return nil, nil
	}
	c.prebuilt, err = c.sdk.Prebuild(ctx, c.base.Commit+c.head.Commit, projects, c.packages, func() (*dotnet.Bench, error) {
		b, err := c.bench(ctx, nil, nil)
		if err == nil {
			built, b.KeepCompiler = b, true
		}
		return b, err
	})
	if built != nil && (err != nil || c.prebuilt == nil) {
		built.Close()
		built = nil
	}
	return built, err
}

// startedBench is [change.bench] with the outputs of the base's build, where it can use them.
func (c *change) startedBench(ctx context.Context, patch []byte, edited []string) (*dotnet.Bench, error) {
	b, err := c.bench(ctx, patch, edited)
	if err != nil || c.prebuilt == nil {
		return b, err
	}
	if err := b.StartFrom(c.prebuilt); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// realBench returns the real change's files. Where they differ from the base's only in code, the base is built first,
// for the gradings to come. That build must be the first in its folder, or it would contain parts of the answer.
func (v *verifier) realBench(ctx context.Context, projects []string) (*dotnet.Bench, error) {
	changed := slices.Collect(maps.Keys(v.changed))
	if v.instance() != nil || len(v.task.Repo.Recipe.GetSetup()) > 0 || !v.couldStart(changed) {
		return v.headBench(ctx)
	}
	patch, err := v.sdk.Workspaces.RealPatch(ctx, v.task)
	if errors.As(err, new(*workspace.EditError)) {
		return v.headBench(ctx)
	} else if err != nil {
		return nil, err
	}
	built, err := v.prebuild(ctx, projects, changed)
	switch {
	case err != nil:
		return nil, err
	case v.prebuilt == nil:
		return v.headBench(ctx)
	case built == nil:
		return v.startedBench(ctx, patch.Diff, patch.Files)
	}
	b, err := v.bench(ctx, patch.Diff, patch.Files)
	if err != nil {
		built.Close()
		return nil, err
	}
	became, err := built.Become(b, v.prebuilt)
	if became {
		b, built = built, b
	}
	built.Close()
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// headBench returns a checkout of the real change, to be built from scratch.
func (v *verifier) headBench(ctx context.Context) (*dotnet.Bench, error) {
	b, err := v.sdk.Bench(ctx, v.head.Commit, v.packages...)
	if err != nil {
		return nil, err
	}
	if err := dotnet.Lay(b.Work(), v.packages[0].Adapted); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

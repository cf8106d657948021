// Package oracle says whether a change makes a task, and whether an edit solves it.
package oracle

import (
	"context"
	"maps"
	"path"
	"slices"

	"assay/internal/git"
	"assay/proto"
	"assay/worker/dotnet"
)

// change is a task's real change: its two trees, and once restored, their packages.
type change struct {
	sdk        *dotnet.SDK
	task       *proto.Task
	base, head *dotnet.Tree
	// changed has the paths that differ between the two.
	changed map[string]bool
	// hasListed has those of an edit's files that contain an instance's tests.
	hasListed map[string]bool
	// packages has the real change's, then the base's.
	packages []*dotnet.Packages
	// built says that the bench in use has built its projects before, so that they need no restore.
	built bool
	// prebuilt is the worker's build of the base with the gold tests, if benches can start from it.
	prebuilt *dotnet.Prebuilt
}

func readChange(ctx context.Context, sdk *dotnet.SDK) (c *change, err error) {
	c = &change{sdk: sdk, task: sdk.Attempt.Job.Task}
	c.base, err = sdk.Tree(ctx, c.task.Commit)
	if err == nil {
		c.head, err = sdk.Tree(ctx, c.task.Change.GetHead())
	}
	if err != nil {
		return nil, err
	}
	trees := map[git.Entry]int{}
	for _, e := range slices.Concat(c.base.Files, c.head.Files) {
		trees[e]++
	}
	c.changed = map[string]bool{}
	for e, n := range trees {
		if n == 1 {
			c.changed[e.Path] = true
		}
	}
	return c, nil
}

func (c *change) instance() *proto.Instance { return c.task.Change.GetInstance() }

// restore gets the projects' packages. With all, it gets those of the whole solution, as a subject has them.
func (c *change) restore(ctx context.Context, projects []string, all bool) error {
	restore := c.sdk.RestoreOnly
	if all {
		restore = c.sdk.Restore
	}
	// Where one restore serves both, only the base is checked out for it.
	for _, tree := range []*dotnet.Tree{c.base, c.head}[len(c.packages):] {
		p, err := restore(ctx, tree, projects)
		if err != nil {
			return err
		}
		c.packages = slices.Insert(c.packages, 0, p)
	}
	return nil
}

// reset forgets what was built.
func (c *change) reset() {
	if c.prebuilt != nil {
		c.prebuilt.Release()
	}
	c.built, c.prebuilt = false, nil
}

func (c *change) release() {
	c.reset()
	for _, p := range c.packages {
		p.Release()
	}
}

// projects returns the test projects that the change touches, or the recipe's.
func (c *change) projects() []string {
	projects := c.head.TestProjects(c.task.Repo.Recipe)
	if len(c.task.Repo.Recipe.GetProjects()) > 0 {
		return projects
	}
	var owners []string
	for file := range c.changed {
		owners = append(owners, c.head.ProjectsOf(file)...)
	}
	return slices.DeleteFunc(projects, func(p string) bool { return !slices.Contains(owners, p) })
}

// bench returns the base with a patch applied and the gold tests laid over it. The error is a
// [workspace.EditError] if the patch does not apply.
func (c *change) bench(ctx context.Context, patch []byte, edited []string) (*dotnet.Bench, error) {
	b, err := c.sdk.Bench(ctx, c.base.Commit, c.packages...)
	if err != nil {
		return nil, err
	}
	differing := slices.AppendSeq(slices.Clone(edited), maps.Keys(c.changed))
	// The base's set-up files are kept unless they were edited; every global.json is the real change's.
	adapted := maps.Clone(c.packages[1].Adapted)
	maps.DeleteFunc(adapted, func(file string, _ dotnet.File) bool {
		return slices.Contains(edited, file) || path.Base(file) == "global.json"
	})
	for file, f := range c.packages[0].Adapted {
		if c.isGold(file) || (c.servesTests(file) && !slices.Contains(edited, file)) {
			adapted[file] = f
		}
	}
	err = c.sdk.Workspaces.Apply(ctx, c.task, patch, b.Work())
	if err == nil {
		gold := slices.DeleteFunc(differing, func(file string) bool { return !c.isGold(file) })
		err = c.sdk.Workspaces.Lay(ctx, c.task.Repo, c.head.Commit, gold, b.Work())
	}
	if err == nil {
		err = dotnet.Lay(b.Work(), adapted)
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// goldSums hashes the real change's test sources as a bench has them.
func (c *change) goldSums(b *dotnet.Bench) (map[string]string, error) {
	var sources []string
	for _, e := range c.head.Files {
		if proto.HasExtension(e.Path, []string{".cs", ".fs", ".vb"}) && e.Path == proto.Text(e.Path) && c.servesTests(e.Path) {
			sources = append(sources, e.Path)
		}
	}
	return b.Sums(sources)
}

// intact returns the test sources that a build compiled, and left as they were before it.
func intact(b *dotnet.Bench, build *dotnet.Build, before map[string]string) ([]string, error) {
	compiled := slices.DeleteFunc(slices.Clone(build.Compiled), func(file string) bool { return before[file] == "" })
	after, err := b.Sums(compiled)
	maps.DeleteFunc(after, func(file, sum string) bool { return sum != before[file] })
	return slices.Sorted(maps.Keys(after)), err
}

// ProjectsAtBase returns the test projects of the job's change that exist before it. A subject must be
// able to build them.
func ProjectsAtBase(ctx context.Context, sdk *dotnet.SDK) ([]string, error) {
	c, err := readChange(ctx, sdk)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(c.projects(), func(project string) bool {
		return !slices.ContainsFunc(c.base.Files, func(e git.Entry) bool { return e.Path == project })
	}), nil
}

// projectPaths lists a verification's project files.
func projectPaths(v *proto.Verification) []string {
	var paths []string
	for _, p := range v.GetProjects() {
		paths = append(paths, p.Path)
	}
	return paths
}

package dotnet

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"assay/proto"
	"assay/worker/sandbox"
)

// ArgumentsFile is where in the workspace [Bench.BuildAll] lists the compiler's runs, in order. Each is a line of
// # and its project, framework and outputs, separated by tabs, and then a line for each argument.
const ArgumentsFile = ".git/assay-arguments"

const listArguments = `<PropertyGroup><ProvideCommandLineArgs>true</ProvideCommandLineArgs></PropertyGroup>
  <Target Name="AssayListArguments" AfterTargets="CoreCompile" Condition="'@(CscCommandLineArgs->Count())' != '0'">
    <WriteLinesToFile File="$(MSBuildStartupDirectory)/` + ArgumentsFile + `"
      Lines="#$(MSBuildProjectFullPath)%09$(TargetFramework)%09$(TargetPath)%09$(TargetRefPath);@(CscCommandLineArgs)" />
  </Target>
</Project>`

// BuildAll builds each C# project of the tree's solution, or of the tree if it has none, and lists what the compiler
// was given in [ArgumentsFile]. It returns the builds that failed. Nothing may have run on the bench.
func (b *Bench) BuildAll(ctx context.Context, tree *Tree) (failed []*Build, err error) {
	text, err := os.ReadFile(targetsFile(b.Dir))
	if err == nil {
		err = os.WriteFile(targetsFile(b.Dir), []byte(strings.TrimSuffix(strings.TrimSpace(string(text)), "</Project>")+listArguments), 0o644)
	}
	if err != nil {
		return nil, err
	}
	for _, project := range tree.csharpProjects(b.sdk.repo().Recipe) {
		if b.compiled(project) {
			continue
		}
		build, err := b.Build(ctx, project, "")
		if err != nil {
			return nil, err
		} else if build.Framework == "" && build.Failure == "" {
			build.Detail = "none of its frameworks runs here"
		}
		if build.Detail != "" {
			failed = append(failed, build)
		}
	}
	return slices.DeleteFunc(failed, func(build *Build) bool { return build.Failure == "" && b.compiled(build.Project) }), nil
}

func (b *Bench) compiled(project string) bool {
	return strings.Contains(string(b.read(ArgumentsFile)), "#"+b.workInBox+"/"+project+"\t")
}

// CompiledAny reports whether [Bench.BuildAll] got the compiler through any project.
func (b *Bench) CompiledAny() bool { return len(b.read(ArgumentsFile)) > 0 }

// csharpProjects has the test projects first, since building them builds most others.
func (t *Tree) csharpProjects(recipe *proto.Recipe) []string {
	solution, tests := t.Solution(recipe), t.TestProjects(recipe)
	others := slices.Sorted(maps.Keys(t.build))
	return slices.DeleteFunc(slices.Concat(tests, slices.DeleteFunc(others, func(p string) bool { return slices.Contains(tests, p) })),
		func(p string) bool {
			wanted := solution == "" || solution == p || t.lists(solution, p) || slices.Contains(recipe.GetProjects(), p)
			return !wanted || !proto.HasExtension(p, []string{".csproj"})
		})
}

// BoxWith stops the bench, and returns a box on its files that also has a mount. The bench closes it.
func (b *Bench) BoxWith(ctx context.Context, mount sandbox.Mount) (sandbox.Box, error) {
	if err := b.Stop(); err != nil {
		return nil, err
	}
	b.spec.Mounts = append(b.spec.Mounts, mount)
	err := b.open(ctx)
	return b.box, err
}

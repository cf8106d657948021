// Package dotnet restores, builds and tests .NET repositories as they are, in a sandbox.
package dotnet

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"assay/internal/git"
	"assay/proto"
)

// Tree is what a commit contains for the SDK. It is read from the mirror, never from a workspace.
type Tree struct {
	Commit string
	Files  []git.Entry
	// build has the text of every solution, project, props and targets file, global.json and nuget.config, by path.
	build map[string]string
	// projects has the project files by folder.
	projects map[string][]string
}

var (
	projectEndings  = []string{".csproj", ".fsproj", ".vbproj"}
	solutionEndings = []string{".sln", ".slnx"}
	importEndings   = []string{".props", ".targets"}
)

// ReadTree reads a commit.
func ReadTree(ctx context.Context, mirror git.Repo, commit string) (*Tree, error) {
	entries, err := mirror.Tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	t := &Tree{Commit: commit, Files: entries, build: map[string]string{}, projects: map[string][]string{}}
	var wanted []git.Entry
	for _, e := range entries {
		if e.IsFile() && (isGlobalJSON(e.Path) || isNuGetConfig(e.Path) ||
			proto.HasExtension(e.Path, slices.Concat(projectEndings, solutionEndings, importEndings))) {
			wanted = append(wanted, e)
		}
		if e.IsFile() && proto.HasExtension(e.Path, projectEndings) {
			t.projects[path.Dir(e.Path)] = append(t.projects[path.Dir(e.Path)], e.Path)
		}
	}
	return t, mirror.Read(ctx, wanted, func(e git.Entry, data []byte) { t.build[e.Path] = string(data) })
}

// Has reports whether the tree has this project or solution.
func (t *Tree) Has(file string) bool {
	_, ok := t.build[file]
	return ok
}

// ProjectsOf returns the projects in the nearest folder above a file that has any.
func (t *Tree) ProjectsOf(file string) []string {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if found := t.projects[dir]; found != nil || dir == "." {
			return found
		}
	}
}

var (
	testFolder = regexp.MustCompile(`(?i)(^|/)(tests?|specs?)/`)
	testName   = regexp.MustCompile(`((^|[._-])(?i:tests?|specs?)|Tests|Specs)$`)
	testMarks  = regexp.MustCompile(
		`(?i)Include="(Microsoft\.NET\.Test\.Sdk|xunit\.runner\.visualstudio|xunit\.v3|NUnit3TestAdapter|` +
			`MSTest|MSTest\.TestAdapter|TUnit)"|Sdk="MSTest\.Sdk|<IsTestProject>\s*true`)
)

func nameOf(project string) string { return strings.TrimSuffix(path.Base(project), path.Ext(project)) }

func isAdapter(project string) bool {
	return strings.HasSuffix(strings.ToLower(nameOf(project)), ".testadapter")
}

// ServesTests reports whether a project contains tests, their helpers or their adapter, and so no fix.
// It goes by place, name and text; only MSBuild knows whether it has tests to run.
func (t *Tree) ServesTests(project string) bool {
	return isAdapter(project) || testFolder.MatchString(project) || testName.MatchString(nameOf(project)) ||
		testMarks.MatchString(t.build[project])
}

// IsTestFile reports whether a file is the tests': its nearest project serves them, or it has none and lies in a test folder.
func (t *Tree) IsTestFile(file string) bool {
	owners := t.ProjectsOf(file)
	if len(owners) == 0 {
		return testFolder.MatchString(file) || strings.Contains(strings.ToLower(file), ".testadapter/")
	}
	return !slices.ContainsFunc(owners, func(p string) bool { return !t.ServesTests(p) })
}

// TestProjects lists the projects that may have tests to run: the recipe's, if it names any.
func (t *Tree) TestProjects(recipe *proto.Recipe) []string {
	if named := recipe.GetProjects(); len(named) > 0 {
		return slices.DeleteFunc(slices.Clone(named), func(p string) bool { return !t.Has(p) })
	}
	all := slices.Concat(slices.Collect(maps.Values(t.projects))...)
	slices.Sort(all)
	return slices.DeleteFunc(all, func(p string) bool { return isAdapter(p) || !t.ServesTests(p) })
}

// Solution returns the recipe's solution, else the one nearest the root, and of those the one that
// lists most. It is empty if there is none.
func (t *Tree) Solution(recipe *proto.Recipe) string {
	if recipe.GetSolution() != "" {
		return recipe.Solution
	}
	solutions := slices.DeleteFunc(slices.Collect(maps.Keys(t.build)), func(p string) bool { return !proto.HasExtension(p, solutionEndings) })
	if len(solutions) == 0 {
		return ""
	}
	return slices.MinFunc(solutions, func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Count(t.build[b], `proj"`)-strings.Count(t.build[a], `proj"`),
			cmp.Compare(a, b))
	})
}

var listedProject = regexp.MustCompile(`"([^"\n]+proj)"`)

// lists reports whether a solution has a project in it.
func (t *Tree) lists(solution, project string) bool {
	return slices.ContainsFunc(listedProject.FindAllStringSubmatch(t.build[solution], -1), func(m []string) bool {
		return path.Join(path.Dir(solution), proto.CleanPath(m[1])) == project
	})
}

// GlobalJSON returns the global.json that applies to a folder, or nothing.
func (t *Tree) GlobalJSON(dir string) []byte {
	for ; ; dir = path.Dir(dir) {
		if text, ok := t.build[path.Join(dir, globalJSON)]; ok || dir == "." {
			return []byte(text)
		}
	}
}

const globalJSON = "global.json"

func isGlobalJSON(file string) bool { return path.Base(file) == globalJSON }

func isNuGetConfig(file string) bool { return strings.EqualFold(path.Base(file), nugetConfig) }

// IsRunnerSetting reports whether a file tells a test runner what to run, or how.
func IsRunnerSetting(file string) bool {
	return isGlobalJSON(file) || proto.HasExtension(file, []string{".runsettings", ".testsettings", "xunit.runner.json", "testconfig.json"})
}

// IsBuildFile reports whether a file tells the SDK how to restore or build.
func IsBuildFile(file string) bool {
	return proto.HasExtension(file, slices.Concat(solutionEndings, importEndings,
		[]string{
			"proj", ".projitems", ".slnf", ".rsp", ".user", "nuget.config", "packages.lock.json", ".editorconfig", ".globalconfig", ".ruleset",
		}))
}

// OnlyCompiled reports whether a file is code or prose, which has no say in what is restored or how it is built.
func (t *Tree) OnlyCompiled(file string) bool {
	if !proto.HasExtension(file, []string{".txt", ".yml", ".yaml"}) {
		return proto.HasExtension(file, []string{".cs", ".fs", ".vb", ".md"})
	}
	for name, text := range t.build {
		if !proto.HasExtension(name, solutionEndings) && strings.Contains(text, path.Base(file)) {
			return false
		}
	}
	return true
}

var (
	target = regexp.MustCompile(`(?s)<Target\s[^>]*?/>|<Target\s.*?</Target>`)
	// notInBuild matches a target that only cleaning, packing or publishing runs.
	notInBuild = regexp.MustCompile(`^<Target\s[^>]*\b(?:After|Before)Targets="(?:Clean|Pack|GenerateNuspec|Publish|PrepareForPublish)"`)
	// declarations matches the parts of a target that write no file.
	declarations = regexp.MustCompile(`(?s)<!--.*?-->|<PropertyGroup\b.*?</PropertyGroup>|<ItemGroup\b.*?</ItemGroup>|` +
		`</?(?:Target|Message|Warning|Error)\b`)
)

// hasOwnSteps reports whether the tree adds a step to its builds which may not do the same over an earlier build's outputs.
func (t *Tree) hasOwnSteps() bool {
	for _, text := range t.build {
		if strings.Contains(text, "BuildEvent>") || slices.ContainsFunc(target.FindAllString(text, -1), func(step string) bool {
			return !notInBuild.MatchString(step) && (strings.Contains(declarations.ReplaceAllString(step, ""), "<") ||
				strings.Contains(step, "Outputs=") || strings.Contains(step, "Exists("))
		}) {
			return true
		}
	}
	return false
}

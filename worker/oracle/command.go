package oracle

import (
	"context"
	"path"
	"regexp"
	"strings"

	"assay/proto"
	"assay/worker/dotnet"
	"assay/worker/trx"
)

// commandProject stands for the project where a recipe's command runs the tests.
const commandProject = "the test command"

// What the tests of other languages, their data and their runners' settings are usually called.
var (
	testFile      = regexp.MustCompile(`(^|/)(test_[^/]*\.py|tests\.py)$|_(test|spec)\.\w+$|\.(test|spec)\.\w+$|Tests?\.(java|kt|cs|php)$`)
	testFolder    = regexp.MustCompile(`(^|/)(tests?|specs?|testdata|__tests__|__snapshots__)/`)
	runnerSetting = regexp.MustCompile(`(^|/)(conftest\.py|\.?pytest\.ini|(jest|vitest)\.config\.\w+)$`)
)

func (c *change) command() *proto.TestCommand { return c.task.Repo.Recipe.GetTest() }

// servesCommand reports whether a file has the usual name or place of the tests that a command runs.
func (c *change) servesCommand(file string) bool {
	return testFile.MatchString(file) || testFolder.MatchString(file) || runnerSetting.MatchString(file) ||
		(c.task.Repo.Recipe.UsesSDK() && c.head.IsTestFile(file))
}

// testFiles are those that an instance's tests name, as pytest's do, or else the files of tests that the change touches.
func (c *change) testFiles() []string {
	named := map[string]bool{}
	for _, test := range c.instance().Listed() {
		if file, _, ok := strings.Cut(test, "::"); ok {
			named[path.Clean(file)] = true
		}
	}
	var listed, touched []string
	for _, e := range c.head.Files {
		if named[e.Path] {
			listed = append(listed, e.Path)
		} else if c.changed[e.Path] && testFile.MatchString(e.Path) && c.isGold(e.Path) {
			touched = append(touched, e.Path)
		}
	}
	if len(listed) > 0 {
		return listed
	}
	return touched
}

// build builds a project. A test command does its own building.
func (c *change) build(ctx context.Context, b *dotnet.Bench, project, framework string) (build *dotnet.Build, hasTests bool, err error) {
	if c.command() != nil {
		return &dotnet.Build{Project: commandProject}, true, nil
	}
	if c.built {
		build, err = b.Compile(ctx, project, framework)
	} else {
		build, err = b.Build(ctx, project, framework)
	}
	return build, err == nil && build.HasTests(), err
}

func (c *change) test(ctx context.Context, b *dotnet.Bench, build *dotnet.Build) (trx.Run, error) {
	if c.command() != nil {
		return b.RunTests(ctx, c.testFiles())
	}
	return b.Test(ctx, build, c.head)
}

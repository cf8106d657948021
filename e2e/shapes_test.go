package e2e

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/results"
)

var allShapes = flag.Bool("all-shapes", false, "try every shape of .NET project, as `make shapes` does")

// shape is one way in which .NET repositories are set up.
type shape struct {
	name string
	// always says that it is tried without -all-shapes too.
	always bool
	// using is the test framework's namespace, and class and method are its attributes.
	using, class, method string
	// packages are names and versions in turn.
	packages string
	// library and tests are properties of the two projects.
	library, tests string
	sdk            string
	files          map[string]string
	language       string
}

const (
	onPlatform  = `{"sdk": {"version": "9.0.100"}, "test": {"runner": "Microsoft.Testing.Platform"}}`
	program     = "<OutputType>Exe</OutputType>"
	testSDK     = "Microsoft.NET.Test.Sdk 17.12.0 "
	xunit2      = testSDK + "xunit 2.9.2 xunit.runner.visualstudio 2.8.2"
	msTestUsing = "Microsoft.VisualStudio.TestTools.UnitTesting"
)

var shapes = []shape{
	{
		name: "xunit2-aged", always: true, using: "Xunit", method: "Fact", packages: xunit2, language: "8.0",
		tests: "<TargetFramework /><TargetFrameworks>net472;net8.0;net10.0-android;net11.0</TargetFrameworks>",
		// No feed has that earlier release. A type may no longer be called "file".
		library: "<TargetFramework>net8.0</TargetFramework><LangVersion>latest</LangVersion><PublishAot>true</PublishAot>" +
			"<EnablePackageValidation>true</EnablePackageValidation><PackageValidationBaselineVersion>0.1.0</PackageValidationBaselineVersion>",
		files: map[string]string{"src/Tides/Old.cs": "class file { }"},
	},
	{
		name: "nunit-platform", using: "NUnit.Framework", method: "Test", packages: "NUnit 4.4.0 NUnit3TestAdapter 6.1.0",
		tests: program + "<EnableNUnitRunner>true</EnableNUnitRunner>", files: map[string]string{"global.json": onPlatform},
	},
	{name: "tunit-bridge", using: "TUnit.Core", method: "Test", packages: "TUnit 1.87.0", tests: program},
	{name: "tunit-platform", using: "TUnit.Core", method: "Test", packages: "TUnit 1.87.0", tests: program,
		files: map[string]string{"global.json": onPlatform}},
	{name: "nunit", using: "NUnit.Framework", method: "Test", packages: testSDK + "NUnit 4.2.2 NUnit3TestAdapter 4.6.0"},
	{name: "mstest", using: msTestUsing, class: "[TestClass]", method: "TestMethod",
		packages: testSDK + "MSTest.TestAdapter 3.6.4 MSTest.TestFramework 3.6.4"},
	{name: "mstest-sdk", using: msTestUsing, class: "[TestClass]", method: "TestMethod", sdk: "MSTest.Sdk/4.5.3",
		files: map[string]string{"global.json": onPlatform}},
	{name: "xunit3-platform", using: "Xunit", method: "Fact", packages: "xunit.v3 4.0.3", tests: program,
		files: map[string]string{"global.json": onPlatform}},
	{name: "xunit3-alone", using: "Xunit", method: "Fact", packages: "xunit.v3 4.0.3", tests: program},
	{name: "git-versioning", using: "Xunit", method: "Fact", packages: xunit2 + " Nerdbank.GitVersioning 3.9.50",
		files: map[string]string{"version.json": `{"version": "2.1"}`}},
}

// repository returns a repository of the shape, and its change, which adds a property and a test of it.
func (s shape) repository(t *testing.T) (dir, change string) {
	project := func(sdk, properties, items string) string {
		return fmt.Sprintf(
			`<Project Sdk=%q><PropertyGroup><TargetFramework>net10.0</TargetFramework>%s</PropertyGroup><ItemGroup>%s</ItemGroup></Project>`,
			sdk, properties, items)
	}
	references := `<ProjectReference Include="../../src/Tides/Tides.csproj" />`
	for p := range slices.Chunk(strings.Fields(s.packages), 2) {
		references += fmt.Sprintf(`<PackageReference Include=%q Version=%q />`, p[0], p[1])
	}
	code := func(members ...string) map[string]string {
		library, tests := "", ""
		for _, name := range members {
			library += fmt.Sprintf("    public static int %s => 2;\n", name)
			tests += fmt.Sprintf("    [%s]\n    public void Has%s()\n    {\n        if (Day.%[2]s != 2) throw new System.Exception();\n    }\n\n",
				s.method, name)
		}
		return map[string]string{
			"src/Tides/Day.cs": "public static class Day\n{\n" + library + "}\n",
			"test/Tides.Tests/DayTests.cs": fmt.Sprintf("using %s;\nnamespace Tides.Tests;\n%s public class DayTests\n{\n%s}\n",
				s.using, s.class, tests),
		}
	}
	sdk := "Microsoft.NET.Sdk"
	repo := testenv.NewRepo(t)
	testenv.Write(t, repo.Dir, s.files)
	testenv.Write(t, repo.Dir, map[string]string{"src/Tides/Tides.csproj": project(sdk, s.library, "")})
	if s.sdk != "" {
		sdk = s.sdk
	}
	testenv.Write(t, repo.Dir, map[string]string{"test/Tides.Tests/Tides.Tests.csproj": project(sdk, s.tests, references)})
	repo.Commit("Count the floods of a day", code("Floods"))
	return repo.Dir, repo.Commit("Count the ebbs of a day too", code("Floods", "Ebbs"))
}

// In containers, from a folder feed. The subject builds and tests as a developer would, and then makes the change.
func TestEveryShapeOfProjectMakesATask(t *testing.T) {
	t.Parallel()
	for _, s := range shapes {
		if !s.always && !*allShapes {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			u := testenv.NewUser(t)
			u.WithDocker()
			u.Env = append(u.Env, "ASSAY_NUGET_CONFIG="+testenv.Feed(t))
			dir, change := s.repository(t)
			u.Write(map[string]string{
				"corpus.yaml": fmt.Sprintf("repos: [{name: tides, url: %q, changes: [%q]}]", dir, change),
				"work": "#!/bin/sh\nset -e\ncd test/Tides.Tests\ndotnet test\n" +
					"sed -i 's/=> 2;/=> 2; public static int Ebbs => 2;/' ../../src/Tides/Day.cs\n",
				"sweep.yaml": "corpus: corpus.yaml\nattempts: 1\narms: {developer: {kind: command, files: [work], run: ['{{arm}}/work'], " +
					"timeout: 20m}}\n" +
					"suites: [{suite: loop, arms: [developer]}]",
			})
			var card results.Scorecard
			u.Run(0, "run", "sweep.yaml", "--sandbox", "docker", "--json").JSON(&card)
			if arm := card.Suites[0].Arms[0]; arm.Jobs.Scored != 1 || arm.Metrics["pass_at_1"].Value != 1 {
				t.Fatalf("%+v, %+v, pass_at_1 %v", arm.Jobs, arm.Reasons, arm.Metrics["pass_at_1"].Value)
			}
			v := loopJobs(u, card.Run, func(j results.Job) bool { return j.Step == "grade" })[0].Verification
			if own := v.FailToPass(); !v.NewAPI || v.Language != s.language || len(own) != 1 || own[0].Name != "Tides.Tests.DayTests.HasEbbs" {
				t.Errorf("verified as %+v", v)
			}
			if unneeded, _ := filepath.Glob(filepath.Join(u.Home, "cache", "restore-*", "packages", "*ilcompiler*")); len(unneeded) > 0 {
				t.Errorf("the restore fetched %v", unneeded)
			}
		})
	}
}

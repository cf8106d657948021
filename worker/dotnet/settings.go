package dotnet

import (
	"crypto/rand"
	_ "embed"
	"fmt"
	"html"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/proto"
	"assay/worker/feed"
	"assay/worker/sandbox"
)

// settingsVersion is part of every restore's key. Raise it when a restore could come out differently.
const settingsVersion = "2"

//go:embed assay.targets
var targets string

func targetsFile(dir sandbox.Dir) string { return filepath.Join(dir.Home(), ".assay.targets") }

// environment returns the variables of every command in a box. With packages, restores read those and no feed.
func environment(box sandbox.Box, dir sandbox.Dir, recipe *proto.Recipe, packages []sandbox.Mount) map[string]string {
	env := map[string]string{
		// The outer build of a project with several frameworks reads only the second.
		"CustomAfterDirectoryBuildTargets":                box.Path(targetsFile(dir)),
		"CustomAfterMicrosoftCommonCrossTargetingTargets": box.Path(targetsFile(dir)),

		"DOTNET_ROLL_FORWARD":    "Major",
		"DOTNET_CLI_UI_LANGUAGE": "en",
		"NUGET_PACKAGES":         box.Path(filepath.Join(dir.Home(), ".nuget", "packages")),
		"NUGET_SCRATCH":          box.Path(filepath.Join(dir.Temp(), "nuget")),
		"NUGET_XMLDOC_MODE":      "skip",

		// A box is used once, so whatever the SDK does for later is wasted.
		"DOTNET_NOLOGO":                             "1",
		"DOTNET_CLI_TELEMETRY_OPTOUT":               "1",
		"TESTINGPLATFORM_TELEMETRY_OPTOUT":          "1",
		"DOTNET_GENERATE_ASPNET_CERTIFICATE":        "false",
		"DOTNET_ADD_GLOBAL_TOOLS_TO_PATH":           "false",
		"DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK":      "1",
		"DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
		"DOTNET_TieredPGO":                          "0",

		// Without containers, boxes would find each other's build servers.
		"MSBUILDDISABLENODEREUSE": "1",
		"SharedCompilationId":     compilerID(dir),
	}
	if box.Path(dir.Work()) != dir.Work() { // a container's /tmp keeps the socket of an earlier box's server
		env["SharedCompilationId"] += rand.Text()
	}
	if len(packages) > 0 {
		var folders []string
		for _, mount := range packages {
			folders = append(folders, box.Path(mount.Host))
		}
		env["AssayPackages"] = strings.Join(folders, ";")
		env["NUGET_FALLBACK_PACKAGES"], env["NUGET_CERT_REVOCATION_MODE"] = env["AssayPackages"], "offline"
	}
	maps.Copy(env, recipe.GetProperties()) // for the files that are read before the targets file
	maps.Copy(env, recipe.GetEnv())
	return env
}

func compilerID(dir sandbox.Dir) string { return "assay-" + proto.Hash(string(dir))[:20] }

// cleanUp removes what a closed box's compiler server left in /tmp, where it goes whatever TMPDIR says.
func cleanUp(dir sandbox.Dir) {
	id := compilerID(dir)
	for _, file := range []string{id, ".dotnet/shm/global/" + id + ".server", ".dotnet/shm/global/" + id + ".client"} {
		_ = os.Remove(filepath.Join("/tmp", file))
	}
}

// quickStart is added for our own commands, which mostly end before compiling their hot code again would pay.
// It changes only how quickly a program runs. The runtime reads the numbers as hexadecimal.
var quickStart = map[string]string{
	"DOTNET_TC_CallCountingDelayMs":              "2710", // 10 s, which takes two fifths off a short run
	"DOTNET_EnableWriteXorExecute":               "0",    // which maps each compiled method twice
	"DOTNET_ThreadPool_UnfairSemaphoreSpinLimit": "0",    // an idle thread would spin on another slot's core
}

// brief is added for restores and builds, but not for tests, which could notice it.
var brief = map[string]string{
	"DOTNET_gcServer": "0", "DOTNET_gcConcurrent": "0", "DOTNET_GCgen0size": "1000000", "DOTNET_TieredCompilation": "1",
	"DOTNET_EnableDiagnostics": "0",
}

// fences end the SDK's searches through the folders above a workspace, which outside a container are the user's.
var fences = map[string]string{
	"Directory.Build.props": "<Project />", "Directory.Build.targets": "<Project />", "Directory.Packages.props": "<Project />",
	"Directory.Solution.props": "<Project />", "Directory.Solution.targets": "<Project />", "Directory.Build.rsp": "",
	globalJSON: "{}", ".editorconfig": "root = true\n",
	nugetConfig: feed.Gallery,
}

const nugetConfig = "nuget.config"

// Surround readies the folder of a subject's box, and returns what clears up after it.
func Surround(dir sandbox.Dir) (func(), error) { return func() { cleanUp(dir) }, fence(dir) }

// fence writes the fences beside a box's workspace. Nothing may have run in the box.
func fence(dir sandbox.Dir) error {
	for name, text := range fences {
		if err := os.WriteFile(filepath.Join(string(dir), name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// writeTargets writes the targets file of a box in which nothing runs.
func (s *SDK) writeTargets(dir sandbox.Dir) error {
	text := Targets(s.Attempt.Job.Probe.Dotnet, s.Language, s.repo().Recipe)
	return Lay(dir.Home(), map[string]File{filepath.Base(targetsFile(dir)): {[]byte(text), 0o644}})
}

// Targets is the MSBuild file that adapts a repository to an SDK. language is as in [SDK].
func Targets(sdk, language string, recipe *proto.Recipe) string {
	properties := recipe.GetProperties()
	var own strings.Builder
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		fmt.Fprintf(&own, "<%s>%s</%[1]s>", name, html.EscapeString(properties[name]))
	}
	return strings.NewReplacer(
		"<!-- recipe -->", "<PropertyGroup>"+own.String()+"</PropertyGroup>",
		"{{unusable}}", html.EscapeString(unusableFrameworks(sdk)),
		"{{language}}", html.EscapeString(language),
	).Replace(targets)
}

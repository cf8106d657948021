package dotnet

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"assay/proto"
	"assay/worker/sandbox"
	"assay/worker/trx"
)

// oneProcess keeps MSBuild from starting nodes, which cost more than they save: a slot is one core.
const oneProcess = "-maxCpuCount:1"

// Build is how far a project got towards an assembly.
type Build struct {
	Project, Framework string
	// Failure is [proto.FailureRestore], [proto.FailureCompile] or [proto.FailureTimeout]; empty once it is built.
	Failure, Detail string
	// Missing has the names that the compiler could not find.
	Missing []string
	// Compiled has the source files of the built assembly.
	Compiled []string
	// Properties are those that MSBuild was asked for.
	Properties map[string]string
}

// Refused reports whether the build ended because the compiler found an error in the source.
func (b *Build) Refused() bool { return b.Failure == proto.FailureCompile && Refused(b.Detail) }

// HasTests reports whether MSBuild takes the built project for one with tests to run.
func (b *Build) HasTests() bool {
	return b.is("IsTestProject") || b.is("IsTestingPlatformApplication")
}

func (b *Build) is(property string) bool { return strings.EqualFold(b.Properties[property], "true") }

// Build restores a project offline and builds it, for the preferred framework if it has that one and
// else for its newest. One that has no framework to run here is left unbuilt, with no failure and no tests.
func (b *Bench) Build(ctx context.Context, project, preferred string) (*Build, error) {
	if earlier := b.earlier[project]; earlier != nil && (preferred == "" || preferred == earlier.Framework) {
		if b.unchanged || earlier.Framework == "" {
			return earlier, nil
		}
		return b.Compile(ctx, project, earlier.Framework)
	}
	build := &Build{Project: project}
	// Limited to one framework, a restore would force it on the projects that this one refers to.
	err := b.msbuild(ctx, build, proto.FailureRestore, "restore", "-getProperty:TargetFramework,TargetFrameworks")
	if err != nil || build.Failure != "" {
		return build, err
	}
	frameworks := cmp.Or(build.Properties["TargetFrameworks"], build.Properties["TargetFramework"])
	build.Framework = chooseFramework(frameworks, cmp.Or(preferred, b.sdk.repo().Recipe.GetFramework()), b.sdk.Attempt.Job.Probe.Dotnet)
	if build.Framework == "" {
		b.sdk.Attempt.Logf("%s targets %q, and none of that runs here", project, frameworks)
		return build, nil
	}
	return b.Compile(ctx, project, build.Framework)
}

// Compile builds a project that is restored on this bench.
func (b *Bench) Compile(ctx context.Context, project, framework string) (*Build, error) {
	build := &Build{Project: project, Framework: framework}
	return build, b.msbuild(ctx, build, proto.FailureCompile, "build", "--no-restore", "--framework", framework, "-target:Build",
		"-getItem:Compile",
		"-getProperty:TargetPath,IsTestProject,IsTestingPlatformApplication,RunSettingsFilePath,VSTestSetting,ProjectAssetsFile,"+
			trx.BridgeProperty)
}

// msbuild runs a command that also prints properties, which saves starting the SDK to ask for them.
func (b *Bench) msbuild(ctx context.Context, build *Build, failure, verb string, args ...string) error {
	r, err := b.run(ctx, ".", append([]string{"dotnet", verb, "./" + build.Project, oneProcess}, args...)...)
	var printed struct {
		Properties map[string]string
		Items      struct{ Compile []struct{ FullPath string } }
	}
	switch start := max(0, bytes.LastIndex(r.Stdout, []byte("{\n  \"Properties\""))); {
	case err != nil:
		return err
	case r.TimedOut:
		build.Failure, build.Detail = proto.FailureTimeout, "dotnet "+verb+": "+explain(r)
	case r.Code != 0 || json.NewDecoder(bytes.NewReader(r.Stdout[start:])).Decode(&printed) != nil:
		build.Failure, build.Detail, build.Missing = failure, explain(r), missingNames(string(r.Stderr)+string(r.Stdout))
	}
	build.Properties = printed.Properties
	for _, item := range printed.Items.Compile {
		build.Compiled = append(build.Compiled, strings.TrimPrefix(item.FullPath, b.workInBox+"/"))
	}
	return nil
}

// Compiles builds a solution offline, and returns why that failed, or "".
func (b *Bench) Compiles(ctx context.Context, solution string) (why string, timedOut bool, err error) {
	r, err := b.run(ctx, ".", "dotnet", "build", "./"+solution, oneProcess)
	if err != nil || (r.Code == 0 && !r.TimedOut) {
		return "", false, err
	}
	return explain(r), r.TimedOut, nil
}

// Test runs all the tests of a built project, once. settings is the tree whose global.json the bench has.
// It has a box to itself, so nothing that a build left running can write its report.
func (b *Bench) Test(ctx context.Context, build *Build, settings *Tree) (trx.Run, error) {
	b, err := b.afterBuild()
	if err != nil {
		return trx.Run{}, err
	}
	dir := path.Dir(build.Project)
	runner := trx.Choose(settings.GlobalJSON(dir), build.Properties[trx.BridgeProperty], build.is("IsTestingPlatformApplication"),
		b.read(build.Properties["ProjectAssetsFile"]))
	if !b.enterable(dir) { // the sandbox would take the blame
		return trx.Run{Report: &trx.Report{Unreadable: "the build removed the project's folder"}}, nil
	}
	if err := b.open(ctx); err != nil {
		return trx.Run{}, err
	}
	folder := filepath.Join(filepath.Base(b.Temp()), "results-"+rand.Text())
	results := b.box.Path(filepath.Join(string(b.Dir), folder))
	var args []string
	switch runner.Platform {
	case trx.VSTest:
		// Given the assembly, the SDK leaves MSBuild out, and so any target that would write a report in the tests' place.
		args = []string{"vstest", b.inBox(".", build.Properties["TargetPath"]), "--logger:trx", "--ResultsDirectory:" + results}
		if file := cmp.Or(build.Properties["VSTestSetting"], build.Properties["RunSettingsFilePath"]); file != "" {
			args = append(args, "--Settings:"+b.inBox(dir, file))
		}
	case trx.Bridge:
		args = runner.Args(path.Base(build.Project), build.Framework, results, "-p:"+trx.BridgeProperty+"=true")
	default:
		args = runner.Args(path.Base(build.Project), build.Framework, results)
	}
	r, err := b.run(ctx, dir, append([]string{"dotnet"}, args...)...)
	err = cmp.Or(err, b.Stop())
	if err != nil {
		return trx.Run{}, err
	}
	report, err := trx.Read(string(b.Dir), folder)
	return trx.Run{Platform: runner.Platform, Exit: r.Code, TimedOut: r.TimedOut, Report: report}, err
}

// enterable reports whether a command can start in a folder of the workspace. The bench must be stopped.
func (b *Bench) enterable(dir string) bool {
	at := string(b.Dir)
	for name := range strings.SplitSeq(path.Join(filepath.Base(b.Work()), dir), "/") {
		at = filepath.Join(at, name)
		if info, err := os.Lstat(at); err != nil || !info.IsDir() || info.Mode()&0o100 == 0 {
			return false
		}
	}
	return true
}

// inBox returns the whole path of a file that a project in dir names.
func (b *Bench) inBox(dir, file string) string {
	file = proto.CleanPath(file)
	if path.IsAbs(file) {
		return file
	}
	return path.Join(b.workInBox, dir, file)
}

// Sums stops the bench, and returns a hash of each of these files of its workspace.
func (b *Bench) Sums(files []string) (map[string]string, error) {
	b, err := b.afterBuild()
	sums := map[string]string{}
	for _, file := range files {
		sums[file] = proto.Hash(b.read(file))
	}
	return sums, err
}

// read returns a file that a build wrote in the workspace, or nothing. The bench must be stopped.
func (b *Bench) read(file string) []byte {
	root, err := os.OpenRoot(string(b.Dir))
	if err != nil {
		return nil
	}
	defer root.Close()
	f, err := root.OpenFile(filepath.Join(filepath.Base(b.Work()), strings.TrimPrefix(file, b.workInBox+"/")),
		os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, sandbox.MaxOutput))
	return data
}

var errorLine = regexp.MustCompile(`(?m)^[ \t]*(.*\berror ?\w*: .*?)(?: \[[^\[\]\n]*\])?\r?$`)

// explain says why a command of the SDK failed: its first errors, else how it ended.
func explain(r sandbox.Result) string {
	var lines []string
	for _, m := range errorLine.FindAllSubmatch(slices.Concat(r.Stderr, r.Stdout), 3) {
		if line := proto.Text(string(m[1][:min(len(m[1]), 500)])); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 || r.TimedOut || r.OutOfMemory {
		return proto.Text(r.Describe())
	}
	return strings.Join(lines, "\n")
}

// absences are the compiler's errors for what does not exist, and how to name it from their words.
var absences = []struct {
	pattern *regexp.Regexp
	name    string
}{
	{regexp.MustCompile(`error CS(?:0117|1061|1929): '([^']+)' does not contain a definition for '([^']+)'`), "$1.$2"},
	{regexp.MustCompile(`error CS(?:0103|0246): The (?:type or namespace )?name '([^']+)'`), "$1"},
	{regexp.MustCompile(`error CS(?:0234|0426): The type (?:or namespace )?name '([^']+)' does not exist in the \w+ '([^']+)'`), "$2.$1"},
	{regexp.MustCompile(`error CS1739: The best overload for '([^']+)' does not have a parameter named '([^']+)'`), "$1($2:)"},
	{regexp.MustCompile(`error CS1501: No overload for method '([^']+)' takes (\d+) arguments`), "$1 with $2 arguments"},
	{regexp.MustCompile(`error CS1729: '([^']+)' does not contain a constructor that takes (\d+) arguments`), "new $1 with $2 arguments"},
	{regexp.MustCompile(`error CS0115: '([^']+)': no suitable method found to override`), "$1"},
}

// missingNames returns the names that a compiler's output says do not exist, sorted.
func missingNames(output string) []string {
	var names []string
	for _, absence := range absences {
		for _, match := range absence.pattern.FindAllStringSubmatchIndex(output, -1) {
			names = append(names, proto.Text(string(absence.pattern.ExpandString(nil, absence.name, output, match))))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

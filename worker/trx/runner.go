package trx

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
)

// Platform is what runs the tests behind `dotnet test`.
type Platform string

// The platforms. Bridge is Microsoft.Testing.Platform started through VSTest's command line.
const (
	VSTest Platform = "vstest"
	MTP    Platform = "mtp"
	Bridge Platform = "bridge"
	// Command is a recipe's own test command, whose exit statuses may mean anything but 0.
	Command Platform = "command"
)

// BridgeProperty is the MSBuild property that [Detect] needs, evaluated after the restore.
const BridgeProperty = "TestingPlatformDotnetTestSupport"

// Env must be in the environment of `dotnet test`: only its message tells that VSTest aborted a run.
const Env = "DOTNET_CLI_UI_LANGUAGE=en"

// Runner is how one project's tests are run.
type Runner struct {
	Platform Platform
	// XunitReport says that only xunit v3's own TRX writer is there.
	XunitReport bool
}

// stringOrComment finds the comments that global.json may contain, and the strings in which they are none.
var stringOrComment = regexp.MustCompile(`(?s)("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/`)

// WithoutComments returns a global.json without its comments and its byte order mark.
func WithoutComments(globalJSON []byte) []byte {
	return stringOrComment.ReplaceAll(bytes.TrimPrefix(globalJSON, []byte("\uFEFF")), []byte("$1"))
}

// Detect chooses the runner from the global.json that applies to the command's working directory
// (nil if none), the value of [BridgeProperty], and the project's project.assets.json.
func Detect(globalJSON []byte, bridge string, assets []byte) Runner {
	var global struct{ Test struct{ Runner string } }
	_ = json.Unmarshal(WithoutComments(globalJSON), &global) // the SDK reports a broken file better
	r := Runner{Platform: VSTest}
	switch {
	case strings.EqualFold(global.Test.Runner, "Microsoft.Testing.Platform"):
		r.Platform = MTP
	case strings.EqualFold(strings.TrimSpace(bridge), "true"):
		r.Platform = Bridge
	default:
		return r
	}
	assets = bytes.ToLower(assets)
	r.XunitReport = bytes.Contains(assets, []byte(`"xunit.v3`)) && !bytes.Contains(assets, []byte(`"microsoft.testing.extensions.trxreport/`))
	return r
}

// Choose is [Detect] for all that a project can be. application says that it is one of Microsoft.Testing.Platform.
// With [VSTest], the project's output must have a test host, whether or not it refers to one.
func Choose(globalJSON []byte, bridge string, application bool, assets []byte) Runner {
	assets = bytes.ToLower(assets)
	has := func(name string) bool { return bytes.Contains(assets, []byte(`"microsoft.`+name+`/`)) }
	if application && has("testing.platform.msbuild") && !has("testplatform.testhost") {
		bridge = "true" // VSTest could not start it
	}
	r := Detect(globalJSON, bridge, assets)
	// NUnit and MSTest.TestAdapter bring no TRX writer to that platform, but they are adapters of VSTest too.
	if !r.XunitReport && !has("testing.extensions.trxreport") && has("testing.extensions.vstestbridge") {
		return Runner{Platform: VSTest}
	}
	return r
}

// Args returns the arguments of `dotnet` that run all the tests of a built project for one framework.
// results is an absolute path to a new folder. Reports keep their default names, so that none replaces another.
// Properties, such as -p:Name=value, go where the platform reads them.
func (r Runner) Args(project, framework, results string, properties ...string) []string {
	args := []string{"test"}
	if r.Platform == MTP {
		args = append(args, "--project")
	}
	if strings.HasPrefix(project, "-") || strings.HasPrefix(project, "@") {
		project = "./" + project
	}
	args = append(append(args, project, "--no-build"), properties...)
	if framework != "" {
		args = append(args, "--framework", framework)
	}
	switch r.Platform {
	case VSTest:
		return append(args, "--logger", "trx", "--results-directory", results)
	case Bridge:
		args = append(args, "-p:TestingPlatformCaptureOutput=false", "--")
	}
	if r.XunitReport {
		return append(args, "--report-xunit-trx", "--results-directory", results)
	}
	return append(args, "--report-trx", "--results-directory", results)
}

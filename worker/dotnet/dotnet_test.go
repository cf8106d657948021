package dotnet

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/internal/git"
	"assay/internal/testenv"
	"assay/worker/sandbox"
)

func treeOf(t *testing.T, files map[string]string) *Tree {
	repo := testenv.NewRepo(t)
	tree, err := ReadTree(t.Context(), git.Repo(repo.Dir), repo.Commit("Start", files))
	testenv.Check(t, err)
	return tree
}

func TestTellsTestsFromSource(t *testing.T) {
	tree := treeOf(t, map[string]string{
		"src/Testcontainers/Testcontainers.csproj": "", "src/Latest/Latest.csproj": "", "src/Shop.Tests/Shop.Tests.csproj": "",
		"test/Helpers/Helpers.csproj": "", "x/My.TestAdapter/My.TestAdapter.csproj": "",
		"checks/Checks.csproj": `<PackageReference Include="Microsoft.NET.Test.Sdk" />`,
		"src/Small.sln":        `"Latest\Latest.csproj"`, "src/All.sln": `"Latest\Latest.csproj" "..\checks\Checks.csproj"`,
		"src/a/Deep.slnx": "",
	})
	got, want := tree.TestProjects(nil), []string{"checks/Checks.csproj", "src/Shop.Tests/Shop.Tests.csproj", "test/Helpers/Helpers.csproj"}
	if !slices.Equal(got, want) {
		t.Errorf("test projects %q, want %q", got, want)
	}
	for file, want := range map[string]bool{
		"src/Testcontainers/TestHelper.cs": false, "Directory.Build.props": false, "src/Latest/tests/A.cs": false,
		"test/shared/A.cs": true, "checks/a/b.snap": true, "x/My.TestAdapter/Run.cs": true,
	} {
		if tree.IsTestFile(file) != want {
			t.Errorf("%s is a test file: want %v", file, want)
		}
	}
	if s := tree.Solution(nil); s != "src/All.sln" || !tree.lists(s, "checks/Checks.csproj") || tree.lists(s, "test/Helpers/Helpers.csproj") {
		t.Errorf("the solution is %s, or its projects are misread", s)
	}
}

func TestUnpinningKeepsTheRest(t *testing.T) {
	files := treeOf(t, map[string]string{
		"a/global.json": "\uFEFF{ // pinned\n\"sdk\": {\"version\": \"8.0.100\",}, /* x */ \"test\": {\"runner\": \"a//b,}\"},\n}",
		"global.json":   `{"msbuild-sdks": {}}`,
	}).Unpinned()
	if got := strings.Join(strings.Fields(string(files["a/global.json"].Data)), ""); len(files) != 1 || got != `{"test":{"runner":"a//b,}"}}` {
		t.Errorf("%d files, and %s", len(files), got)
	}
}

func TestChoosesTheNewestFrameworkThatRuns(t *testing.T) {
	for list, want := range map[string]string{
		"net48;net10.0;net9.0": "net10.0", "netcoreapp3.1; net11.0": "netcoreapp3.1", "net8.0-windows;netstandard2.0;net4.7;": "",
		"net8.0;net6.0":     "net6.0",
		"net47;net60;net50": "net60", "net60;net8.0": "net8.0",
	} {
		if got := chooseFramework(list, "net6.0", "10.0.100"); got != want {
			t.Errorf("%s: %q, want %q", list, got, want)
		}
	}
}

func TestReadsTheCompilersErrors(t *testing.T) {
	const output = `T.cs(5,9): error CS0117: 'Cart' does not contain a definition for 'Total' [T.csproj::TargetFramework=net10.0]
T.cs(6,9): error CS0246: The type or namespace name 'Coupon' could not be found (are you missing a using directive?) [T.csproj]
T.cs(7,9): error CS1739: The best overload for 'Add' does not have a parameter named 'count' [T.csproj]
T.cs(8,9): error CS8602: Dereference of a possibly null reference. [T.csproj]
`
	if got, want := missingNames(output), []string{"Add(count:)", "Cart.Total", "Coupon"}; !slices.Equal(got, want) {
		t.Errorf("missing %q, want %q", got, want)
	}
	if got := explain(sandbox.Result{Stderr: []byte(output)}); !strings.HasPrefix(got,
		"T.cs(5,9): error CS0117: 'Cart' does not contain a definition for 'Total'\n") {
		t.Errorf("explained as %q", got)
	}
}

func TestLayWritesThroughNoLink(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	testenv.Check(t, os.Symlink(outside, filepath.Join(dir, "code")))
	testenv.Check(t, os.Symlink(filepath.Join(outside, "f"), filepath.Join(dir, "global.json")))
	testenv.Check(t, Lay(dir, map[string]File{"code/global.json": {[]byte("{}"), 0o644}, "global.json": {[]byte("{}"), 0o644}}))
	written, _ := os.ReadDir(outside)
	if data, _ := os.ReadFile(filepath.Join(dir, "code", "global.json")); len(written) > 0 || string(data) != "{}" {
		t.Errorf("wrote %v outside, and %q inside", written, data)
	}
}

func TestLanguagesOfACommitsDay(t *testing.T) {
	for _, c := range []struct{ date, pinned, want string }{
		{"2022-11-11", "6.0.100", "10.0 11.0 12.0"},
		{"2022-10-04", "", "10.0 9.0 11.0"},
		{"2025-03-01", "", "13.0 12.0"},
		{"2019-03-01", "2.1.4", "7.3 8.0"},
		{"2026-12-01", "10.0.100", ""},
	} {
		date, _ := time.Parse(time.DateOnly, c.date)
		if got := strings.Join(languagesOf(date, c.pinned, "10.0.100"), " "); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestCommitsThatDifferInCodeShareARestore(t *testing.T) {
	inputs := func(project, code string) string {
		return treeOf(t, map[string]string{"A.csproj": project, "A.cs": code}).restoreInputs(nil)
	}
	if inputs("a", "x") != inputs("a", "y") || inputs("a", "x") == inputs("b", "x") {
		t.Error("a restore must depend on the project file, and not on the code")
	}
}

func TestADisplacedFrameworkIsNamedOnce(t *testing.T) {
	tree := &Tree{build: map[string]string{"a.csproj": `net6.0;net8.0 <PackageDownload Include="x"/> lib/net60/a.dll net11.0`}}
	if got := tree.displacedFrameworks("10.0.100"); !slices.Equal(got, []string{"net6.0", "net8.0"}) {
		t.Errorf("%q", got)
	}
}

package dotnet

import (
	"archive/zip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/git"
	"assay/internal/testenv"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/cache"
	"assay/worker/feed"
	"assay/worker/sandbox"
	"assay/worker/workspace"
)

// folderFeed returns a folder with version 2.0.0 of the empty package Shells.
func folderFeed(t *testing.T) string {
	dir := t.TempDir()
	file, err := os.Create(filepath.Join(dir, "Shells.2.0.0.nupkg"))
	testenv.Check(t, err)
	archive := zip.NewWriter(file)
	spec, err := archive.Create("Shells.nuspec")
	testenv.Check(t, err)
	fmt.Fprint(spec,
		`<package><metadata><id>Shells</id><version>2.0.0</version><authors>a</authors><description>d</description></metadata></package>`)
	testenv.Check(t, errors.Join(archive.Close(), file.Close()))
	return dir
}

func TestAFeedThatDoesNotAnswerNeverRejectsACommit(t *testing.T) {
	testenv.Slow(t)
	testenv.Tool(t, "dotnet")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(map[string]int{"/gone/index.json": http.StatusNotFound, "/private/index.json": http.StatusForbidden}[r.URL.Path])
	}))
	t.Cleanup(server.Close)
	source := func(name string) string {
		return fmt.Sprintf(`<add key=%q value="%s/%[1]s/index.json" allowInsecureConnections="true" />`, name, server.URL)
	}
	const mapped = `<packageSourceMapping><packageSource key="gone"><package pattern="Shells" /></packageSource>
<packageSource key="own"><package pattern="*" /></packageSource></packageSourceMapping>`
	const restores, rejected = "", "does not restore"
	for name, c := range map[string]struct {
		worker, repo, mapping, property, version string
		replace                                  bool
		// want is a reason for which the attempt is lost, or one of the constants. named is the feed that the error or a warning names.
		want, named string
	}{
		"an extra feed is left out":       {repo: source("gone"), version: "2.*", want: restores, named: "/gone/"},
		"so is one that only NuGet finds": {repo: source("private"), version: "2.*", want: restores, named: "/private/"},
		"and one in a project":            {property: server.URL + "/gone/index.json", version: "2.*", want: restores, named: "/gone/"},
		"its mapping binds":               {repo: source("gone"), mapping: mapped, version: "2.0.0", want: proto.ReasonFeed, named: "/gone/"},
		"another version will not do":     {repo: source("gone"), version: "1.0.0", want: proto.ReasonFeed, named: "/gone/"},
		"the worker's own is required":    {worker: source("gone"), version: "2.0.0", want: proto.ReasonFeed, named: "/gone/"},
		"the worker's feeds replace all": {repo: "<clear />" + source("gone"), mapping: mapped, version: "2.0.0", replace: true,
			want: restores},
		"a package that no feed has counts": {version: "3.0.0", want: rejected},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const project = "test/A.Tests/A.Tests.csproj"
			repo, home, folder := testenv.NewRepo(t), testenv.TempDir(t), folderFeed(t)
			commit := repo.Commit("Start", map[string]string{
				"NuGet.Config": "<configuration><packageSources>" + c.repo + "</packageSources>" + c.mapping + "</configuration>",
				project: fmt.Sprintf(`<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework>
<RestoreAdditionalProjectSources>%s</RestoreAdditionalProjectSources></PropertyGroup>
<ItemGroup><PackageReference Include="Shells" Version=%q /></ItemGroup></Project>`, c.property, c.version),
			})
			testenv.Write(t, folder, map[string]string{
				"feeds.config": `<configuration><packageSources><add key="own" value="." />` + c.worker + "</packageSources></configuration>",
			})
			var said string
			job := &proto.Job{Task: &proto.Task{Repo: &proto.Repo{Name: "a", Id: "a", Url: repo.Dir}}, Probe: &proto.Probe{Dotnet: "10.0.100"}}
			sdk := &SDK{
				Attempt: attempt.New(job), Sandbox: sandbox.Processes{}, NuGetConfig: filepath.Join(folder, "feeds.config"), ReplaceFeeds: c.replace,
				Feeds: &feed.Checker{Warn: func(text string) { said = text }},
				Workspaces: &workspace.Manager{
					Mirrors: git.MirrorsIn(home), ScratchDir: filepath.Join(home, "scratch"),
					Cache: &cache.Cache{Dir: filepath.Join(home, "cache"), MaxBytes: 1 << 30},
				},
			}
			tree, err := sdk.Tree(t.Context(), commit)
			testenv.Check(t, err)
			got := restores
			switch packages, err := sdk.Restore(t.Context(), tree, []string{project}); {
			case err == nil:
				packages.Release()
			case errors.Is(err, ErrNoRestore):
				got = rejected
			default:
				got, said = attempt.Classify(err, "error").Reason, err.Error()
			}
			if got != c.want || !strings.Contains(said, c.named) || (c.named == "") != (said == "") {
				t.Errorf("%q, saying %q; want %q, naming %q\n%s", got, said, c.want, c.named, sdk.Attempt.Artifacts()["log"])
			}
		})
	}
}

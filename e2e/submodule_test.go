package e2e

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/testenv"
)

const gitServerPassword = "pass-4f1c9e"

// gitServer serves repositories on loopback. Those under /private/ need the password.
type gitServer struct {
	t        *testing.T
	url, dir string
}

func newGitServer(t *testing.T) *gitServer {
	dir := t.TempDir()
	backend := &cgi.Handler{
		Path: testenv.Tool(t, "git"), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"},
		Stderr: io.Discard,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); strings.HasPrefix(r.URL.Path, "/private/") && password != gitServerPassword {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return &gitServer{t, server.URL, dir}
}

func (s *gitServer) publish(repo *testenv.Repo, path string) {
	repo.Git("clone", "--quiet", "--bare", ".", filepath.Join(s.dir, path))
}

// library publishes a repository with one file, and returns the commit before its last.
func (s *gitServer) library(path string, prepare func(*testenv.Repo)) string {
	repo := testenv.NewRepo(s.t)
	if prepare != nil {
		prepare(repo)
	}
	pinned := repo.Commit("Pinned", map[string]string{"Lib.cs": path + "\n"})
	repo.Commit("Later", map[string]string{"Lib.cs": "later\n"})
	s.publish(repo, path)
	return pinned
}

func pinSubmodule(t *testing.T, repo *testenv.Repo, path, url, commit string) {
	testenv.Check(t, os.MkdirAll(filepath.Join(repo.Dir, path), 0o755))
	repo.Git("config", "--file", ".gitmodules", "submodule."+path+".path", path)
	repo.Git("config", "--file", ".gitmodules", "submodule."+path+".url", url)
	repo.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+","+path)
}

// lookAtSubmodules runs an arm that notes each submodule's file and whole history, and copies all else that it can see.
func lookAtSubmodules(b *armBench, url string, want ...string) {
	b.t.Helper()
	b.sweep(fmt.Sprintf(`look: {kind: command, files: [look], run: ["{{arm}}/look", %q]}`, b.Dir), "arms: [look]")
	b.Write(map[string]string{
		"corpus.yaml": fmt.Sprintf("repos: [{name: shop, url: %q, changes: [%q]}]", url, b.heads[0]),
		"look": `#!/bin/sh
for file in $(find . -name Lib.cs | sort); do
  (cd "${file%/*}"; echo $file $(cat Lib.cs) $(git cat-file --batch-all-objects --batch-check | grep -c commit) $(git remote))
done > "$1/seen"
git status --porcelain >> "$1/seen"
{ env; find . "$HOME" -type f -exec cat {} +; } > "$1/all"
echo Cart.cs
`})
	b.run(0)
	if got := strings.Join(b.lines("seen"), "\n"); got != strings.Join(want, "\n") {
		b.t.Errorf("the subject saw:\n%s\nwant:\n%s", got, strings.Join(want, "\n"))
	}
}

func TestSubmodulesOfAPublicRepository(t *testing.T) {
	t.Parallel()
	b, server := newArmBench(t), newGitServer(t)
	deep := server.library("deep.git", nil)
	pinSubmodule(t, b.repo, "ext/open", server.url+"/open.git", server.library("open.git", func(r *testenv.Repo) {
		pinSubmodule(t, r, "deep", "../deep.git", deep)
	}))
	pinSubmodule(t, b.repo, "closed", server.url+"/private/closed.git", server.library("private/closed.git", nil))
	pinSubmodule(t, b.repo, "gone", server.url+"/gone.git", deep)
	pinSubmodule(t, b.repo, "folder", filepath.Join(server.dir, "deep.git"), deep) // a stranger's file may not name ours
	b.shop("Price the cart")
	server.publish(b.repo, "shop.git")
	b.Env = append(b.Env, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=credential.helper",
		"GIT_CONFIG_VALUE_0=!echo username=me; echo password="+gitServerPassword+" #")

	lookAtSubmodules(b, server.url+"/shop.git", "./closed/Lib.cs private/closed.git 1", "./ext/open/Lib.cs open.git 1",
		"./ext/open/deep/Lib.cs deep.git 1")
	shown := b.Run(0, "show", b.jobID("look", 0)).Stdout
	if !strings.Contains(shown, "submodule shop/gone is left empty") || !strings.Contains(shown, "submodule shop/folder is left empty") {
		t.Errorf("the log does not name the empty submodules:\n%s", shown)
	}
	wantBundles(b, 2) // the private one and the relative one
	wantNoGitPassword(b, shown)
}

func TestSubmodulesOfAPrivateRepository(t *testing.T) {
	t.Parallel()
	b, server := newArmBench(t), newGitServer(t)
	pinned := server.library("private/lib.git", nil)
	pinSubmodule(t, b.repo, "lib", "../lib.git", pinned)
	pinSubmodule(t, b.repo, "gone", "../gone.git", pinned)
	b.shop("Price the cart")
	server.publish(b.repo, "private/shop.git")

	lookAtSubmodules(b, strings.Replace(server.url, "://", "://me:"+gitServerPassword+"@", 1)+"/private/shop.git",
		"./lib/Lib.cs private/lib.git 1")
	wantBundles(b, 2)
	wantNoGitPassword(b, b.Run(0, "show", b.jobID("look", 0)).Stdout)
}

func TestSubmodulesOfALocalClone(t *testing.T) {
	t.Parallel()
	b, server := newArmBench(t), newGitServer(t)
	pinSubmodule(t, b.repo, "beside", filepath.Join(server.dir, "beside.git"), server.library("beside.git", nil))
	server.library("inside.git", nil)
	b.repo.Git("submodule", "--quiet", "add", server.url+"/inside.git", "inside")
	testenv.Check(t, os.RemoveAll(filepath.Join(server.dir, "inside.git")))
	b.shop("Price the cart")

	lookAtSubmodules(b, b.repo.Dir, "./beside/Lib.cs beside.git 1", "./inside/Lib.cs later 2")
}

func assertInLedger(b *armBench, statements string) {
	b.t.Helper()
	for _, v := range b.Env {
		if url, ok := strings.CutPrefix(v, "ASSAY_DATABASE_URL="); ok {
			testenv.Exec(b.t, url, "DO $$ DECLARE name text; hits int; BEGIN "+statements+" END $$")
		}
	}
}

func wantBundles(b *armBench, n int) {
	b.t.Helper()
	assertInLedger(b, fmt.Sprintf(`SELECT count(*) INTO hits FROM bundles; ASSERT hits = %d, hits || ' bundles';`, n))
}

// wantNoGitPassword searches what was shown, what the subject could see, the user's home and every row.
func wantNoGitPassword(b *armBench, shown string) {
	b.t.Helper()
	if strings.Contains(shown+armFileText(b.t, filepath.Join(b.Dir, "all")), gitServerPassword) {
		b.t.Error("the password reached the subject or its log")
	}
	testenv.Check(b.t, filepath.WalkDir(b.Home, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(armFileText(b.t, file), gitServerPassword) {
			b.t.Errorf("the password is in %s", file)
		}
		return err
	}))
	assertInLedger(b, fmt.Sprintf(`FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = current_schema() LOOP
		EXECUTE format('SELECT count(*) FROM %%I r WHERE r::text ~ %%L', name, '%s|%[1]x') INTO hits;
		ASSERT hits = 0, 'the password is in ' || name;
	END LOOP;`, gitServerPassword))
}

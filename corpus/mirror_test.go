package corpus_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"assay/corpus"
	"assay/internal/git"
	"assay/internal/testenv"
)

// serveGit serves a repository on loopback, to those who know the password if there is one, and counts requests.
func serveGit(t *testing.T, r *testenv.Repo, password string) (url string, requests *atomic.Int32) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull) // no credential helper may keep the password
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("no_proxy", "127.0.0.1")
	backend := &cgi.Handler{
		Path: testenv.Tool(t, "git"), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + r.Dir, "GIT_HTTP_EXPORT_ALL=1"},
	}
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		requests.Add(1)
		if _, given, _ := req.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, req)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/.git", requests
}

func TestARepositoryIsMirroredOnce(t *testing.T) {
	r := testenv.NewRepo(t)
	edit(r, "Start", "A.cs")
	head := edit(r, "First", "A.cs", "B.cs")
	url, requests := serveGit(t, r, "")
	l := corpus.Locator{Mirrors: git.MirrorsIn(t.TempDir())}
	const manifest = "repos: [{name: r, url: %q, commit: %q}]"
	source, changes := readChanges(t, l, fmt.Sprintf(manifest, url, head))
	if len(changes) != 1 || source.Proto().Url != url || requests.Swap(0) == 0 {
		t.Fatalf("got %+v from %v", changes, source.Proto())
	}
	readChanges(t, l, fmt.Sprintf(manifest, url, head))
	readChanges(t, corpus.Locator{Clones: map[string]string{"r": r.Dir}}, fmt.Sprintf(manifest, url, head))
	if n := requests.Load(); n != 0 {
		t.Errorf("%d requests, with the commit in a mirror or a clone", n)
	}
	_, changes = readChanges(t, l, fmt.Sprintf(manifest, url, edit(r, "Second", "A.cs", "B.cs")))
	if len(changes) != 2 {
		t.Errorf("a newer commit was not fetched: %+v", changes)
	}
	_, changes = readChanges(t, l, fmt.Sprintf("repos: [{name: r, url: %q, changes: [%s, %s]}]", url, strings.Repeat("a", 40), head))
	if changes[0].Absent == "" || changes[1].Title != "First" {
		t.Errorf("with a commit that the server lacks: %+v", changes)
	}
}

func TestACredentialIsNeverStoredOrPrinted(t *testing.T) {
	r := testenv.NewRepo(t)
	edit(r, "Start", "A.cs")
	edit(r, "First", "A.cs", "B.cs")
	url, _ := serveGit(t, r, "sesame")
	home := t.TempDir()
	l := corpus.Locator{Mirrors: git.MirrorsIn(home)}
	var seen strings.Builder
	for _, password := range []string{"sesame-wrong", "sesame%zz", "sesame"} {
		c, err := corpus.FromArguments(strings.Replace(url, "://", "://user:"+password+"@", 1))
		testenv.Check(t, err)
		source, err := l.Open(t.Context(), c.Repos[0])
		if (err == nil) != (password == "sesame") || (err == nil && source.Public) {
			t.Fatalf("with %s: %+v, %v", password, source, err)
		} else if err == nil {
			fmt.Fprintln(&seen, source.Proto())
		}
		fmt.Fprintln(&seen, err, c.Listing())
		testenv.Check(t, c.WriteManifest(&seen, "", true))
	}
	testenv.Check(t, filepath.WalkDir(home, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		if strings.Contains(path+string(data), "sesame") {
			t.Errorf("the password is in %s", path)
		}
		return err
	}))
	if strings.Contains(seen.String(), "sesame") {
		t.Errorf("the password is in:\n%s", &seen)
	}
}

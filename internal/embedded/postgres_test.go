package embedded_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"assay/internal/embedded"
	"assay/internal/testenv"
)

// orphanHome makes this program start the server of a home and exit without a word, as a killed command does.
const orphanHome = "ASSAY_TEST_ORPHAN_HOME"

func TestOneServerServesAHome(t *testing.T) {
	if home := os.Getenv(orphanHome); home != "" {
		fmt.Print(start(t, home).URL)
		os.Exit(3)
	}
	installed(t)
	// A path that is too long for a socket, which under root the server's account cannot enter.
	home := filepath.Join(t.TempDir(), strings.Repeat("long name ", 12))
	testenv.Check(t, os.Mkdir(home, 0o700))

	shares, errs := make([]*embedded.Postgres, 3), make([]error, 3)
	var starting sync.WaitGroup
	for i := range shares {
		starting.Go(func() { shares[i], errs[i] = embedded.StartPostgres(t.Context(), home, func(string) {}) })
	}
	starting.Wait()
	for _, err := range errs {
		testenv.Check(t, err)
	}
	testenv.Exec(t, shares[0].URL, "CREATE TABLE kept ()")
	for _, share := range shares {
		testenv.Exec(t, shares[0].URL, "TABLE kept")
		testenv.Check(t, share.Close())
	}
	expectStopped(t, shares[0].URL)

	killed := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	killed.Env = append(os.Environ(), orphanHome+"="+home)
	orphan, _ := killed.Output()
	adopted := start(t, home)
	if adopted.URL != string(orphan) {
		t.Errorf("another server was started in place of the orphan, whose command said %q", orphan)
	}
	testenv.Exec(t, adopted.URL, "TABLE kept")
	testenv.Check(t, adopted.Close())
	expectStopped(t, adopted.URL)
}

func TestDataOfAnotherMajorVersionIsRefused(t *testing.T) {
	have := installed(t)
	t.Setenv("ASSAY_POSTGRES_BIN", have.Bin)
	home, other := t.TempDir(), strconv.Itoa(have.Major+1)
	testenv.Write(t, home, map[string]string{"postgres/cluster/data/PG_VERSION": other + "\n"})
	_, err := embedded.StartPostgres(t.Context(), home, func(string) {})
	if err == nil || !strings.Contains(err.Error(), "made by Postgres "+other) {
		t.Fatalf("got %v, want a refusal that names the data's version", err)
	}
}

func TestADownloadIsCheckedAndKept(t *testing.T) {
	have := installed(t)
	major, jar := strconv.Itoa(have.Major), jarOf(t, have.Bin)
	var served []byte
	var mu sync.Mutex
	var hasChecksum atomic.Bool
	const artifact = `embedded-postgres-binaries-\w+-\w+(-alpine)?`
	mavenPath := regexp.MustCompile(`^/io/zonky/test/postgres/` + artifact + `/` + major + `\.[\d.]+/` + artifact + `-` + major + `\.`)
	serve := func(data []byte) { mu.Lock(); served = data; mu.Unlock() }
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if served != nil && strings.HasSuffix(r.URL.Path, ".jar.sha256") && hasChecksum.Load() {
			fmt.Fprintf(w, "%x\n", sha256.Sum256(jar))
			return
		}
		if served == nil || !strings.HasSuffix(r.URL.Path, ".jar") || !mavenPath.MatchString(r.URL.Path) {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(served)
	}))
	defer mirror.Close()
	t.Setenv("ASSAY_POSTGRES_MIRROR", mirror.URL)
	root, err := os.MkdirTemp("/tmp", "assay-test-download-") // under root, the server's account must reach it
	testenv.Check(t, err)
	defer os.RemoveAll(root)
	testenv.Check(t, os.Chmod(root, 0o755))
	dir := filepath.Join(root, major)

	for what, bad := range map[string][]byte{"absent": nil, "cut short": jar[:len(jar)/2]} {
		serve(bad)
		if _, err := embedded.Download(t.Context(), dir, major); err == nil {
			t.Fatalf("a download that is %s was accepted", what)
		}
	}
	hasChecksum.Store(true)
	serve(append(slices.Clone(jar), 0)) // still a valid archive
	if _, err := embedded.Download(t.Context(), dir, major); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Fatalf("an altered download: %v", err)
	}
	serve(jar)
	_, err = embedded.Download(t.Context(), dir+"-checked", major)
	testenv.Check(t, err)
	hasChecksum.Store(false)
	_, err = embedded.Download(t.Context(), dir, major)
	testenv.Check(t, err)
	serve(nil)
	bin, err := embedded.Download(t.Context(), dir, major)
	testenv.Check(t, err)

	t.Setenv("ASSAY_POSTGRES_BIN", bin)
	server := start(t, t.TempDir())
	testenv.Exec(t, server.URL, "SELECT")
	testenv.Check(t, server.Close())
}

func TestAServerOnPathIsFoundUnlessAnotherFolderIsNamed(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{
		"new/postgres": "#!/bin/sh\necho 'postgres (PostgreSQL) 99.1'", "new/initdb": "",
		"old/postgres": "#!/bin/sh\necho 'postgres (PostgreSQL) 13.9'", "old/initdb": "",
	})
	t.Setenv("ASSAY_POSTGRES_BIN", "")
	t.Setenv("PATH", dir+"/old:"+dir+"/new")
	if found := embedded.FindPostgres(t.Context()); len(found) == 0 || found[0] != (embedded.Installation{Bin: dir + "/new", Major: 99}) {
		t.Errorf("found %v, want the newest first", found)
	}
	t.Setenv("ASSAY_POSTGRES_BIN", dir+"/old")
	if found := embedded.FindPostgres(t.Context()); len(found) > 0 {
		t.Errorf("found %v, though the only folder to search has a version that is too old", found)
	}
}

// jarOf returns an archive laid out as the downloaded one, whose programs hand over to installed ones.
func jarOf(t *testing.T, bin string) []byte {
	dir := t.TempDir()
	for _, name := range []string{"postgres", "initdb", "pg_ctl"} {
		testenv.Write(t, dir, map[string]string{"bin/" + name: fmt.Sprintf("#!/bin/sh\nexec '%s/%s' \"$@\"\n", bin, name)})
	}
	testenv.Tool(t, "xz")
	txz, err := exec.CommandContext(t.Context(), "tar", "-cJf", "-", "-C", dir, "bin").Output()
	testenv.Check(t, err)
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	entry, err := archive.Create("postgres.txz")
	testenv.Check(t, err)
	_, err = entry.Write(txz)
	testenv.Check(t, err)
	testenv.Check(t, archive.Close())
	return jar.Bytes()
}

func installed(t *testing.T) embedded.Installation {
	t.Helper()
	testenv.Slow(t)
	found := embedded.FindPostgres(t.Context())
	if len(found) == 0 {
		testenv.Missing(t, "Postgres is not installed")
	}
	return found[0]
}

func start(t *testing.T, home string) *embedded.Postgres {
	t.Helper()
	server, err := embedded.StartPostgres(t.Context(), home, func(string) {})
	testenv.Check(t, err)
	return server
}

func expectStopped(t *testing.T, url string) {
	t.Helper()
	if conn, err := pgx.Connect(t.Context(), url); err == nil {
		_ = conn.Close(t.Context())
		t.Error("the server still answers after its last share was given up")
	}
}

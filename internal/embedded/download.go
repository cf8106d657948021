package embedded

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/xi2/xz"

	"assay/internal/files"
	"assay/internal/flock"
)

// downloadRoot is where downloads go. Root's must be readable by the account that runs the server.
func downloadRoot() string {
	cache, err := os.UserCacheDir()
	if err != nil || os.Geteuid() == 0 {
		return "/var/cache/assay-postgres"
	}
	return filepath.Join(cache, "assay", "postgres")
}

const completeMark = ".complete"

// builds are the versions of zonky's Postgres builds that can be downloaded, by major version.
var builds = map[string]string{"14": "14.18.0", "15": "15.13.0", "16": "16.9.0", "17": "17.5.0", "18": "18.3.0"}

// download installs a major version in dir, unless it is there, and returns the folder of its programs.
func download(ctx context.Context, dir, major string) (string, error) {
	if builds[major] == "" {
		return "", fmt.Errorf("no download of Postgres %s is known", major)
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	lock, err := flock.Take(ctx, dir+".lock", flock.Exclusive)
	if err != nil {
		return "", err
	}
	defer lock.Release()
	bin, mark := filepath.Join(dir, "bin"), filepath.Join(dir, completeMark)
	if _, err := os.Stat(mark); err == nil {
		return bin, nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	jar, err := fetchJar(ctx, builds[major])
	if err == nil {
		err = unpackJar(jar, dir)
	}
	if err != nil {
		return "", err
	}
	if strconv.Itoa(majorOf(ctx, bin)) != major {
		return "", fmt.Errorf("the programs in %s do not run", bin)
	}
	return bin, os.WriteFile(mark, nil, 0o644)
}

// fetchJar gets this platform's build from the Maven repository, and checks its SHA-256 if the repository has one.
func fetchJar(ctx context.Context, version string) ([]byte, error) {
	name := "embedded-postgres-binaries-" + runtime.GOOS + "-" + runtime.GOARCH
	name += map[string]string{"arm64": "v8", "arm": "32v7"}[runtime.GOARCH]
	if _, err := os.Stat("/etc/alpine-release"); err == nil {
		name += "-alpine"
	}
	url := fmt.Sprintf("%s/io/zonky/test/postgres/%s/%s/%[2]s-%[3]s.jar",
		cmp.Or(os.Getenv("ASSAY_POSTGRES_MIRROR"), "https://repo1.maven.org/maven2"), name, version)
	jar, status, err := get(ctx, url)
	if err != nil || status != http.StatusOK {
		return nil, cmp.Or(err, fmt.Errorf("the Maven repository answered %d for %s %s", status, name, version))
	}
	sum, status, err := get(ctx, url+".sha256")
	if err == nil && status == http.StatusOK && !bytes.HasPrefix(sum, fmt.Appendf(nil, "%x", sha256.Sum256(jar))) {
		err = fmt.Errorf("%s does not match its checksum", name)
	}
	return jar, err
}

func get(ctx context.Context, url string) (body []byte, status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return body, response.StatusCode, err
}

// unpackJar extracts the .txz archive that the jar contains.
func unpackJar(jar []byte, dir string) error {
	archive, err := zip.NewReader(bytes.NewReader(jar), int64(len(jar)))
	if err != nil {
		return err
	}
	names, _ := fs.Glob(archive, "*.txz")
	if len(names) == 0 {
		return errors.New("the jar contains no .txz archive")
	}
	txz, err := archive.Open(names[0])
	if err != nil {
		return err
	}
	defer txz.Close()
	tar, err := xz.NewReader(txz, 0)
	if err != nil {
		return err
	}
	return files.Unpack(tar, dir)
}

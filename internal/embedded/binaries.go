package embedded

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

const (
	oldestMajor   = 14
	downloadMajor = "17"
)

// Installation is a folder of Postgres's server programs.
type Installation struct {
	Bin   string
	Major int
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// searchPath lists the folders that may contain the server: ASSAY_POSTGRES_BIN alone, or else those of
// the usual packages, which keep it off PATH, then PATH, then the downloads.
func searchPath() (dirs []string) {
	if dir := os.Getenv("ASSAY_POSTGRES_BIN"); dir != "" {
		return []string{dir}
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/local/pgsql/bin", "/opt/homebrew/opt/postgresql*/bin",
		"/usr/local/opt/postgresql*/bin", "/Applications/Postgres.app/Contents/Versions/*/bin",
	} {
		matches, _ := filepath.Glob(pattern)
		dirs = append(dirs, matches...)
	}
	dirs = append(dirs, filepath.SplitList(os.Getenv("PATH"))...)
	marks, _ := fs.Glob(os.DirFS(downloadRoot()), "*/"+completeMark)
	for _, mark := range marks {
		dirs = append(dirs, filepath.Join(downloadRoot(), filepath.Dir(mark), "bin"))
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
}

// FindPostgres returns the usable installations on the search path, newest first.
func FindPostgres(ctx context.Context) (found []Installation) {
	for _, dir := range searchPath() {
		if major := majorOf(ctx, dir); major >= oldestMajor {
			found = append(found, Installation{dir, major})
		}
	}
	slices.SortStableFunc(found, func(a, b Installation) int { return cmp.Compare(b.Major, a.Major) })
	return found
}

func majorOf(ctx context.Context, bin string) int {
	out, _ := exec.CommandContext(ctx, filepath.Join(bin, "postgres"), "--version").Output()
	m := versionPattern.FindSubmatch(out)
	if _, err := os.Stat(filepath.Join(bin, "initdb")); err != nil || m == nil {
		return 0
	}
	major, _ := strconv.Atoi(string(m[1]))
	return major
}

// providePostgres returns the programs of the major version that made the data, or of any if there is none yet.
func providePostgres(ctx context.Context, major string, say func(string)) (string, error) {
	if major == "" {
		if found := FindPostgres(ctx); len(found) > 0 {
			return found[0].Bin, nil
		}
	} else {
		for _, dir := range searchPath() { // asking each for its version takes a process
			if found := majorOf(ctx, dir); found >= oldestMajor && major == strconv.Itoa(found) {
				return dir, nil
			}
		}
	}
	wanted := fmt.Sprintf("Postgres %d or newer is needed", oldestMajor)
	if major != "" {
		wanted = fmt.Sprintf("the data was made by Postgres %s and opens with no other major version", major)
	}
	if dir := os.Getenv("ASSAY_POSTGRES_BIN"); dir != "" {
		return "", fmt.Errorf("%s, but ASSAY_POSTGRES_BIN (%s) does not contain its postgres and initdb", wanted, dir)
	}
	major = cmp.Or(major, downloadMajor)
	say(fmt.Sprintf("Postgres %s is not installed; downloading it into %s", major, downloadRoot()))
	bin, err := download(ctx, filepath.Join(downloadRoot(), major), major)
	if err != nil {
		return "", fmt.Errorf("%s, and the download failed: %w\nInstall it, or set ASSAY_POSTGRES_BIN or ASSAY_DATABASE_URL", wanted, err)
	}
	return bin, nil
}

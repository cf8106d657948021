package embedded

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres"

	"assay/internal/flock"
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

// FindPostgres returns the usable installations, newest first.
// ASSAY_POSTGRES_BIN names the only folder to look in.
func FindPostgres(ctx context.Context) []Installation {
	patterns := []string{
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/local/pgsql/bin", "/opt/homebrew/opt/postgresql*/bin",
		"/usr/local/opt/postgresql*/bin", "/Applications/Postgres.app/Contents/Versions/*/bin",
	}
	var dirs []string
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		dirs = append(dirs, matches...)
	}
	if path, err := exec.LookPath("postgres"); err == nil {
		dirs = append(dirs, filepath.Dir(path))
	}
	downloads, _ := os.ReadDir(downloadRoot())
	for _, d := range downloads {
		if _, err := os.Stat(filepath.Join(downloadRoot(), d.Name(), completeMark)); err == nil {
			dirs = append(dirs, filepath.Join(downloadRoot(), d.Name(), "bin"))
		}
	}
	if dir := os.Getenv("ASSAY_POSTGRES_BIN"); dir != "" {
		dirs = []string{dir}
	}
	var found []Installation
	for _, dir := range dirs {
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
	for _, i := range FindPostgres(ctx) {
		if major == "" || major == strconv.Itoa(i.Major) {
			return i.Bin, nil
		}
	}
	wanted := fmt.Sprintf("Postgres %d or newer is needed", oldestMajor)
	if major != "" {
		wanted = fmt.Sprintf("the data was made by Postgres %s and opens with no other major version", major)
	}
	if dir := os.Getenv("ASSAY_POSTGRES_BIN"); dir != "" {
		return "", fmt.Errorf("%s, but ASSAY_POSTGRES_BIN (%s) does not hold its postgres and initdb", wanted, dir)
	}
	major = cmp.Or(major, downloadMajor)
	say(fmt.Sprintf("Postgres %s is not installed; downloading it into %s", major, downloadRoot()))
	bin, err := download(ctx, filepath.Join(downloadRoot(), major), major)
	if err != nil {
		return "", fmt.Errorf("%s, and the download failed: %w\nInstall it, or set ASSAY_POSTGRES_BIN or ASSAY_DATABASE_URL", wanted, err)
	}
	return bin, nil
}

// downloadRoot is where downloads go. Root's must be readable by the account that runs the server.
func downloadRoot() string {
	cache, err := os.UserCacheDir()
	if err != nil || os.Geteuid() == 0 {
		return "/var/cache/assay-postgres"
	}
	return filepath.Join(cache, "assay", "postgres")
}

const completeMark = ".complete"

// download installs from conda-forge where micromamba is at hand and no mirror is named, and else takes zonky's build.
func download(ctx context.Context, dir, major string) (string, error) {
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
	if _, err = exec.LookPath("micromamba"); err == nil && os.Getenv("ASSAY_POSTGRES_MIRROR") == "" {
		var out []byte
		out, err = exec.CommandContext(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", dir,
			"--override-channels", "--channel", "conda-forge", "postgresql="+major).CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("micromamba: %w\n%s", err, out)
		}
	} else {
		err = downloadZonky(dir, major)
	}
	if strconv.Itoa(majorOf(ctx, bin)) != major {
		return "", cmp.Or(err, fmt.Errorf("the programs in %s do not run", bin))
	}
	return bin, os.WriteFile(mark, nil, 0o644)
}

// downloadZonky uses the library for its download alone. It offers that only as the first part of
// starting a server, so it is given a locale that makes the next part fail; the caller checks the programs.
func downloadZonky(dir, major string) error {
	version, ok := map[string]embeddedpostgres.PostgresVersion{
		"14": embeddedpostgres.V14, "15": embeddedpostgres.V15, "16": embeddedpostgres.V16,
		"17": embeddedpostgres.V17, "18": embeddedpostgres.V18,
	}[major]
	if !ok {
		return fmt.Errorf("no download of Postgres %s is known", major)
	}
	scratch, err := os.MkdirTemp("", "assay-download-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	cfg := embeddedpostgres.DefaultConfig().Version(version).BinariesPath(dir).CachePath(scratch).
		RuntimePath(filepath.Join(scratch, "run")).Port(0).Locale("download-only").Logger(io.Discard)
	if mirror := os.Getenv("ASSAY_POSTGRES_MIRROR"); mirror != "" {
		cfg = cfg.BinaryRepositoryURL(mirror)
	}
	return embeddedpostgres.NewDatabase(cfg).Start()
}

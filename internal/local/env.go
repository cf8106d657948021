package local

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/docker/go-units"

	"assay/internal/fault"
	"assay/orchestrator/access"
	"assay/orchestrator/webhook"
	"assay/worker/gateway"
	"assay/worker/sandbox/docker"
)

// Env is Assay's environment variables. An invalid one fails only the commands that use it.
type Env struct {
	Server, DatabaseURL, NATSURL, PostgresBin, Image, NuGetConfig, DotnetRoot string
	Clones, AllowHosts                                                        []string

	Home           Setting[string]
	Limits         Setting[Limits]
	ReplaceFeeds   Setting[bool]
	CleanBuilds    Setting[bool]
	RehearsalStall Setting[float64]
	Hook           Setting[*webhook.Hook]
	// The secrets may be in files, which are read only when they are needed.
	Upstream Setting[*gateway.Upstream]
	Others   Setting[map[gateway.Provider]*gateway.Upstream]
	Tokens   Setting[access.Tokens]
}

// Setting returns a value, or why it is invalid.
type Setting[T any] func() (T, error)

func fixed[T any](value T, err error) Setting[T] { return func() (T, error) { return value, err } }

// ReadEnv reads the environment and removes the secrets from it, so that no child process inherits them. Call it first in main.
func ReadEnv() Env {
	gateway.Withdraw()
	access.Withdraw()
	addToolsToPath()
	return Env{
		Server: os.Getenv("ASSAY_SERVER"), DatabaseURL: os.Getenv("ASSAY_DATABASE_URL"), NATSURL: os.Getenv("ASSAY_NATS_URL"),
		PostgresBin: os.Getenv("ASSAY_POSTGRES_BIN"), Image: os.Getenv("ASSAY_IMAGE"), NuGetConfig: os.Getenv("ASSAY_NUGET_CONFIG"),
		DotnetRoot: os.Getenv("DOTNET_ROOT"), Clones: filepath.SplitList(os.Getenv("ASSAY_CLONES")),
		AllowHosts: strings.Fields(strings.ReplaceAll(os.Getenv("ASSAY_ALLOW_HOST"), ",", " ")),
		Home:       fixed(readHome()), Limits: fixed(readLimits()), RehearsalStall: fixed(readStall()),
		ReplaceFeeds: fixed(readChoice("ASSAY_NUGET_MODE", "add", "replace")),
		CleanBuilds:  fixed(readChoice("ASSAY_BUILDS", "incremental", "clean")),
		Hook:         fixed(webhook.FromEnvironment()), Tokens: access.FromEnvironment,
		Upstream: gateway.FromEnvironment, Others: gateway.OthersFromEnvironment,
	}
}

// Gateway returns a gateway to the providers that the variables describe. It has no ledger yet.
func (e Env) Gateway() (*gateway.Gateway, error) {
	upstream, err := e.Upstream()
	others, errOthers := e.Others()
	return &gateway.Gateway{Upstream: upstream, Others: others}, cmp.Or(err, errOthers)
}

// Remote reports whether commands go through a server.
func (e Env) Remote() bool { return e.Server != "" }

// HasFleet reports whether other machines can reach the database and the queue too.
func (e Env) HasFleet() bool { return e.DatabaseURL != "" && e.NATSURL != "" }

// addToolsToPath appends the folder that the Makefile installs missing tools into.
func addToolsToPath() {
	home, _ := os.UserHomeDir()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache"))
	bin := filepath.Join(cmp.Or(os.Getenv("ASSAY_TOOLS"), filepath.Join(cache, "assay", "tools")), "bin")
	if _, err := os.Stat(bin); err == nil && filepath.IsAbs(bin) && os.Getenv("PATH") != "" {
		_ = os.Setenv("PATH", os.Getenv("PATH")+string(os.PathListSeparator)+bin)
	}
}

func readHome() (string, error) {
	if dir := os.Getenv("ASSAY_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "assay"), nil
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fault.Inputf("cannot tell where to keep state (%w); set ASSAY_HOME", err)
	}
	return filepath.Join(user, ".local", "share", "assay"), nil
}

// readChoice reports whether a variable has the other of its two values.
func readChoice(name, usual, other string) (bool, error) {
	given := os.Getenv(name)
	mode := strings.ToLower(strings.TrimSpace(given))
	if mode != "" && mode != usual && mode != other {
		return false, fault.Inputf("%s must be %s or %s, not %q", name, usual, other, given)
	}
	return mode == other, nil
}

func readStall() (float64, error) {
	text := cmp.Or(os.Getenv("ASSAY_REHEARSAL_STALL"), "0")
	share, err := strconv.ParseFloat(text, 64)
	if err != nil || !(share >= 0 && share <= 1) {
		return 0, fault.Inputf("ASSAY_REHEARSAL_STALL must be a share from 0 to 1, such as 0.1, not %q", text)
	}
	return share, nil
}

// Limits say how much of the machine jobs may use.
type Limits struct {
	// memory and pids cap each container.
	memory, pids int64
	// cache caps the cache, and free is the disk space that must be left for a job to start.
	cache, free int64
	// jobMemory is the memory that a fleet worker expects each job to need.
	jobMemory int64
}

func readLimits() (Limits, error) {
	l := Limits{memory: docker.DefaultMemory, pids: docker.DefaultPids, cache: 30 << 30, free: 2 << 30, jobMemory: 1 << 30}
	count := func(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) }
	for _, setting := range []struct {
		name        string
		into        *int64
		parse       func(string) (int64, error)
		least, most int64
		want        string
	}{
		{"ASSAY_MEMORY", &l.memory, units.RAMInBytes, 32 << 20, 1 << 60, "a size of at least 32MB, such as 4GB"},
		{"ASSAY_PIDS", &l.pids, count, 32, 1 << 22, "a whole number from 32 to 4194304"},
		{"ASSAY_CACHE_SIZE", &l.cache, units.RAMInBytes, 1 << 20, 1 << 60, "a size of at least 1MB, such as 30GB"},
		{"ASSAY_MIN_FREE", &l.free, units.RAMInBytes, 1 << 20, 1 << 60, "a size of at least 1MB, such as 2GB"},
		{"ASSAY_JOB_MEMORY", &l.jobMemory, units.RAMInBytes, 1 << 20, 1 << 60, "a size of at least 1MB, such as 1GB"},
	} {
		text := os.Getenv(setting.name)
		if text == "" {
			continue
		}
		value, err := setting.parse(text)
		if err != nil || value < setting.least || value > setting.most {
			return l, fault.Inputf("%s must be %s, not %q", setting.name, setting.want, text)
		}
		*setting.into = value
	}
	return l, nil
}

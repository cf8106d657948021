package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"assay/internal/embedded"
	"assay/internal/ledger"
	"assay/internal/local"
	"assay/internal/queue"
	"assay/orchestrator/plan"
	"assay/proto"
	workerarm "assay/worker/arm"
	"assay/worker/cache"
)

func (f result) is(status, detail, fix string) result {
	f.Status, f.Detail, f.Fix = status, detail, fix
	return f
}

// oldestGit is the first version with fetch --no-write-fetch-head and GIT_CONFIG_GLOBAL.
const oldestGit = 32

func checkGit(ctx context.Context) result {
	f, fix := result{Name: "git"}, fmt.Sprintf("install git 2.%d or newer, as with: apt-get install git", oldestGit)
	out, err := exec.CommandContext(ctx, "git", "--version").Output()
	if err != nil {
		return f.is(statusFailed, err.Error(), fix)
	}
	f.Version = strings.TrimSpace(strings.TrimPrefix(string(out), "git version "))
	var major, minor int
	if _, err := fmt.Sscanf(f.Version, "%d.%d", &major, &minor); err == nil && (major < 2 || (major == 2 && minor < oldestGit)) {
		return f.is(statusWarning, "older than Assay supports", fix)
	}
	return f.is(statusOK, "", "")
}

// lowDisk is about what the mirrors and indexes of a small corpus take.
const lowDisk = 5 << 30

func (a *app) checkHome(context.Context) result {
	f, fix := result{Name: "state folder"}, "set ASSAY_HOME to a folder that you can write"
	dir, err := a.env.Home()
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return f.is(statusFailed, err.Error(), fix)
	}
	trial, err := os.MkdirTemp(dir, "doctor-")
	if err != nil {
		return f.is(statusFailed, err.Error(), fix)
	}
	_ = os.Remove(trial)
	free, err := cache.FreeBytes(dir)
	if err != nil {
		return f.is(statusWarning, fmt.Sprintf("%s, free space unknown: %v", dir, err), "")
	}
	detail := fmt.Sprintf("%s, %.1f GB free", dir, float64(free)/(1<<30))
	if free < lowDisk {
		return f.is(statusWarning, detail, "free some space, or set ASSAY_HOME to a folder on a larger disk")
	}
	return f.is(statusOK, detail, "")
}

func (a *app) checkPostgres(ctx context.Context) result {
	f := result{Name: "postgres"}
	url := a.env.DatabaseURL
	if url == "" {
		return a.checkOwnPostgres(ctx, f)
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	version, err := ledger.ServerVersion(ctx, url)
	if err != nil {
		return f.is(statusFailed, err.Error(), "check ASSAY_DATABASE_URL, or unset it to use the embedded server")
	}
	f.Version = version
	return f.is(statusOK, "answers at ASSAY_DATABASE_URL", "")
}

func (a *app) checkOwnPostgres(ctx context.Context, f result) result {
	dir, _ := a.env.Home() // checkHome reports a home that cannot be found
	major, err := embedded.DataMajor(dir)
	if err != nil {
		return f.is(statusFailed, err.Error(), "run as the user who owns the state folder, or set ASSAY_HOME")
	}
	data := "no data yet"
	if major != "" {
		data = "the data is of version " + major
	}
	for _, found := range embedded.FindPostgres(ctx) {
		if version := strconv.Itoa(found.Major); major == "" || major == version {
			f.Version = version
			return f.is(statusOK, found.Bin+", "+data, "")
		}
	}
	wanted := strings.TrimSpace("Postgres " + major)
	if bin := a.env.PostgresBin; bin != "" {
		return f.is(statusFailed, fmt.Sprintf("ASSAY_POSTGRES_BIN (%s) contains no usable %s; %s", bin, wanted, data),
			"point it at the folder of postgres and initdb, or unset it")
	}
	return f.is(statusWarning, fmt.Sprintf("%s is not installed, so the first run will try to download it; %s", wanted, data),
		"without a network, install "+wanted+" or set ASSAY_DATABASE_URL")
}

func (a *app) checkNATS(ctx context.Context) result {
	f := result{Name: "nats"}
	url := a.env.NATSURL
	if url == "" {
		return f.is(statusOK, "embedded", "")
	}
	q, err := queue.Connect(ctx, url)
	if err != nil {
		return f.is(statusFailed, err.Error(), "check ASSAY_NATS_URL, or unset it to use the embedded server")
	}
	q.Close()
	return f.is(statusOK, "JetStream answers at ASSAY_NATS_URL", "")
}

func (a *app) checkDotnet(ctx context.Context) result {
	f, program := result{Name: ".NET SDK"}, "dotnet"
	if _, err := exec.LookPath(program); err != nil && a.env.DotnetRoot != "" {
		program = filepath.Join(a.env.DotnetRoot, program)
	}
	out, _ := exec.CommandContext(ctx, program, "--list-sdks").Output()
	var versions []string
	for line := range strings.Lines(string(out)) {
		if version, _, ok := strings.Cut(line, " ["); ok {
			versions = append(versions, version)
		}
	}
	f.Version = strings.Join(versions, ", ")
	if f.Version == "" {
		return f.is(statusWarning, "not installed; needed to build and test outside Docker, and by Fuse",
			"install it from https://dot.net/download")
	}
	return f.is(statusOK, "", "")
}

// checkArms probes the built-in arms as a run in that sandbox would.
func (a *app) checkArms(ctx context.Context, sandbox string) []result {
	arms, err := plan.BuiltinArms()
	if err != nil {
		return []result{{Name: "arms", Status: statusFailed, Detail: err.Error()}}
	}
	runner, err := a.local.Runner(ctx, nil, local.Options{Sandbox: sandbox}) // no built-in arm ships files, so no ledger is read
	if err != nil {
		return []result{{Name: "arms", Status: statusWarning, Detail: "not checked: " + err.Error()}}
	}
	var results []result
	for _, arm := range arms {
		install := arm.Install
		// Without Install the probe does not repeat it, and with Rehearsal it asks for no key, which has its own check.
		arm.Install = ""
		probe := runner.Probe(ctx, &proto.Toolset{Arm: arm, Sandbox: sandbox, Rehearsal: true})
		f := result{Name: "arm " + arm.Name, Status: statusOK, Version: probe.Version}
		if arm.Name == proto.KindClaude { // no arm's name, but what every agent needs
			f.Name, install = arm.Name, "install Claude Code"
		}
		problem, _, _ := strings.Cut(probe.Problem, workerarm.Looked) // the rest is the same for every arm
		if problem != "" && sandbox == "docker" {
			f = f.is(statusWarning, problem+" in the image, so its jobs are skipped",
				"give the arm an image that has it, or install it here and pass --sandbox process")
		} else if problem != "" {
			f = f.is(statusWarning, problem+", so its jobs are skipped", cmp.Or(install, "install its program"))
		}
		results = append(results, f)
	}
	return results
}

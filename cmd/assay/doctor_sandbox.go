package main

import (
	"context"
	"fmt"
	"strings"

	"assay/internal/local"
)

// checkSandbox looks at Docker, and then at the arms where a run would start them as things stand.
func (a *app) checkSandbox(ctx context.Context) []result {
	limits, err := a.env.Limits()
	if err != nil {
		return []result{{Name: "limits", Status: statusFailed, Detail: err.Error(), Fix: "correct it, or unset it"}}
	}
	results, sandbox := a.checkDocker(ctx, limits)
	return append(results, a.checkArms(ctx, sandbox)...)
}

func (a *app) checkDocker(ctx context.Context, l local.Limits) (results []result, sandbox string) {
	engine, image := result{Name: "docker"}, result{Name: "job image"}
	dir, err := a.env.Home()
	if err != nil {
		return nil, "process" // checkHome reports it
	}
	containers, err := a.local.ConnectDocker(ctx, dir, l)
	if err != nil {
		engine = engine.is(statusWarning, err.Error(), "start an engine or set DOCKER_HOST; until then tools run as plain processes")
		return []result{engine}, "process"
	}
	defer containers.Close()
	engine.Version, engine.Status = containers.Version, statusOK
	if containers.Uncapped {
		engine = engine.is(statusWarning, "the engine does not cap a container's memory and processes, so one job can exhaust the machine",
			"turn on the memory and pids cgroup controllers; a rootless engine needs cgroup v2")
	}
	name := containers.DefaultImage()
	switch id, err := containers.Find(ctx, name); {
	case err != nil:
		image = image.is(statusWarning, err.Error(), "check ASSAY_IMAGE")
	case id == "":
		image = image.is(statusWarning, "the engine lacks "+name+", so the first run that needs it will try to build or pull it",
			"without a registry, run: make image")
	default:
		image.Version = fmt.Sprintf("%.12s", strings.TrimPrefix(id, "sha256:"))
		return []result{engine, image.is(statusOK, name, "")}, "docker"
	}
	return []result{engine, image}, "process"
}

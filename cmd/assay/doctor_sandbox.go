package main

import (
	"context"
	"fmt"
	"strings"
)

// checkSandbox looks at Docker, and then at the arms where a run would start them as things stand.
func (a *app) checkSandbox(ctx context.Context) []finding {
	limits, err := readLimits()
	if err != nil {
		return []finding{{Name: "limits", Status: statusFailed, Detail: err.Error(), Mend: "correct it, or unset it"}}
	}
	findings, sandbox := a.checkDocker(ctx, limits)
	return append(findings, a.checkArms(ctx, sandbox)...)
}

func (a *app) checkDocker(ctx context.Context, l limits) (findings []finding, sandbox string) {
	engine, image := finding{Name: "docker"}, finding{Name: "job image"}
	dir, err := home()
	if err != nil {
		return nil, "process" // checkHome reports it
	}
	containers, err := a.connectDocker(ctx, dir, l)
	if err != nil {
		return []finding{engine.is(statusWarning, err.Error(), "start an engine or set DOCKER_HOST; until then tools run as plain processes")}, "process"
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
		return []finding{engine, image.is(statusOK, name, "")}, "docker"
	}
	return []finding{engine, image}, "process"
}

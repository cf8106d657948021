package main

import (
	"context"
	"fmt"

	"assay/internal/term"
	"assay/orchestrator/api"
)

// checkServer takes the place of the checks of all that a remote command leaves to the fleet.
func (a *app) checkServer(ctx context.Context) []result {
	server, workers := result{Name: "server"}, result{Name: "workers"}
	fleet, err := ask(ctx, a, api.Fleet, api.None{})
	if err != nil {
		return []result{server.is(statusFailed, err.Error(), "check ASSAY_SERVER and ASSAY_TOKEN")}
	}
	server.Version = fleet.Version
	switch {
	case !fleet.Led:
		server = server.is(statusFailed, "it answers, but is not dispatching jobs",
			"start `assay serve` with ASSAY_DATABASE_URL and ASSAY_NATS_URL")
	case fleet.Version != assayVersion():
		server = server.is(statusWarning, "this command is assay "+assayVersion(), "use the server's version")
	default:
		server = server.is(statusOK, "answers at ASSAY_SERVER", "")
	}
	if len(fleet.Workers) == 0 {
		return []result{server, workers.is(statusWarning, "there are none, so jobs would wait", "start `assay worker`")}
	}
	return []result{server, workers.is(statusOK, fmt.Sprintf("%s with %s; `assay doctor` on each checks its tools",
		term.Count(len(fleet.Workers), "worker"), term.Count(fleet.Slots(), "slot")), "")}
}

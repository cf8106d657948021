package docker

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"

	"github.com/docker/docker/api/types/system"
	"github.com/docker/docker/client"
)

// isRootless reports whether the engine runs as an ordinary user.
// Podman 4.3 says so only in a field of its own, which Docker's client drops.
func isRootless(ctx context.Context, engine *client.Client, info system.Info) (bool, error) {
	if slices.Contains(info.SecurityOptions, "name=rootless") {
		return true, nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+client.DummyHost+"/v"+engine.ClientVersion()+"/info", nil)
	if err != nil {
		return false, err
	}
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) { return engine.Dialer()(ctx) }
	response, err := (&http.Transport{DialContext: dial, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return false, err
	}
	defer response.Body.Close()
	var podman struct{ Rootless bool }
	if err := json.NewDecoder(response.Body).Decode(&podman); err != nil {
		return false, fmt.Errorf("read its description: %w", err)
	}
	return podman.Rootless, nil
}

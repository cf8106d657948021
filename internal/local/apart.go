package local

import (
	"context"
	"os"
	"path/filepath"

	"assay/internal/embedded"
	"assay/internal/files"
	"assay/internal/flock"
	"assay/orchestrator/webhook"
	"assay/worker/gateway"
)

// SetApart moves a runtime that has started nothing into an empty folder of its home, which is removed when it closes. It then
// shares no ledger, mirror or cache with other commands, has no API key and no webhook, and fetches without git's credentials.
func (r *Runtime) SetApart(ctx context.Context, folder string) error {
	home, err := r.Env.Home()
	if err != nil {
		return err
	}
	dir := filepath.Join(home, folder)
	lock, err := flock.Take(ctx, dir+".lock", flock.Exclusive)
	if err != nil {
		return err
	}
	r.OnClose(lock.Release)
	if _, err := os.Stat(filepath.Join(dir, "postgres")); err == nil { // a command that was killed may have left its server running
		if left, err := embedded.StartPostgres(ctx, dir, r.Say); err == nil {
			_ = left.Close()
		}
	}
	if err := files.Remove(dir); err != nil {
		return err
	}
	r.OnClose(func() { _ = files.Remove(dir) }) // or else the next command does
	e := &r.Env
	e.Server, e.DatabaseURL, e.NATSURL, e.Home, e.Hook = "", "", "", fixed(dir, nil), fixed[*webhook.Hook](nil, nil)
	e.Upstream, e.Others = fixed[*gateway.Upstream](nil, nil), fixed[map[gateway.Provider]*gateway.Upstream](nil, nil)
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "0", "GIT_CONFIG_PARAMETERS": "", "GIT_ASKPASS": "",
	} {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}

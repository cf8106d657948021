package suite

import "assay/worker/cache"

// Cache returns the runner's cache.
func (r *Runner) Cache() *cache.Cache { return r.workspaces.Cache }

// Dirs returns the folders that its jobs write in.
func (r *Runner) Dirs() []string {
	return []string{r.workspaces.ScratchDir, r.workspaces.Cache.Dir, string(r.workspaces.Mirrors)}
}

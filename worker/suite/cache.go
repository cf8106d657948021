package suite

import "assay/worker/cache"

// Cache returns the runner's cache.
func (r *Runner) Cache() *cache.Cache { return r.workspaces.Cache }

package main

import (
	"context"
	"strings"
	"sync"

	"go.uber.org/zap"

	"assay/internal/ledger"
	"assay/orchestrator/webhook"
)

// report sends a local run's events to the webhook, if there is one, until the returned function has sent the last.
// A try is its user's experiment, and is no news.
func (c *local) report(ctx context.Context, id string) (finish func()) {
	ctx, hook, log := context.WithoutCancel(ctx), c.hook, c.app.log()
	run, err := c.ledger.FindRun(ctx, id)
	if strings.HasPrefix(run.Name, ledger.TryPrefix) {
		hook = nil
	}
	if err == nil {
		err = c.ledger.SetHook(ctx, id, hook.ID())
	}
	if hook == nil {
		return func() {}
	} else if err != nil {
		log.Warn("the webhook will not hear of this run", zap.Error(err))
	}
	reporter := &webhook.Reporter{Hook: hook, Ledger: c.ledger, Log: log, Pool: c.pool}
	reporting, stop := context.WithCancel(ctx)
	var done sync.WaitGroup
	done.Go(func() { reporter.Run(reporting) })
	return func() {
		stop()
		done.Wait()
		if err := reporter.Flush(ctx); err != nil {
			log.Warn("the webhook's events are kept for the next run", zap.Error(err))
		}
	}
}

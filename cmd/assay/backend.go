package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/retry"
	"assay/orchestrator/api"
)

// warnOfIdleSlots says so if --slots is given to a command that leaves its jobs to the server's workers.
func (a *app) warnOfIdleSlots(cmd *cobra.Command) {
	if a.env.Remote() && cmd.Flags().Changed("slots") && cmd.Name() != "worker" && cmd.Name() != "audit" {
		a.say("--slots has no effect with ASSAY_SERVER, since the fleet's workers run the jobs; give it to `assay worker`")
	}
}

// backend returns what carries out operations: the server at ASSAY_SERVER, or else this process.
func (a *app) backend(ctx context.Context) (_ api.Backend, err error) {
	if !a.env.Remote() {
		l, err := a.local.Ledger(ctx)
		return &api.Service{Ledger: l, Log: zap.NewNop(), Version: assayVersion(), Driving: true}, err
	}
	if a.client == nil {
		tokens, err := a.env.Tokens()
		if err != nil {
			return nil, err
		}
		a.client, err = api.NewClient(a.env.Server, cmp.Or(tokens.Full, tokens.Read))
		if err != nil {
			return nil, err
		}
		a.client.Say = a.say
	}
	return a.client, nil
}

// ask carries out an operation, wherever the ledger is.
func ask[In, Out any](ctx context.Context, a *app, op api.Op[In, Out], in In) (none Out, err error) {
	b, err := a.backend(ctx)
	if err != nil {
		return none, err
	}
	return op.Call(ctx, b, in)
}

// askWithRetry is [ask] for a command that follows a run. It waits out an outage, as the workers and the dispatcher do.
func askWithRetry[In, Out any](ctx context.Context, a *app, op api.Op[In, Out], in In) (out Out, err error) {
	reading := retry.Policy{What: "reading the run", Say: a.say, First: 500 * time.Millisecond, Longest: 2 * time.Second}
	err = reading.Do(ctx, func() (err error) {
		out, err = ask(ctx, a, op, in)
		if err != nil && (fault.IsInput(err) || errors.Is(err, ledger.ErrNotFound) || a.local.PostgresErr() != nil) {
			return retry.Permanent(err)
		}
		return err
	})
	return out, err
}

// runRef is the run that the first argument names, or the latest.
func runRef(args []string) api.RunRef {
	if len(args) == 0 {
		return api.RunRef{}
	}
	return api.RunRef{Run: args[0]}
}

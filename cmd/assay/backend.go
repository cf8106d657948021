package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/retry"
	"assay/orchestrator/access"
	"assay/orchestrator/api"
)

// isRemote reports whether commands go through a server.
func isRemote() bool { return os.Getenv("ASSAY_SERVER") != "" }

// warnOfIdleSlots says so if --slots is given to a command that leaves its jobs to the server's workers.
func (a *app) warnOfIdleSlots(cmd *cobra.Command) {
	if isRemote() && cmd.Flags().Changed("slots") && cmd.Name() != "worker" {
		a.console.say("--slots has no effect with ASSAY_SERVER, since the fleet's workers run the jobs; give it to `assay worker`")
	}
}

// backend returns what carries out operations: the server at ASSAY_SERVER, or else this process.
func (a *app) backend(ctx context.Context) (_ api.Backend, err error) {
	if !isRemote() {
		l, err := a.ledger(ctx)
		return localService(l), err
	}
	if a.client == nil {
		tokens, err := access.FromEnvironment()
		if err != nil {
			return nil, err
		}
		if a.client, err = api.NewClient(os.Getenv("ASSAY_SERVER"), cmp.Or(tokens.Full, tokens.Read)); err != nil {
			return nil, err
		}
		a.client.Say = a.console.say
	}
	return a.client, nil
}

func localService(l *ledger.Ledger) *api.Service {
	return &api.Service{Ledger: l, Log: zap.NewNop(), Version: assayVersion(), Driving: true}
}

// ask carries out an operation, wherever the ledger is.
func ask[In, Out any](ctx context.Context, a *app, op api.Op[In, Out], in In) (none Out, err error) {
	b, err := a.backend(ctx)
	if err != nil {
		return none, err
	}
	return op.Call(ctx, b, in)
}

// insist is [ask] for a command that follows. It rides out an outage, as the workers and the dispatcher do.
func insist[In, Out any](ctx context.Context, a *app, op api.Op[In, Out], in In) (out Out, err error) {
	reading := retry.Policy{What: "reading the run", Say: a.console.say, First: 500 * time.Millisecond, Longest: 2 * time.Second}
	err = reading.Do(ctx, func() (err error) {
		out, err = ask(ctx, a, op, in)
		if err != nil && (fault.IsInput(err) || errors.Is(err, ledger.ErrNotFound) || a.postgresLost() != nil) {
			return retry.Permanent(err)
		}
		return err
	})
	return out, err
}

func sleep(ctx context.Context, d time.Duration) error {
	retry.Sleep(ctx, d)
	return ctx.Err()
}

// runRef is the run that the first argument names, or the latest.
func runRef(args []string) api.RunRef {
	if len(args) == 0 {
		return api.RunRef{}
	}
	return api.RunRef{Run: args[0]}
}

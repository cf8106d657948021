package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/internal/retry"
)

// registerLogging is for a command that runs unattended, and so says all that it says through its log.
func (a *app) registerLogging(cmd *cobra.Command) {
	format := cmd.Flags().String("log-format", "text", "`text|json`")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *format != "text" && *format != "json" {
			return fault.Inputf("--log-format must be text or json, not %q", *format)
		}
		config, level := zap.NewProductionEncoderConfig(), zapcore.InfoLevel
		config.EncodeTime = zapcore.ISO8601TimeEncoder
		encoder := zapcore.NewConsoleEncoder(config)
		if *format == "json" {
			encoder = zapcore.NewJSONEncoder(config)
		}
		if a.verbose {
			level = zapcore.DebugLevel
		}
		a.console.log = zap.New(zapcore.NewCore(encoder, zapcore.Lock(os.Stderr), level))
		return nil
	}
}

// awaitLedger is [app.ledger], waiting for a Postgres that is not up yet.
func (a *app) awaitLedger(ctx context.Context, notReady func(string)) (*ledger.Ledger, error) {
	return await(ctx, a.log(), "Postgres", notReady, a.ledger, func(err error) bool {
		return os.Getenv("ASSAY_DATABASE_URL") != "" && ledger.Unreachable(err)
	})
}

// awaitQueue is [app.queue], waiting for a NATS that is not up yet.
func (a *app) awaitQueue(ctx context.Context, notReady func(string)) (*queue.Queue, error) {
	return await(ctx, a.log(), "NATS", notReady, a.queue, func(err error) bool {
		return !errors.Is(err, nats.ErrAuthorization) && !fault.IsInput(err)
	})
}

func await[T any](ctx context.Context, log *zap.Logger, server string, notReady func(string),
	open func(context.Context) (T, error), passes func(error) bool,
) (opened T, err error) {
	waiting := "waiting for " + server
	connecting := retry.Policy{What: "connecting", First: 250 * time.Millisecond, Longest: time.Second}
	connecting.Say = func(text string) { log.Warn(waiting + ": " + text) }
	err = connecting.Do(ctx, func() (err error) {
		if opened, err = open(ctx); err == nil {
			return nil
		} else if !passes(err) {
			return retry.Permanent(err)
		}
		notReady(waiting)
		return cmp.Or(errors.Unwrap(err), err) // without the advice to change a variable
	})
	return opened, err
}

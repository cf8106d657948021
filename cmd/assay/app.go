package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"assay/internal/embedded"
	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/internal/term"
	"assay/orchestrator/api"
)

// app is what commands share: the home folder and the servers, each opened when first needed.
type app struct {
	verbose bool
	// parsed says that the command line was accepted.
	parsed bool
	// onFleet says that the command only follows a run that others work on.
	onFleet bool
	console console
	opened  *ledger.Ledger
	client  *api.Client
	closers []func()
	// databaseURL is that of the opened ledger.
	databaseURL string
	// postgres ends, with the cause, if the embedded server has died and cannot be started again. It is nil without one.
	postgres context.Context
}

func (a *app) onClose(fn func()) { a.closers = append(a.closers, fn) }

func (a *app) close() {
	for _, fn := range slices.Backward(a.closers) {
		fn()
	}
	a.closers, a.opened = nil, nil
}

// home returns the folder of Assay's state.
func home() (string, error) {
	if dir := os.Getenv("ASSAY_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "assay"), nil
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fault.Inputf("cannot tell where to keep state (%w); set ASSAY_HOME", err)
	}
	return filepath.Join(user, ".local", "share", "assay"), nil
}

// ledger connects to ASSAY_DATABASE_URL, or else to the home's own Postgres.
func (a *app) ledger(ctx context.Context) (*ledger.Ledger, error) {
	if a.opened != nil {
		return a.opened, a.postgresLost()
	}
	url, hint := os.Getenv("ASSAY_DATABASE_URL"), "\nCheck ASSAY_DATABASE_URL, or unset it to use the embedded server."
	if url == "" && isRemote() {
		return nil, fault.Inputf("this command works on the database itself, which ASSAY_SERVER does not expose; set ASSAY_DATABASE_URL, or unset ASSAY_SERVER for this machine's own")
	} else if url == "" {
		dir, err := home()
		if err != nil {
			return nil, err
		}
		postgres, err := embedded.StartPostgres(ctx, dir, a.console.say)
		if err != nil {
			return nil, err
		}
		a.onClose(func() {
			if err := postgres.Close(); err != nil {
				a.console.say("assay: " + err.Error())
			}
		})
		a.keep(postgres)
		url, hint = postgres.URL, ""
	}
	l, err := ledger.Open(ctx, url)
	if err != nil {
		return nil, fmt.Errorf("%w%s", err, hint)
	}
	a.onClose(l.Close)
	a.opened, a.databaseURL = l, url
	return l, nil
}

// postgresPatience is how long the embedded server may fail to start again before the command ends.
const postgresPatience = 5 * time.Minute

// keep starts the embedded server again whenever it dies, until the command ends.
func (a *app) keep(postgres *embedded.Postgres) {
	keeping, stop := context.WithCancel(context.Background())
	var lose context.CancelCauseFunc
	a.postgres, lose = context.WithCancelCause(context.Background())
	var done sync.WaitGroup
	done.Go(func() {
		if err := postgres.Keep(keeping, postgresPatience, a.console.say); err != nil {
			lose(err)
		}
	})
	a.onClose(func() { stop(); done.Wait() })
}

// postgresLost returns why the embedded server is gone for good, if it is.
func (a *app) postgresLost() error {
	if a.postgres == nil {
		return nil
	}
	return context.Cause(a.postgres)
}

// whilePostgresLasts returns a context that also ends when the embedded server is gone for good.
func (a *app) whilePostgresLasts(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if a.postgres != nil {
		context.AfterFunc(a.postgres, cancel)
	}
	return ctx, cancel
}

// queue connects to ASSAY_NATS_URL, or else to a server in this process.
func (a *app) queue(ctx context.Context) (q *queue.Queue, err error) {
	if url := os.Getenv("ASSAY_NATS_URL"); url != "" {
		if q, err = queue.Connect(ctx, url); err != nil {
			return nil, fmt.Errorf("%w\nCheck ASSAY_NATS_URL, or unset it to use the embedded server", err)
		}
		a.onClose(q.Close)
		return q, nil
	}
	dir, err := home()
	if err != nil {
		return nil, err
	}
	server, err := embedded.StartNATS(dir)
	if err != nil {
		return nil, err
	}
	a.onClose(server.Close)
	if q, err = server.Connect(ctx); err == nil {
		a.onClose(q.Close)
	}
	return q, err
}

func (a *app) log() *zap.Logger {
	if a.console.log != nil {
		return a.console.log
	}
	level := zapcore.WarnLevel
	if a.verbose {
		level = zapcore.DebugLevel
	}
	config := zap.NewDevelopmentEncoderConfig()
	config.EncodeTime = zapcore.TimeEncoderOfLayout("15:04:05")
	return zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(config), zapcore.AddSync(&a.console), level))
}

// completeRuns offers the newest runs to the shell.
func (a *app) completeRuns(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var offers []cobra.Completion
	dir, _ := home()
	// Pressing tab must not create or download a database.
	if _, err := os.Stat(filepath.Join(dir, "postgres")); len(args) > 0 || (err != nil && os.Getenv("ASSAY_DATABASE_URL") == "" && !isRemote()) {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx := cmd.Context()
	if isRemote() { // nor wait for a server that is away
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
	}
	runs, _ := ask(ctx, a, api.Runs, api.Newest{Limit: 50})
	for _, run := range runs {
		offers = append(offers, cobra.CompletionWithDesc(run.ID, term.Brief(run.Name, 40)+", "+run.State))
	}
	return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func completeSweeps(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return []cobra.Completion{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt
}

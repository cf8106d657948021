package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/orchestrator/dashboard"
)

const defaultListen = "127.0.0.1:7420"

func (a *app) uiCommand() *cobra.Command {
	var flags workerFlags
	var address string
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Serve the dashboard for the runs on this machine",
		Long: "It prints its URL and serves until Ctrl-C. A run that is resumed or retried there is driven by this command,\n" +
			"with --sandbox and --slots as for `assay run`.",
		Example: "  assay ui\n  assay ui --listen 127.0.0.1:0",
		Args:    arguments(0, 0, ""), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flags.check(); err != nil {
				return err
			}
			listener, err := a.listen(address)
			if err != nil {
				return err
			}
			l, err := a.ledger(cmd.Context())
			if err != nil {
				return err
			}
			ctx, stop := context.WithCancel(cmd.Context())
			d := &driver{ctx: ctx, app: a, ledger: l, flags: &flags}
			defer func() { stop(); d.driving.Wait() }()
			return serveHTTP(ctx, listener, dashboard.New(dashboard.Config{Ledger: l, Log: a.log(), Revive: d.revive}))
		},
	}
	flags.register(cmd)
	registerListen(cmd, &address)
	return cmd
}

func registerListen(cmd *cobra.Command, address *string) {
	cmd.Flags().StringVar(address, "listen", defaultListen, "the loopback `address` to serve on; port 0 picks a free one")
}

// listen refuses any address that another machine could reach, since the dashboard asks for no password.
func (a *app) listen(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = net.LookupPort("tcp", port)
	}
	if err != nil {
		return nil, fault.Inputf("--listen must be a host and a port, such as %s, not %q", defaultListen, address)
	}
	if !dashboard.Loopback(host) {
		return nil, fault.Inputf("--listen %s is not a loopback address, and the dashboard asks for no password; use 127.0.0.1:%s, and `ssh -L` from other machines", address, port)
	}
	listener, err := net.Listen("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fault.Inputf("%s is in use; choose another port with --listen, or any free one with --listen 127.0.0.1:0", address)
	} else if err != nil {
		return nil, err
	}
	a.onClose(func() { _ = listener.Close() })
	return listener, nil
}

// serveHTTP prints the URL and serves until ctx ends.
func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: dashboard.Guard(handler), ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	fmt.Printf("http://%s/\n", listener.Addr())
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// driver drives the runs that are continued from the dashboard, until ctx ends.
type driver struct {
	ctx    context.Context
	app    *app
	ledger *ledger.Ledger
	flags  *workerFlags
	// starting keeps a second click from waiting for the lead that the first has won.
	starting sync.Mutex
	driving  sync.WaitGroup
}

func (d *driver) revive(ctx context.Context, run ledger.Run, reopen func(context.Context) error) error {
	d.starting.Lock()
	defer d.starting.Unlock()
	led, err := isLed(ctx, d.ledger, run)
	if err != nil {
		return err
	} else if led || run.Pool == sharedPool {
		return reopen(ctx)
	}
	p, err := d.ledger.Plan(ctx, run.ID)
	if err != nil {
		return err
	}
	if err := cmp.Or(d.ctx.Err(), requireKey(p)); err != nil {
		return err
	}
	// The run's lead, worker and queue end with the run, and the ledger with the command.
	own := &app{verbose: d.app.verbose, opened: d.ledger}
	c, err := own.startLocal(d.ctx, run.Pool, p, d.flags)
	if err == nil {
		err = reopen(ctx)
	}
	if err != nil {
		own.close()
		return err
	}
	own.console.sayf("continuing run %s", run.ID)
	d.driving.Go(func() {
		defer own.close()
		c.drive(d.ctx, run.ID)
		after := context.WithoutCancel(d.ctx)
		if card, err := own.scorecard(after, []string{run.ID}); err != nil {
			own.console.say("assay: " + err.Error())
		} else {
			own.cacheScores(after, card)
		}
	})
	return nil
}

// isLed reports whether a dispatcher serves the run's pool, and so will see jobs that are put back in line.
func isLed(ctx context.Context, l *ledger.Ledger, run ledger.Run) (bool, error) {
	lead, err := l.TryLead(ctx, run.Pool)
	if lead != nil {
		lead.Release()
	}
	return lead == nil && err == nil, err
}

package main

import (
	"context"
	"runtime"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/worker/sandbox"
	"assay/worker/suite"
)

// workerFlags shape the worker that a command starts.
type workerFlags struct {
	sandbox string
	slots   int
}

func (f *workerFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.sandbox, "sandbox", "", "where tools run: `docker|process` (default docker, where an engine answers)")
	cmd.Flags().IntVar(&f.slots, "slots", runtime.NumCPU(), "how many jobs run at once")
	_ = cmd.RegisterFlagCompletionFunc("sandbox", cobra.FixedCompletions([]string{"docker", "process"}, cobra.ShellCompDirectiveNoFileComp))
}

const maxSlots = 10_000

func (f *workerFlags) check() error {
	switch {
	case f.slots < 1 || f.slots > maxSlots:
		return fault.Inputf("--slots must be from 1 to %d, not %d", maxSlots, f.slots)
	case f.sandbox != "" && f.sandbox != "docker" && f.sandbox != "process":
		return fault.Inputf("--sandbox must be docker or process, not %q", f.sandbox)
	}
	return nil
}

const defaultCacheBytes = 30 << 30

// runner returns what runs jobs on this machine.
func (a *app) runner(_ context.Context, l *ledger.Ledger, _ *workerFlags) (*suite.Runner, error) {
	dir, err := home()
	if err != nil {
		return nil, err
	}
	runner, err := suite.New(suite.Config{Home: dir, Sandboxes: []sandbox.Sandbox{sandbox.Processes{}}, Blobs: l, CacheBytes: defaultCacheBytes})
	if err == nil {
		a.onClose(runner.Close)
	}
	return runner, err
}

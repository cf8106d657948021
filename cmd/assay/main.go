// Command assay measures whether a code-intelligence tool makes a coding agent better on real changes.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/local"
	"assay/internal/term"
)

// runHelp starts the help of the commands whose run is optional.
const runHelp = "RUN is a run's id, a sweep's name for its newest run, or a baseline's name. The default is the newest run of all.\n"

// exitStatus ends a command that has already printed its messages.
type exitStatus int

const (
	exitError      exitStatus = 1
	exitBadInput   exitStatus = 2
	exitGateFailed exitStatus = 3
	exitIncomplete exitStatus = 4
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// unless returns the status as an error, or nil if all is well.
func (s exitStatus) unless(well bool) error {
	if well {
		return nil
	}
	return s
}

// version is set when a release is built.
var version string

func assayVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return cmp.Or(version, info.Main.Version, "dev")
	}
	return cmp.Or(version, "dev")
}

func main() {
	env := local.ReadEnv()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills
	// A closed pipe must be an error that unwinds, or the embedded Postgres would stay behind.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(int(execute(ctx, env)))
}

func execute(ctx context.Context, env local.Env) exitStatus {
	a := &app{env: env}
	a.local = &local.Runtime{Env: env, Say: a.say}
	cmd, err := a.root().ExecuteContextC(ctx)
	a.local.Close()
	switch status, isStatus := errors.AsType[exitStatus](err); {
	case err == nil:
		return 0
	case isStatus:
		return status
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "assay: interrupted")
		return exitIncomplete
	case !a.parsed:
		fmt.Fprintf(os.Stderr, "assay: %s\nSee `%s --help`.\n", term.Block(err.Error()), cmd.CommandPath())
		return exitBadInput
	}
	fmt.Fprintln(os.Stderr, "assay:", term.Block(err.Error()))
	if fault.IsInput(err) || errors.Is(err, ledger.ErrNotFound) {
		return exitBadInput
	}
	return exitError
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "assay",
		Short: "Measure whether a tool makes a coding agent better on real .NET changes",
		Long: `Assay measures whether a tool makes a coding agent better on real .NET changes.

You describe a benchmark in a YAML file called a sweep. It names the repositories to take tasks from (the
corpus), the kinds of task (suites) and the tools to compare (arms). A run executes the sweep, one job for
each task and arm, and prints a scorecard with confidence intervals. A rollout is one try of an agent at a
task.

To begin, run "assay demo", or "assay init" in a repository. Results are stored under $ASSAY_HOME, or on the
server at $ASSAY_SERVER, which has a fleet of workers.

Exit status: 0 done, 1 error, 2 bad input, 3 a gate failed, 4 incomplete.`,
		Version:       assayVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := errors.Join(requireFlags(cmd), cmd.ValidateFlagGroups())
			a.parsed, a.local.Log = err == nil, a.terminalLog()
			if a.parsed {
				a.warnOfIdleSlots(cmd)
			}
			return err
		},
	}
	root.PersistentFlags().BoolVarP(&a.verbose, "verbose", "v", false, "log details, such as each failed attempt")
	a.addCommands(root)
	suggestOnTypos(root)
	return root
}

// arguments requires from least to most arguments, and names what is missing.
func arguments(least, most int, missing string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("%s needs %s", cmd.Name(), missing)
		case len(args) > most:
			return fmt.Errorf("unexpected argument %q; the usage is: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}

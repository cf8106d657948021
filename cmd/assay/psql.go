package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

func (a *app) psqlCommand() *cobra.Command {
	var printURL bool
	cmd := &cobra.Command{
		Use:   "psql [-- ARGUMENT…]",
		Short: "Query the results with SQL",
		Long: `This command starts the embedded Postgres if necessary, and opens psql read-only on the views in the "report"
schema. With --url, it prints the connection URL, including the password, and keeps the server running for
another client until Ctrl-C.`,
		Example: `  assay psql -- -c "SELECT name, arm, value FROM metrics WHERE metric = 'recall'"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			program, err := exec.LookPath("psql")
			if err != nil && !printURL {
				return errors.New("psql is not on PATH; install it, or use `assay psql --url` with another client")
			}
			if _, err := a.local.Ledger(cmd.Context()); err != nil {
				return err
			}
			if !printURL {
				return runPsql(program, a.local.DatabaseURL, args)
			}
			fmt.Println(a.local.DatabaseURL)
			a.say("the server stays up until Ctrl-C")
			<-cmd.Context().Done()
			return nil
		},
	}
	cmd.Flags().BoolVar(&printURL, "url", false, "print the connection URL and keep the server running")
	return cmd
}

func runPsql(program, database string, args []string) error {
	env := append(os.Environ(), "PGOPTIONS=-c search_path=report,public -c default_transaction_read_only=on")
	if u, err := url.Parse(database); err == nil {
		if password, has := u.User.Password(); has { // any user can read a command line
			u.User = url.User(u.User.Username())
			database, env = u.String(), append(env, "PGPASSWORD="+password)
		}
	}
	psql := exec.Command(program, append([]string{"--dbname", database}, args...)...)
	psql.Env, psql.Stdin, psql.Stdout, psql.Stderr = env, os.Stdin, os.Stdout, os.Stderr
	// Ctrl-C is psql's, to cancel a query. This command must outlive it, to stop the server.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGTERM, syscall.SIGHUP)
	if err := psql.Start(); err != nil {
		return err
	}
	go func() { _ = psql.Process.Signal(<-ended) }()
	if psql.Wait() != nil { // it has said why, and its own statuses would read as Assay's
		return exitError
	}
	return nil
}

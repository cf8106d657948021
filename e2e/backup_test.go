package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"syscall"
	"testing"

	"assay/internal/embedded"
	"assay/internal/testenv"
	"assay/results"
)

// postgresProgram returns the path of a program that comes with the Postgres of the tests.
func postgresProgram(t *testing.T, name string) string {
	found := embedded.FindPostgres(context.Background())
	if len(found) == 0 {
		testenv.Missing(t, "no Postgres is installed")
	}
	return testenv.Tool(t, filepath.Join(found[0].Bin, name))
}

func mustRun(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd.Path, err, out)
	}
}

func TestABackupTakenDuringARunIsAllThatItNeeds(t *testing.T) {
	s := newCountedSweep(t)
	original, restored, dump := testenv.DatabaseURL(t), testenv.DatabaseURL(t), filepath.Join(t.TempDir(), "assay.dump")
	s.Env = append(s.Env, "ASSAY_DATABASE_URL="+original)
	cmd := s.startHeld()
	evidence := s.Run(0, "show", "1", "--json").Stdout
	mustRun(t, exec.CommandContext(t.Context(), postgresProgram(t, "pg_dump"), "--format=custom", "--file", dump, original))
	testenv.Check(t, cmd.Process.Signal(syscall.SIGINT))
	s.awaitEnd(cmd, 4)
	undisturbed := s.run()
	before := len(s.calls())

	// The home, the repository and the arm's file are lost with the database.
	testenv.Check(t, os.RemoveAll(s.repo.Dir))
	testenv.Check(t, os.Remove(filepath.Join(s.Dir, "search")))
	s.Env = append(s.Env, "ASSAY_DATABASE_URL="+restored, "ASSAY_HOME="+testenv.TempDir(t))
	mustRun(t, exec.CommandContext(t.Context(), postgresProgram(t, "pg_restore"), "--no-owner", "--single-transaction",
		"--dbname", restored, dump))
	s.expect("a finished job", s.Run(0, "show", "1", "--json").Stdout, evidence)
	card := s.card(0, countedArgs("resume")...)
	s.expect("run", card.Run, undisturbed.Run)
	s.expectJobs(card, 0, results.Jobs{Scored: 4})
	s.expect("calls after the restore", len(s.calls())-before, 2)
	for _, metric := range []string{"recall", "precision", "mrr"} {
		got, want := card.Suites[0].Arms[0].Metrics[metric], undisturbed.Suites[0].Arms[0].Metrics[metric]
		if want.N != 4 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s is %+v after the restore, and %+v without", metric, got, want)
		}
	}
}

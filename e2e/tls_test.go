package e2e

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"assay/internal/testenv"
	"assay/results"
)

func TestServersWithPasswordsAndTLS(t *testing.T) {
	s := newCountedSweep(t)
	const secret = "sesame"
	password := secret + "/?#,@%" + secret
	escaped := url.QueryEscape(password)
	ca, stranger := newAuthority(t), newAuthority(t)
	postgresAt, natsAt := ca.postgres(t, password), ca.nats(t, &server.Options{Username: "assay", Password: password})
	database := fmt.Sprintf("ASSAY_DATABASE_URL=postgres://assay:%s@%s/postgres?sslmode=verify-full&sslrootcert=%s&sslcert=%s&sslkey=%s",
		escaped, postgresAt, ca.file("ca.pem"), ca.file("assay.pem"), ca.file("assay.key"))
	files := fmt.Sprintf("?ca=%s&cert=%s&key=%s", ca.file("ca.pem"), ca.file("assay.pem"), ca.file("assay.key"))
	queue := "ASSAY_NATS_URL=tls://assay:" + escaped + "@" + natsAt + files
	withCreds := "ASSAY_NATS_URL=tls://" + ca.nats(t, ca.operator(t)) + files + "&creds=" + ca.file("assay.creds")
	working := slices.Clip(append(s.Env, database, queue))
	run := func(variable string, status int, args ...string) testenv.Output {
		t.Helper()
		s.Env = slices.Concat(working, []string{variable})
		out := s.Run(status, args...)
		if strings.Contains(out.Stdout+out.Stderr, secret) {
			t.Errorf("with %s, assay %s shows the password:\n%s%s", variable, args[0], out.Stdout, out.Stderr)
		}
		return out
	}

	s.Write(map[string]string{"search": "#!/bin/sh\nenv >> \"$NOTES/seen\"\necho A.cs\n"})
	for _, variable := range []string{queue, withCreds} {
		var card results.Scorecard
		run(variable, 0, countedArgs("run", "sweep.yaml", "--fresh", "--verbose")...).JSON(&card)
		s.expectJobs(card, 0, results.Jobs{Scored: 4})
	}
	seen, err := os.ReadFile(filepath.Join(s.Dir, "seen"))
	testenv.Check(t, err)
	if strings.Contains(string(seen), secret) {
		t.Errorf("the subject saw the password:\n%s", seen)
	}

	for _, c := range []struct {
		variable, from, to string
		status             int
		says               string
	}{
		{database, escaped, secret, 1, "password authentication failed"},
		{database, ca.file("ca.pem"), stranger.file("ca.pem"), 1, "unknown authority"},
		{database, "&sslcert=" + ca.file("assay.pem") + "&sslkey=" + ca.file("assay.key"), "", 1, "certificate"},
		{database, "ca.pem", "absent.pem", 2, "absent.pem"},
		{database, escaped, password, 2, "%2F"},
		{database, escaped, secret + "@" + secret, 2, "%40"},
		{database, escaped, "1/" + secret, 2, "%2F"},
		{database, escaped, secret + "%" + secret, 2, "%25"},
		{database, "postgres://", "postgress://", 2, "must look like"},
		{queue, escaped, secret, 1, "Authorization Violation"},
		{queue, ca.file("ca.pem"), stranger.file("ca.pem"), 1, "unknown authority"},
		{queue, "&cert=" + ca.file("assay.pem") + "&key=" + ca.file("assay.key"), "", 1, "connect to NATS"},
		{queue, "&key=" + ca.file("assay.key"), "", 2, "cert=FILE with key=FILE"},
		{queue, "ca.pem", "absent.pem", 2, "absent.pem"},
		{queue, escaped, password, 2, "%3F"},
		{queue, escaped, "1/" + secret, 2, "%2F"},
		{queue, escaped, "1," + secret, 2, "%2C"},
		{queue, escaped, secret + "%" + secret, 2, "%25"},
		{withCreds, "&creds=" + ca.file("assay.creds"), "", 1, "Authorization Violation"},
		{withCreds, "assay.creds", "absent.creds", 2, "absent.creds"},
	} {
		variable := strings.Replace(c.variable, c.from, c.to, 1)
		if said := run(variable, c.status, countedArgs("run", "sweep.yaml")...).Stderr; !strings.Contains(said, c.says) {
			t.Errorf("with %s, the error lacks %q: %s", variable, c.says, said)
		}
	}
}

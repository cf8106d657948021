package e2e

import (
	"bufio"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"assay/internal/fleettest"
	"assay/internal/testenv"
)

const (
	fullToken = "full-token-of-the-test"
	readToken = "read-token-of-the-test"
)

// startLogged starts a command with a home of its own and this environment, and returns what reads the first line
// of its output. Its log is added to a file of the sweep's folder.
func (s *countedSweep) startLogged(env []string, args ...string) (*exec.Cmd, func() string) {
	log, err := os.OpenFile(filepath.Join(s.Dir, args[0]+".log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	testenv.Check(s.t, err)
	defer log.Close()
	cmd := s.Command(args...)
	cmd.Env, cmd.Stderr = append(slices.Clone(env), "ASSAY_HOME="+testenv.TempDir(s.t)), log
	stdout, err := cmd.StdoutPipe()
	testenv.Check(s.t, err)
	testenv.Check(s.t, cmd.Start())
	s.t.Cleanup(func() { _ = cmd.Wait() })
	return cmd, func() string {
		line, err := bufio.NewReader(stdout).ReadString('\n')
		if err != nil {
			s.t.Fatalf("%s printed nothing:\n%s", args[0], s.logOf(args[0]))
		}
		return strings.TrimSpace(line)
	}
}

func (s *countedSweep) logOf(command string) string {
	data, _ := os.ReadFile(filepath.Join(s.Dir, command+".log"))
	return string(data)
}

func (s *countedSweep) wantIn(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestEveryCommandWorksThroughAServer(t *testing.T) {
	s := newCountedSweep(t)
	direct := slices.Clone(s.Env)
	database := slices.IndexFunc(direct, func(v string) bool { return strings.HasPrefix(v, "ASSAY_DATABASE_URL=") })
	link := fleettest.NewLink(t, strings.TrimPrefix(direct[database], "ASSAY_DATABASE_URL="))
	fleet := append(slices.Clone(direct), "ASSAY_DATABASE_URL="+link.URL, "ASSAY_NATS_URL="+fleettest.ListenNATS(t), "ASSAY_TOKEN="+fullToken,
		"ASSAY_READ_TOKEN="+readToken)
	s.Write(map[string]string{"token": fullToken + "\n", "hold": "", "search": countedSearch + "env >&2\n"})

	// Both wait for Postgres.
	link.Cut()
	server, printed := s.startLogged(fleet, "serve", "--listen", "127.0.0.1:0", "--log-format", "json")
	_, workerPrinted := s.startLogged(fleet, "worker", "--listen", "127.0.0.1:0", "--log-format", "json", "--sandbox",
		"process", "--slots", "1")
	workerURL := workerPrinted()
	testenv.Eventually(t, "the server waits", func() bool { return strings.Contains(s.logOf("serve"), "waiting for Postgres") })
	s.Run(1, "health", workerURL)
	s.Run(0, "health", workerURL+"healthz")
	link.Mend()
	url := printed()
	s.Run(0, "health", url)

	s.Env = append(s.Env, "ASSAY_DATABASE_URL=", "ASSAY_SERVER="+url)
	s.wantIn(s.Run(2, "status").Stderr, "ASSAY_TOKEN")
	s.Env = append(s.Env, "ASSAY_READ_TOKEN="+readToken)
	s.Run(0, "status")
	s.wantIn(s.Run(2, "run", "sweep.yaml").Stderr, "may only read")
	s.Env = append(s.Env, "ASSAY_TOKEN_FILE=token")
	s.wantIn(s.Run(2, "psql", "--url").Stderr, "ASSAY_DATABASE_URL")
	s.wantIn(s.Run(2, "worker").Stderr, "ASSAY_DATABASE_URL")
	s.wantIn(s.Run(0, "plan", "sweep.yaml").Stdout, "4 to run", "No running worker has looked for one")

	// A command that follows outlives the server.
	follower, _ := s.startLogged(s.Env, "run", "sweep.yaml", "-o", "followed.json")
	testenv.Eventually(t, "the third job runs", func() bool { return len(s.calls()) == 3 })
	s.Run(0, "health", workerURL)
	s.wantIn(s.Run(0, "workers").Stdout, "\nw-")
	s.wantIn(metricsAt(t, url), `sweep="counted"} 2`, `assay_workers{state="taking"} 1`, "assay_ledger_up 1")
	s.wantIn(metricsAt(t, workerURL), "assay_worker_running 1", `assay_worker_attempt_seconds_count{result="scored",step="retrieve"} 2`)
	s.wantIn(s.Run(2, "export", "-o", "early.assay").Stderr, "still active")
	s.stopMember(server, syscall.SIGKILL, -1)
	testenv.Check(t, os.Remove(filepath.Join(s.Dir, "hold")))
	s.startLogged(fleet, "serve", "--listen", strings.Trim(strings.TrimPrefix(url, "http:"), "/"), "--log-format", "json")
	if err := follower.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, s.logOf("run"))
	}
	first := s.card(0, "report", "--json")
	s.expect("scored", first.Suites[0].Arms[0].Jobs.Scored, 4)
	planned := s.Run(0, "plan", "sweep.yaml", "--slots", "9")
	s.wantIn(planned.Stdout, "0 to run, 4 reused")
	s.wantIn(planned.Stderr, "--slots has no effect")

	// What is read through the server is what the database says.
	var jobs []struct{ Job json.Number }
	s.Run(0, "status", "--jobs", "--json").JSON(&jobs)
	remote, job := s.Env, jobs[0].Job.String()
	for _, args := range [][]string{{"report", "--full"}, {"report", "--format", "html"}, {"report", "--tasks"},
		{"status", "counted", "--json"}, {"rollouts", "--verdict", "scored"}, {"compare", "counted", "latest", "--format", "markdown"},
		{"status", "--jobs", "--json"}, {"show", job, "--json"}, {"compare", "counted", "latest", "--json"},
		{"compare", "counted", "--leaderboard", "--json"}} {
		s.Env = direct
		want := s.Run(0, args...).Stdout
		s.Env = remote
		if s.Run(0, args...).Stdout != want {
			t.Errorf("assay %v differs through the server", args)
		}
	}
	s.wantIn(s.Run(2, "compare", "counted", "latest", "nowhere").Stderr, "nowhere")
	s.Run(0, "baseline", "set", "main")
	s.wantIn(s.Run(0, "baseline", "list").Stdout, first.Run)
	s.wantIn(s.Run(0, "status", "main").Stdout, first.Run)
	s.wantIn(s.Run(0, "__complete", "report", "").Stdout, first.Run, "\nmain\t")
	s.wantIn(s.Run(0, "doctor").Stdout, "1 worker with 1 slot")
	s.wantIn(s.Run(0, "ui").Stdout, url)
	s.wantIn(s.Run(2, "logs", "-f", job).Stderr, "no transcript")
	s.wantIn(s.Run(2, "report", "../absent").Stderr, `"../absent" not found`)
	s.Run(0, "export", "-o", "run.assay")
	s.wantIn(s.Run(0, "import", "run.assay").Stderr, "is here already")
	s.define("arms: [one]", "gates: [{metric: recall, arm: one, at_least: 0.99}]")
	s.Run(3, "rescore", "counted", "sweep.yaml")
	s.Run(3, "gate")
	tried := s.Run(0, "try", "sweep.yaml", "--arm", "two", "--full").Stdout
	s.wantIn(tried, "A.cs", "NOTES=")

	// A run is steered, and its lost job is retried.
	s.Write(map[string]string{
		"search": "#!/bin/sh\nwhile [ -e \"$NOTES/hold\" ]; do sleep 0.05; done\n[ -e \"$NOTES/mended\" ] && echo A.cs\n", "hold": "",
	})
	s.define("arms: [one], per_repo: 1", "attempts: 1")
	follower, _ = s.startLogged(s.Env, "run", "sweep.yaml", "-o", "followed.json")
	testenv.Eventually(t, "the job runs", func() bool { return strings.Contains(s.Run(0, "status", "counted").Stdout, "1 running") })
	s.Run(0, "pause", "counted")
	s.Run(0, "cancel", "counted")
	_ = follower.Wait()
	s.expect("exit status of a cancelled run", follower.ProcessState.ExitCode(), 4)
	testenv.Check(t, os.Remove(filepath.Join(s.Dir, "hold")))
	s.expect("lost", s.card(4, "resume", "counted", "--json").Suites[0].Arms[0].Jobs.Lost, 1)
	s.Write(map[string]string{"mended": ""})
	s.expect("scored", s.card(0, "retry", "counted", "--json").Suites[0].Arms[0].Jobs.Scored, 1)

	s.wantIn(s.logOf("serve"), `"level":"info"`, `"msg":"run submitted","run":"`+first.Run)
	s.wantIn(s.logOf("worker"), `"run":"`+first.Run+`","job":`+job+`,"attempt":1`)
	if strings.Contains(s.logOf("serve")+s.logOf("worker")+s.logOf("run")+tried, "token-of-the-test") {
		t.Error("a token reached a log or a sandbox")
	}
	if _, err := os.Stat(filepath.Join(s.Home, "postgres")); err == nil {
		t.Error("a remote command made a database")
	}
}

// metricsAt scrapes a process, which must ask for the token.
func metricsAt(t *testing.T, url string) string {
	if text := askDashboard(t, http.MethodGet, url+"metrics"); strings.Contains(text, "assay_") {
		t.Errorf("%s shows its metrics without a token", url)
	}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+"metrics", nil)
	testenv.Check(t, err)
	request.Header.Set("Authorization", "Bearer "+readToken)
	response, err := http.DefaultClient.Do(request)
	testenv.Check(t, err)
	defer response.Body.Close()
	var text strings.Builder
	_, err = bufio.NewReader(response.Body).WriteTo(&text)
	testenv.Check(t, err)
	return text.String()
}

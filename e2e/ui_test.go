package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"assay/internal/fleettest"
	"assay/internal/testenv"
	"assay/proto"
	"assay/results"
	"assay/worker"
)

// startDashboard runs a command that serves, and returns its URL. It must end well on an interrupt.
func startDashboard(t *testing.T, u *testenv.User, args ...string) (url string, stop func()) {
	cmd := u.Command(append(args, "--listen", "127.0.0.1:0")...)
	cmd.Stderr = t.Output()
	stdout, err := cmd.StdoutPipe()
	testenv.Check(t, err)
	testenv.Check(t, cmd.Start())
	url, err = bufio.NewReader(stdout).ReadString('\n')
	testenv.Check(t, err)
	return strings.TrimSpace(url), func() {
		testenv.Check(t, cmd.Process.Signal(os.Interrupt))
		testenv.Check(t, cmd.Wait())
	}
}

func askDashboard(t *testing.T, method, url string) string {
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	testenv.Check(t, err)
	response, err := http.DefaultClient.Do(request)
	testenv.Check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testenv.Check(t, err)
	return string(body)
}

func TestUIDrivesTheRunThatItRetriesAndServeDoesNot(t *testing.T) {
	s := newCountedSweep(t)
	s.Write(map[string]string{"search": "#!/bin/sh\n[ -e \"$NOTES/mended\" ] && echo A.cs\n"})
	s.define("arms: [one], per_repo: 1", "attempts: 1")
	s.Run(4, "run", "sweep.yaml", "--sandbox", "process")
	s.Write(map[string]string{"mended": ""})

	url, stop := startDashboard(t, s.User, "serve")
	if page := askDashboard(t, http.MethodPost, url+"runs/counted/retry"); !strings.Contains(page, "no shared worker takes its jobs") {
		t.Errorf("serve took a local run:\n%s", page)
	}
	stop()

	url, stop = startDashboard(t, s.User, "ui", "--sandbox", "process")
	askDashboard(t, http.MethodPost, url+"runs/counted/retry")
	testenv.Eventually(t, "the run is done", func() bool {
		return strings.Contains(askDashboard(t, http.MethodGet, url+"runs/counted/progress"), ">done<")
	})
	stop()
	var card results.Scorecard
	s.Run(0, "report", "counted", "--json").JSON(&card)
	if !card.Complete() {
		t.Errorf("after the retry: %+v", card.Suites[0].Arms)
	}
}

func TestServeDispatchesTheSharedPoolOnLoopbackOnly(t *testing.T) {
	t.Parallel()
	u, f := testenv.NewUser(t), fleettest.New(t)
	for _, command := range []string{"ui", "serve"} {
		if said := u.Run(2, command, "--listen", ":0").Stderr; !strings.Contains(said, "not a loopback address") {
			t.Errorf("%s said %q", command, said)
		}
	}
	u.Env = append(u.Env, "ASSAY_DATABASE_URL="+f.DatabaseURL, "ASSAY_NATS_URL="+f.NATSURL)
	_, stop := startDashboard(t, u, "serve")
	f.Work(worker.Config{Runner: &fleettest.Script{}})
	if jobs := f.Await(f.Submit(fleettest.Run{})); jobs[0].Outcome.Class != proto.Class_CLASS_SCORED {
		t.Errorf("the job is %v", jobs[0].Outcome)
	}
	stop()
}

func TestRetrySaysWhatItKeepsAndRefusesAChangedTool(t *testing.T) {
	t.Parallel()
	b := newArmBench(t)
	b.shop("Fix the cart")
	b.Write(map[string]string{"find": "#!/bin/sh\nexit 1\n", "version": "1.0.0"})
	b.sweep(fmt.Sprintf(`mine: {kind: command, files: [find], run: ["{{arm}}/find"], version: [cat, %s/version]}`, b.Dir), "arms: [mine]")
	b.run(4)
	wantText(t, b.Run(4, "retry", b.card.Run, "--sandbox", "process").Stderr, "A retry uses the files that mine had", "assay run SWEEP")

	b.Write(map[string]string{"version": "1.0.1"})
	const refusal = "the run is fixed to mine 1.0.0 in the process sandbox, and the workers have 1.0.1"
	wantText(t, b.Run(2, "retry", b.card.Run, "--sandbox", "process").Stderr, refusal)
	url, stop := startDashboard(t, b.User, "ui", "--sandbox", "process")
	defer stop()
	wantText(t, askDashboard(t, http.MethodPost, url+"runs/latest/retry"), refusal)
	wantText(t, askDashboard(t, http.MethodGet, url+"runs/latest/progress"), "Retry 1 lost job")
}

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"assay/internal/fleettest"
	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/orchestrator/webhook"
)

// listen points the webhook at a server, and returns a function that waits for its next message.
func (s *countedSweep) listen() func(event string, says ...string) webhook.Message {
	messages := make(chan webhook.Message, 10)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var m webhook.Message
		if err := json.NewDecoder(r.Body).Decode(&m); err != nil {
			s.t.Error(err)
		}
		messages <- m
	}))
	s.t.Cleanup(func() { server.Close(); s.expect("further messages", len(messages), 0) })
	s.Env = append(s.Env, "ASSAY_WEBHOOK_URL="+server.URL+"/secret")
	return func(event string, says ...string) webhook.Message {
		s.t.Helper()
		testenv.Eventually(s.t, "the webhook hears "+event, func() bool { return len(messages) > 0 })
		m := <-messages
		s.t.Log(m.Text)
		s.expect("event", m.Event, event)
		s.says(m.Text, says...)
		return m
	}
}

func (s *countedSweep) says(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func TestALocalRunReportsItselfAndSurvivesACollection(t *testing.T) {
	s := newCountedSweep(t)
	s.define("arms: [one, grep]", "gates: [{arm: one, metric: recall, at_least: 0.9, decide: value}]")
	hears := s.listen()
	before := s.Run(3, countedArgs("run", "sweep.yaml")...).Stdout
	hears("done", "counted (run ", "is done: 8/8 jobs", "• one: ", "recall 50", "Gates: fail")
	hears("gate-failed", "failed 1 gate", "one's recall is at least 90%")

	s.Run(2, "gc", "--older-than", "soon")
	s.says(s.Run(0, "gc", "--older-than", "0").Stdout, "and 0 blobs", "--grace of 1d")
	s.says(s.Run(0, "gc", "--older-than", "0", "--grace", "0").Stdout, "Removed 0 checkpoints")
	s.expect("the scorecard", s.Run(0, "report", "--json").Stdout, before)
	s.says(s.Run(0, "show", "1").Stdout+s.Run(0, "show", "2").Stdout, ledger.RemovedNote)
	s.Run(0, "export", "-o", "run.assay")
	s.says(s.Run(0, "gc", "--older-than", "0", "--runs").Stdout, "Removed 1 run")
	s.Run(2, "report")
	s.Run(0, "import", "run.assay")
}

func TestAScheduleIsAddedRemotelyAndTicksWithoutItsFiles(t *testing.T) {
	s := newCountedSweep(t)
	hears := s.listen()
	var database string
	for _, variable := range s.Env {
		if url, ok := strings.CutPrefix(variable, "ASSAY_DATABASE_URL="); ok {
			database = url
		}
	}
	s.Env = append(s.Env, "ASSAY_NATS_URL="+fleettest.ListenNATS(t))
	serve := s.Command("serve", "--listen", "127.0.0.1:0")
	printed, err := serve.StdoutPipe()
	testenv.Check(t, err)
	testenv.Check(t, serve.Start())
	address, err := bufio.NewReader(printed).ReadString('\n')
	testenv.Check(t, err)
	address = strings.TrimSuffix(strings.TrimSpace(address), "/")
	s.startMember("serve", "--listen", "127.0.0.1:0")
	worker := s.startMember("worker", "--sandbox", "process")

	s.Env = append(s.Env, "ASSAY_SERVER="+address, "ASSAY_DATABASE_URL=", "ASSAY_NATS_URL=")
	add := []string{"schedule", "add", "sweep.yaml", "--name", "team/night", "--tz", "Asia/Tokyo", "--cron"}
	s.says(s.Run(2, append(add, "0 2 * *")...).Stderr, "5 fields")
	s.says(s.Run(0, append(add, "0 2 1 1 *")...).Stdout, "-01-01 02:00 JST")
	testenv.Check(t, os.RemoveAll(s.repo.Dir))
	s.says(s.Run(0, "gc", "--grace", "1h").Stdout, "0 blobs")
	testenv.Exec(t, database, `UPDATE schedules SET next_at = now() - interval '3 years'`)
	run := hears("done", "4/4 jobs").Run
	var schedules []ledger.Schedule
	s.Run(0, "schedule", "list", "--json").JSON(&schedules)
	s.expect("the schedule", fmt.Sprint(schedules[0].LastRun, schedules[0].Next.After(time.Now())), run+"true")
	s.Run(0, "schedule", "remove", "team/night")
	s.Run(2, "schedule", "remove", "team/night")

	s.stopMember(worker, syscall.SIGTERM, 0)
	s.Run(0, "gc", "--older-than", "0", "--grace", "0")
	page, err := http.Get(address + "/jobs/1")
	testenv.Check(t, err)
	defer page.Body.Close()
	text, err := io.ReadAll(page.Body)
	testenv.Check(t, err)
	s.says(string(text), ledger.RemovedNote)
	s.stopMember(serve, syscall.SIGTERM, 0)
}

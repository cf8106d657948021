package webhook

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"assay/internal/fleettest"
	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
	"assay/worker"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const secret = "/services/T0/B0/s3cret"

// channel is a fleet with a server in Slack's place.
type channel struct {
	*fleettest.Fleet
	t      *testing.T
	server *httptest.Server
	hook   *Hook
	log    *zap.Logger
	logged *observer.ObservedLogs

	mu sync.Mutex
	// refusals are the statuses of the next answers.
	refusals []int
	got      []Message
}

func newChannel(t *testing.T) *channel {
	t.Parallel()
	core, logged := observer.New(zap.DebugLevel)
	c := &channel{Fleet: fleettest.New(t), t: t, log: zap.New(core), logged: logged}
	c.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if len(c.refusals) > 0 {
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, "cannot POST "+r.URL.Path, c.refusals[0])
			c.refusals = c.refusals[1:]
			return
		}
		var m Message
		if err := json.NewDecoder(r.Body).Decode(&m); err != nil || r.URL.Path != secret || r.Header.Get("Idempotency-Key") != m.ID {
			t.Errorf("a bad request to %s: %v", r.URL, err)
		}
		c.got = append(c.got, m)
	}))
	t.Cleanup(c.server.Close)
	var err error
	c.hook, err = New(c.server.URL+secret, time.Hour)
	testenv.Check(t, err)
	return c
}

// sendDue lets so many new reporters work at once, some time from now, and checks which events arrive.
func (c *channel) sendDue(reporters int, later time.Duration, want string) (text string) {
	c.t.Helper()
	var passes sync.WaitGroup
	for range reporters {
		passes.Go(func() {
			if err := (&Reporter{Hook: c.hook, Ledger: c.Ledger, Log: c.log}).SendDue(c.t.Context(), time.Now().Add(later)); err != nil {
				c.t.Error(err)
			}
		})
	}
	passes.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	var events []string
	for _, m := range c.got {
		events, text = append(events, m.Event), text+m.Text
	}
	c.got = nil
	if strings.Join(events, " ") != want {
		c.t.Fatalf("after %s: got %q, want %q", later, events, want)
	}
	return text
}

func (c *channel) pause(run, detail string) {
	_, err := c.Ledger.Stop(c.t.Context(), run, ledger.RunPaused, &proto.Skip{Reason: proto.ReasonBudgetSpent, Detail: detail})
	testenv.Check(c.t, err)
}

func TestEachPauseIsReportedOnceAndUsersTextStaysText(t *testing.T) {
	testenv.Slow(t)
	c := newChannel(t)
	run := c.Submit(fleettest.Run{Name: "<!channel> & @here"})
	c.pause(run, "see <https://x.test|this>\nDone")
	c.pause(run, "it is paused already")
	want := "&lt;!channel&gt; &amp; @\u2060here (run " + run + ") is paused: 0/1 jobs\n" +
		"Cause (budget-spent): see &lt;https://x.test|this&gt; Done"
	if text := c.sendDue(4, 0, "paused"); text != want {
		t.Errorf("got %q, want %q", text, want)
	}
	c.sendDue(1, 2*time.Hour, "")
	testenv.Check(t, c.Ledger.Resume(t.Context(), run))
	c.pause(run, "again")
	c.sendDue(4, 0, "paused")
}

func TestAnEventOutlastsAHookThatFailsAndTheURLIsNotLogged(t *testing.T) {
	testenv.Slow(t)
	c := newChannel(t)
	c.pause(c.Submit(fleettest.Run{}), "")
	c.refusals = []int{http.StatusNotFound, http.StatusFound, http.StatusServiceUnavailable}
	c.sendDue(1, 0, "")
	c.sendDue(1, time.Second, "") // it is not due yet
	c.sendDue(1, time.Minute, "")
	c.sendDue(1, time.Hour, "paused")

	c.server.Close()
	c.pause(c.Submit(fleettest.Run{}), "")
	c.sendDue(1, 0, "")
	c.sendDue(1, 25*time.Hour, "")
	var log string
	for _, entry := range c.logged.All() {
		log += fmt.Sprintln(entry.Message, entry.ContextMap())
	}
	for text, want := range map[string]int{
		"404 Not Found": 1, "302 Found": 1, "503 Service": 1, "connection refused": 2, "giving it up": 1, "s3cret": 0, "127.0.0.1": 0,
	} {
		if strings.Count(log, text) != want {
			t.Errorf("want %q %d times in:\n%s", text, want, log)
		}
	}
	_, err := New("hooks.test"+secret, time.Hour)
	testenv.Refused(t, err, URLVariable)
	if strings.Contains(err.Error(), secret) {
		t.Error(err)
	}
}

func TestAStallIsReportedOnceUntilThereIsProgress(t *testing.T) {
	testenv.Slow(t)
	c := newChannel(t)
	run := c.Submit(fleettest.Run{})
	c.sendDue(1, 59*time.Minute, "")
	stalled := c.sendDue(4, 61*time.Minute, "stalled")
	if !strings.Contains(stalled, "no progress for 1h1m") || !strings.HasSuffix(stalled, "0/1 jobs, 0 workers") {
		t.Error(stalled)
	}
	c.sendDue(4, 5*time.Hour, "")

	script, _ := fleettest.Held("")
	c.Dispatch(time.Hour)
	c.Work(worker.Config{Runner: script})
	script.AwaitStarted(t, 1)
	c.sendDue(1, 5*time.Hour, "") // to start is no progress
	testenv.Exec(t, c.DatabaseURL, `UPDATE runs SET resumed_at = resumed_at - interval '2 hours' WHERE id = $1`, run)
	testenv.Check(t, c.Ledger.PutCheckpoint(t.Context(), script.Started()[0], &proto.Checkpoint{}))
	c.sendDue(1, 59*time.Minute, "")
	c.sendDue(1, 61*time.Minute, "stalled")
}

func TestALongMessageIsCutBetweenLines(t *testing.T) {
	text := slackText(strings.Fields(strings.Repeat(strings.Repeat("&", 100)+" ", 20)))
	if len(text) > 4000 || !strings.HasSuffix(text, "&amp;\n… and 13 more lines; `assay report` has all") {
		t.Error(text)
	}
}

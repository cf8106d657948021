package api

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/zap"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/orchestrator/access"
	"assay/proto"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var tokens = access.Tokens{Full: "full-token-of-the-test", Read: "read-token-of-the-test"}

func handlerOn(l *ledger.Ledger) http.Handler {
	return access.Guard{Tokens: tokens}.Handler((&Service{Ledger: l, Log: zap.NewNop()}).Handler())
}

func clientOf(t *testing.T, handler http.Handler) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := NewClient(server.URL, tokens.Full)
	testenv.Check(t, err)
	return c
}

func smallPlan(name string) *proto.Plan {
	return &proto.Plan{Name: name, Attempts: 1, Seed: 1<<64 - 1, Suites: []*proto.Suite{{Name: "localize", Suite: "localize", Rollouts: 1,
		Arms: []*proto.Arm{{Name: "grep"}}, Tasks: []*proto.Task{{Id: "one", Repo: &proto.Repo{Name: "lib"}}}}}}
}

func TestASubmissionMakesOneRun(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	url, ctx := testenv.MigratedURL(t), t.Context()
	l := testenv.OpenLedger(t, url)
	servers := []*Client{clientOf(t, handlerOn(l)), clientOf(t, handlerOn(testenv.OpenLedger(t, url)))}
	submit := func(c *Client, key, name string) string {
		s, err := Submit.Call(ctx, c, Submission{key, smallPlan(name)})
		if err != nil {
			t.Error(err)
		}
		return s.Run
	}
	wantRuns := func(when, name string, want int) {
		if runs, err := l.RunsBefore(ctx, "", name, 20); err != nil || len(runs) != want {
			t.Errorf("%s: %d runs, want %d (%v)", when, len(runs), want, err)
		}
	}
	finish := func() { testenv.Exec(t, url, `UPDATE runs SET state = 'done'`) }

	var sent atomic.Int32
	submit(clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if sent.Add(1) > 1 {
			handlerOn(l).ServeHTTP(w, r)
			return
		}
		handlerOn(l).ServeHTTP(httptest.NewRecorder(), r)
		finish()
		panic(http.ErrAbortHandler)
	})), "key", "..")
	wantRuns("the answer was lost, and the run has ended", "..", 1)
	testenv.Exec(t, url, `UPDATE submissions SET run = NULL`)
	first := submit(servers[0], "key", "..")
	wantRuns("the orchestrator died before it noted the run", "..", 1)
	if run, err := FindRun.Call(ctx, servers[1], RunRef{".."}); err != nil || run.ID != first || sent.Load() != 2 {
		t.Errorf("found %q, want %q, after %d requests (%v)", run.ID, first, sent.Load(), err)
	}
	if p, err := l.Plan(ctx, first); err != nil || p.Seed != 1<<64-1 {
		t.Errorf("the seed came as %d (%v)", p.GetSeed(), err)
	}

	submit(servers[0], "next", "..")
	submit(servers[0], "continues", "..")
	finish()
	submit(servers[1], "continues", "..")
	wantRuns("a submission that continued a run came again", "..", 2)

	var all sync.WaitGroup
	for i := range 10 {
		all.Go(func() { submit(servers[i%2], fmt.Sprint(i/5), "together") })
	}
	all.Wait()
	wantRuns("two orchestrators took it at once", "together", 1)
}

func TestBadPlansAreRefused(t *testing.T) {
	t.Parallel()
	c := clientOf(t, handlerOn(testenv.Ledger(t)))
	for want, spoil := range map[string]func(*proto.Plan){
		"needs a name":   func(p *proto.Plan) { p.Name = "\x00" },
		"1 MB":           func(p *proto.Plan) { p.Sweep = strings.Repeat("#", 1<<20+1) },
		"1,000,000 jobs": func(p *proto.Plan) { p.Suites[0].Rollouts = 1<<31 - 1 },
		"no suite":       func(p *proto.Plan) { p.Suites[0].Suite = "newer" },
		"or a repo":      func(p *proto.Plan) { p.Suites[0].Tasks[0].Repo = nil },
		"incomplete":     func(p *proto.Plan) { p.Suites[0] = nil },
		"needs a budget": func(p *proto.Plan) { p.Suites[0].Arms[0].Agent = &proto.Agent{} },
		"upload it":      func(p *proto.Plan) { p.Suites[0].Arms[0].Files = proto.BlobID(nil) },
	} {
		p := smallPlan("bad")
		spoil(p)
		if _, err := Submit.Call(t.Context(), c, Submission{"key", p}); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	unsound := ledger.Finished{ID: "x", Plan: smallPlan("bad"), Tasks: []ledger.TaskDraft{{}}}
	if _, err := Import.Call(t.Context(), c, unsound); !fault.IsInput(err) {
		t.Errorf("an import without outcomes: %v", err)
	}
	if runs, err := Runs.Call(t.Context(), c, Newest{}); err != nil || len(runs) > 0 {
		t.Errorf("runs: %v (%v)", runs, err)
	}
}

func TestAnUploadIsSentAgainWhole(t *testing.T) {
	t.Parallel()
	handler, data := handlerOn(testenv.Ledger(t)), bytes.Repeat([]byte("pack"), 1000)
	var sent atomic.Int32
	c := clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if sent.Add(1) > 1 {
			handler.ServeHTTP(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(http.StatusBadGateway)
	}))
	if id, err := Store(c).PutBlob(t.Context(), bytes.NewReader(data)); err != nil || id != proto.BlobID(data) {
		t.Errorf("stored %q (%v)", id, err)
	}
}

func TestEveryRouteAsksForItsToken(t *testing.T) {
	for _, r := range routes {
		cases := map[string]int{
			"": http.StatusUnauthorized, "Bearer": http.StatusUnauthorized, "Bearer " + tokens.Full + "x": http.StatusUnauthorized,
		}
		if r.method != http.MethodGet {
			cases["Bearer "+tokens.Read] = http.StatusForbidden
		}
		for header, want := range cases {
			request, answer := httptest.NewRequest(r.method, "http://localhost"+r.path, nil), httptest.NewRecorder()
			request.Header.Set("Authorization", header)
			handlerOn(nil).ServeHTTP(answer, request)
			if answer.Code != want {
				t.Errorf("%s %s with %q: %d, want %d", r.method, r.path, header, answer.Code, want)
			}
		}
	}
}

func TestUnreadableRequestsAreRefused(t *testing.T) {
	for _, c := range []struct {
		method, path, body string
		length             int64
		want               int
	}{
		{http.MethodPost, "/runs", `{"plan": {"newer": 1}}`, -1, http.StatusBadRequest},
		{http.MethodPost, "/runs", `{"key": "k"}`, -1, http.StatusBadRequest},
		{http.MethodPost, "/runs", `{`, 1 << 30, http.StatusRequestEntityTooLarge},
		{http.MethodGet, "/runs?limit=-1", "", 0, http.StatusBadRequest},
		{http.MethodGet, "/jobs/one", "", 0, http.StatusBadRequest},
		{http.MethodGet, "/newer", "", 0, http.StatusNotImplemented},
	} {
		request, answer := httptest.NewRequest(c.method, "http://localhost"+Prefix+c.path, strings.NewReader(c.body)), httptest.NewRecorder()
		request.ContentLength = c.length
		request.Header.Set("Authorization", "Bearer "+tokens.Full)
		handlerOn(nil).ServeHTTP(answer, request)
		if answer.Code != c.want {
			t.Errorf("%+v: %d %s", c, answer.Code, answer.Body)
		}
	}
}

// Messages travel as plain JSON of their Go structs, which cannot be read into a oneof.
func TestNoMessageHasAOneof(t *testing.T) {
	protoregistry.GlobalTypes.RangeMessages(func(m protoreflect.MessageType) bool {
		for d, i := m.Descriptor(), 0; d.ParentFile().Package() == "assay" && i < d.Oneofs().Len(); i++ {
			if !d.Oneofs().Get(i).IsSynthetic() {
				t.Errorf("%s is a oneof", d.Oneofs().Get(i).FullName())
			}
		}
		return true
	})
}

var update = flag.Bool("update", false, "write docs/openapi.json")

func TestTheDescriptionIsCurrent(t *testing.T) {
	want, err := OpenAPI()
	testenv.Check(t, err)
	path := filepath.Join(testenv.Root(), "docs", "openapi.json")
	if *update {
		testenv.Check(t, os.WriteFile(path, want, 0o644))
	}
	if got, _ := os.ReadFile(path); !bytes.Equal(got, want) {
		t.Error("docs/openapi.json is not current: run `go generate ./orchestrator/api`")
	}
}

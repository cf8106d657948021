package dialect_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/worker/gateway/dialect"
	"assay/worker/script"
)

func TestContract(t *testing.T) {
	for name, f := range fixtures {
		for part, test := range map[string]func(*testing.T){
			"routes": f.routes, "vetting": f.vetting, "forwarding": f.forwarding, "metering": f.metering, "errors": f.errors,
		} {
			t.Run(name+"/"+part, test)
		}
	}
}

func (f fixture) question() *http.Request {
	return f.Ask(dialect.Question{Model: "m", System: "Be brief.", Prompt: "Why?", MaxTokens: 10})
}

func (f fixture) answer(reply script.Reply) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	body, _ := io.ReadAll(f.question().Body)
	vetted, _ := f.Vet(body, []string{"m"}, nil)
	r := httptest.NewRequest(http.MethodPost, f.question().URL.Path, bytes.NewReader(vetted.Body))
	script.Model(func(context.Context, script.Request) script.Reply { return reply }).ServeHTTP(w, r)
	return w
}

// readings returns what is known after each event of a streamed reply.
func (f fixture) readings(reply script.Reply) (all []dialect.Reading) {
	var r dialect.Reading
	for line := range bytes.Lines(f.answer(reply).Body.Bytes()) {
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			f.Read(&r, data)
			all = append(all, r)
		}
	}
	return all
}

func (f fixture) routes(t *testing.T) {
	r := f.question()
	if route, open := f.Route(r); !open || !route.Billed || !route.IsTurn {
		t.Errorf("its own question: %+v, open: %t", route, open)
	}
	for _, other := range [][2]string{{"GET", r.URL.Path}, {"POST", r.URL.Path + "/batches"}, {"POST", "/v1/files"},
		{"POST", r.URL.Path + "/compact"}} {
		if _, open := f.Route(httptest.NewRequest(other[0], other[1], nil)); open {
			t.Errorf("%v is open", other)
		}
	}
	for header, own := range map[[2]string]bool{
		{"X-Codex-Turn-Metadata", `{"request_kind":"turn","agent_name":"/root"}`}:   true,
		{"X-Codex-Turn-Metadata", `{"request_kind":"turn","agent_name":"/root/a"}`}: false,
		{"X-Codex-Turn-Metadata", `{"request_kind":"compaction"}`}:                  false,
		{"X-Claude-Code-Agent-Id", "a"}:                                             false,
		{"X-Parent-Session-Id", "a"}:                                                false,
		{"X-Interaction-Type", "conversation-user"}:                                 true,
		{"X-Interaction-Type", "conversation-subagent"}:                             false,
	} {
		r := f.question()
		r.Header.Set(header[0], header[1])
		if route, _ := f.Route(r); route.IsTurn != own || !route.Billed {
			t.Errorf("%v: %+v", header, route)
		}
	}
}

func (f fixture) vetting(t *testing.T) {
	own, err := io.ReadAll(f.question().Body)
	testenv.Check(t, err)
	r, err := f.Vet(own, []string{"m"}, nil)
	if err != nil || r.Turn.Messages != 1 || r.Turn.Text != "Be brief.\nWhy?" {
		t.Errorf("its own question: %+v, %v", r.Turn, err)
	}
	r, err = f.Vet([]byte(f.turn), []string{"m"}, func(tool string) bool { return strings.HasSuffix(tool, "hidden") })
	testenv.Check(t, err)
	if body := string(r.Body); !strings.Contains(body, `{"z":"<","a":1}`) || strings.Contains(body, "hidden") {
		t.Errorf("it would send %s", body)
	}
	if r.Model != "m" || !reflect.DeepEqual(r.Turn, f.shows) {
		t.Errorf("it read the model %q and the turn %+v", r.Model, r.Turn)
	}
	for _, body := range append([]string{"", "null", "[]", strings.Replace(f.turn, `"m"`, `"other"`, 1)}, f.forbidden...) {
		if _, err := f.Vet([]byte(body), []string{"m"}, nil); err == nil {
			t.Errorf("it lets through %s", body)
		}
	}
}

func (f fixture) forwarding(t *testing.T) {
	from := f.question()
	from.URL.RawQuery = "key=subject"
	for _, name := range []string{"Authorization", "X-Api-Key", "Cookie", "OpenAI-Project"} {
		from.Header.Set(name, "subject")
	}
	from.Header.Set(f.header, "passed")
	for _, bearer := range []bool{false, true} {
		out := httptest.NewRequest(http.MethodPost, from.URL.Path, nil)
		f.Forward(out, from, dialect.Credential{Secret: "secret", Bearer: bearer})
		var sent strings.Builder
		testenv.Check(t, out.Write(&sent))
		if strings.Count(sent.String(), "secret") != 1 || strings.Contains(sent.String(), "subject") || out.Header.Get(f.header) != "passed" {
			t.Errorf("it sends\n%s", &sent)
		}
	}
}

func (f fixture) metering(t *testing.T) {
	all := f.readings(script.Reply{Text: "Because.", Input: 120, Cached: 30, CacheWrite: 5, Output: 9, Reasoning: 4})
	r := all[len(all)-1]
	if !r.Ended || !r.Final || !r.Finished || r.Usage.Input != 120 || r.Usage.CacheRead != 30 || r.Usage.CacheWrite != 5 ||
		r.Usage.Output != 9 ||
		string(r.Text) != "Because." || r.Streamed != 8 {
		t.Errorf("a whole stream: %+v", r)
	}
	if slices.ContainsFunc(all[:len(all)-1], func(r dialect.Reading) bool { return r.Ended }) {
		t.Error("a stream that is cut counts as whole")
	}
	if !all[0].Begun && all[0].Usage.Prompt() == 0 {
		t.Error("a stream that is cut after its first event would be free")
	}
	all = f.readings(script.Reply{Text: "Bec", Stop: "max_tokens"})
	if r := all[len(all)-1]; !r.Ended || !r.Final || r.Finished || r.Stop == "" {
		t.Errorf("a stream that met its limit: %+v", r)
	}
	all = f.readings(script.Reply{Text: "Because.", NoUsage: true})
	if r := all[len(all)-1]; r.Final || r.Usage.Prompt() != 0 {
		t.Errorf("a stream without usage: %+v", r)
	}
	var whole dialect.Reading
	if f.Read(&whole, []byte("{torn")) {
		t.Error("a torn event is a sign of life")
	}
	f.Read(&whole, []byte(f.cached))
	if !whole.Final || whole.Usage != (dialect.Usage{Input: 100, CacheRead: 30, Output: 7}) {
		t.Errorf("an answer that read from the cache: %+v", whole)
	}
}

func (f fixture) errors(t *testing.T) {
	causes := map[int]dialect.Cause{400: 0, 401: dialect.BadKey, 402: dialect.NoCredit, 404: dialect.UnknownModel, 429: 0, 500: 0}
	for status, cause := range causes {
		for _, body := range [][]byte{f.answer(script.Reply{Status: status, Text: "no"}).Body.Bytes(), f.ErrorBody(status, "no"), []byte("no")} {
			if p := f.Problem(status, body); p.Cause != cause || p.Message != "no" || p.RateLimited != (status == http.StatusTooManyRequests) {
				t.Errorf("%d %s: %+v", status, body, p)
			}
		}
	}
	all := f.readings(script.Reply{Text: "half", ErrorType: "rate_limit_error"})
	if r := all[len(all)-1]; r.Ended || !f.Problem(r.Status, r.Failure).RateLimited {
		t.Errorf("an error in a stream: %+v", r)
	}
}

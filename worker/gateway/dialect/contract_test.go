package dialect_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/worker/gateway/dialect"
	"assay/worker/gateway/messages"
	"assay/worker/script"
)

// fixture is a dialect with examples in its own protocol. All requests are for the model "m".
type fixture struct {
	dialect.Dialect
	// api serves a reply.
	api func(script.Reply) http.Handler
	// turn offers the tools "kept" and "hidden", and has three messages, of which the last answers the call "c".
	turn string
	// forbidden would have the API fetch or run something.
	forbidden []string
	// cached is a whole answer that read 100 tokens and 30 more from the cache, and wrote 7.
	cached string
}

var fixtures = map[string]fixture{
	"messages": {
		Dialect: messages.Dialect{},
		api: func(reply script.Reply) http.Handler {
			return script.Model(func(context.Context, script.Request) script.Reply { return reply })
		},
		turn: `{"model":"m","tools":[{"name":"kept"},{"name":"hidden"}],"messages":[{"role":"user","content":"hi"},{"role":"assistant"},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"c"}]}]}`,
		forbidden: []string{
			`{"model":"m","messages":[],"tools":[{"type":"web_fetch_20250910","name":"web_fetch"}]}`,
			`{"model":"m","messages":[],"mcp_servers":[{"type":"url"}]}`,
			`{"model":"m","messages":[{"content":[{"type":"document","source":{"type":"url","url":"x"}}]}]}`,
		},
		cached: `{"type":"message","usage":{"input_tokens":100,"cache_read_input_tokens":30,"output_tokens":7}}`,
	},
}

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
	f.api(reply).ServeHTTP(w, f.question())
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
	for _, other := range [][2]string{{"GET", r.URL.Path}, {"POST", r.URL.Path + "/batches"}, {"POST", "/v1/files"}} {
		if _, open := f.Route(httptest.NewRequest(other[0], other[1], nil)); open {
			t.Errorf("%v is open", other)
		}
	}
}

func (f fixture) vetting(t *testing.T) {
	own, err := io.ReadAll(f.question().Body)
	testenv.Check(t, err)
	_, err = f.Vet(own, []string{"m"}, nil)
	testenv.Check(t, err)
	r, err := f.Vet([]byte(f.turn), []string{"m"}, func(tool string) bool { return tool == "hidden" })
	testenv.Check(t, err)
	if body := string(r.Body); !strings.Contains(body, "kept") || strings.Contains(body, "hidden") {
		t.Errorf("it would send %s", body)
	}
	if r.Model != "m" || r.Turn.Messages != 3 || !slices.Equal(r.Turn.Answered, []string{"c"}) {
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
	for _, name := range []string{"Authorization", "X-Api-Key", "Cookie"} {
		from.Header.Set(name, "subject")
	}
	for _, bearer := range []bool{false, true} {
		out := httptest.NewRequest(http.MethodPost, from.URL.Path, nil)
		f.Forward(out, from, dialect.Credential{Secret: "secret", Bearer: bearer})
		var sent strings.Builder
		testenv.Check(t, out.Write(&sent))
		if strings.Count(sent.String(), "secret") != 1 || strings.Contains(sent.String(), "subject") {
			t.Errorf("it sends\n%s", &sent)
		}
	}
}

func (f fixture) metering(t *testing.T) {
	all := f.readings(script.Reply{Text: "Because.", Input: 120, Output: 9})
	r := all[len(all)-1]
	if !r.Ended || !r.Final || !r.Finished || r.Usage.Prompt() != 120 || r.Usage.Output != 9 ||
		string(r.Text) != "Because." || r.Streamed != 8 {
		t.Errorf("a whole stream: %+v", r)
	}
	if slices.ContainsFunc(all[:len(all)-1], func(r dialect.Reading) bool { return r.Ended }) {
		t.Error("a stream that is cut counts as whole")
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

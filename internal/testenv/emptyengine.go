package testenv

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// EmptyEngine plays a Docker engine that has no image at first, since a real one would turn to a
// registry. It runs no container.
type EmptyEngine struct {
	// Host is its address.
	Host string
	// Online says that builds and pulls succeed.
	Online atomic.Bool
	// Requests counts all calls; Builds and Pulls count those.
	Requests, Builds, Pulls atomic.Int32

	hasImage atomic.Bool
}

// NewEmptyEngine starts one that reaches no registry.
func NewEmptyEngine(t testing.TB) *EmptyEngine {
	e := new(EmptyEngine)
	server := httptest.NewServer(http.HandlerFunc(e.serve))
	t.Cleanup(server.Close)
	e.Host = "tcp://" + server.Listener.Addr().String()
	return e
}

func (e *EmptyEngine) serve(w http.ResponseWriter, r *http.Request) {
	e.Requests.Add(1)
	w.Header().Set("Api-Version", "1.41")
	w.Header().Set("Content-Type", "application/json")
	switch path := strings.TrimPrefix(r.URL.Path, "/v1.41"); {
	case path == "/_ping" || path == "/info":
		fmt.Fprint(w, `{"ServerVersion": "20.10"}`)
	case path == "/containers/json":
		fmt.Fprint(w, `[]`)
	case path == "/images/json":
		fmt.Fprint(w, `[{"RepoTags": ["assay-job:earlier"]}]`)
	case path == "/build":
		e.obtain(w, &e.Builds)
	case path == "/images/create":
		e.obtain(w, &e.Pulls)
	case strings.HasPrefix(path, "/images/") && e.hasImage.Load():
		fmt.Fprint(w, `{"Id": "sha256:made"}`)
	default:
		http.Error(w, `{"message": "no such thing"}`, http.StatusNotFound)
	}
}

func (e *EmptyEngine) obtain(w http.ResponseWriter, count *atomic.Int32) {
	count.Add(1)
	if !e.Online.Load() {
		fmt.Fprintln(w, `{"error": "no registry answers"}`)
		return
	}
	fmt.Fprintln(w, `{"stream": "Step 3/9 : RUN install"}`)
	e.hasImage.Store(true)
}

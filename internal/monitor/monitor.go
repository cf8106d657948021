// Package monitor serves what operators and their tools ask of a running orchestrator or worker.
package monitor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"assay/internal/ledger"
	"assay/internal/queue"
)

const readyTimeout = 3 * time.Second

// Monitor is a process's health, readiness and metrics.
type Monitor struct {
	Registry *prometheus.Registry
	ready    atomic.Pointer[func(context.Context) error]
}

// New returns a monitor that is not ready.
func New() *Monitor {
	m := &Monitor{Registry: prometheus.NewRegistry()}
	m.Registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.NotReady("starting")
	return m
}

// NotReady makes the process unready, for a reason that anyone may read.
func (m *Monitor) NotReady(why string) {
	m.ready.Store(new(func(context.Context) error { return errors.New(why) }))
}

// ReadyWith makes the process ready whenever its servers answer. The queue may be nil.
func (m *Monitor) ReadyWith(l *ledger.Ledger, q *queue.Queue) {
	m.ready.Store(new(func(ctx context.Context) error {
		if l.Ping(ctx) != nil {
			return errors.New("Postgres does not answer")
		} else if q != nil && !q.Connected() {
			return errors.New("NATS does not answer")
		}
		return nil
	}))
}

// Handler serves /healthz and /readyz. It leaves the rest to next, and counts what that answers.
func (m *Monitor) Handler(next http.Handler) http.Handler {
	requests := promauto.With(m.Registry).NewCounterVec(
		prometheus.CounterOpts{Name: "assay_http_requests_total", Help: "Requests that were answered."}, []string{"code", "method"})
	mux := http.NewServeMux()
	mux.Handle("/", promhttp.InstrumentHandlerCounter(requests, next))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
		defer cancel()
		if err := (*m.ready.Load())(ctx); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	})
	return mux
}

// Metrics serves the registry.
func (m *Monitor) Metrics() http.Handler {
	return promhttp.HandlerFor(m.Registry, promhttp.HandlerOpts{})
}

// Package dashboard serves runs, scorecards and rollouts as web pages. They are rendered on the
// server from embedded templates, and work without their script.
package dashboard

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net/http"

	"go.uber.org/zap"

	"assay/internal/deadline"
	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/orchestrator/access"
	"assay/orchestrator/api"
	"assay/results"
	"assay/results/page"
)

// Config is what a dashboard works with.
type Config struct {
	Ledger *ledger.Ledger
	Log    *zap.Logger
	// Revive sees to it that something will work on the run, and calls reopen to put its jobs back in line.
	// It does not wait for the run. An input error is shown as the reason why it cannot.
	Revive func(ctx context.Context, run ledger.Run, reopen func(context.Context) error) error
}

type server struct {
	Config
	// service carries out the actions. It resumes any run, since Revive has found it a worker.
	service   *api.Service
	standings *cache[standing]
	histories *cache[history]
	// cards have each rollout, and briefs, in half the memory, only what the scorecard shows.
	cards, briefs *cache[*results.Scorecard]
	// summaries outlast the cards that they come from, so that a trend over large runs is computed once.
	summaries *cache[*summary]
}

//go:embed templates static
var files embed.FS

var templates = template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/*.html"))

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

const downloads = "GET /jobs/{job}/artifacts/{blob}"

// New returns the dashboard. It belongs behind an [access.Guard].
func New(c Config) http.Handler {
	s := &server{
		Config: c, standings: newCache[standing](keptRuns, nil), summaries: newCache[*summary](keptRuns, nil),
		cards: newCache(keptJobs, weigh), briefs: newCache(keptJobs, weigh), histories: newCache[history](keptRuns/10, nil),
		service: &api.Service{Ledger: c.Ledger, Log: c.Log, Driving: true, StopDetail: "stopped from the dashboard"},
	}
	mux := http.NewServeMux()
	for pattern, load := range map[string]func(*http.Request) (*view, error){
		"GET /{$}":                 s.runs,
		"GET /runs/{run}":          s.ofRun(s.scorecard),
		"GET /runs/{run}/progress": s.ofRun(s.progress),
		"GET /runs/{run}/tasks":    s.ofRun(s.grid),
		"GET /runs/{run}/rollouts": s.ofRun(s.rollouts),
		"GET /runs/{run}/trend":    s.ofRun(s.trend),
		"GET /jobs/{job}":          s.job,
		"GET /compare":             s.compare,
		"/":                        func(*http.Request) (*view, error) { return nil, fmt.Errorf("page %w", ledger.ErrNotFound) },
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			v, err := load(r)
			if err == nil && v.Run != nil {
				v.Standing, err = s.standing(r.Context(), *v.Run)
			}
			if err != nil {
				s.fail(w, r, err)
			} else {
				s.render(w, r, http.StatusOK, v)
			}
		})
	}
	mux.HandleFunc("POST /runs/{run}/cancel", s.act(s.cancel))
	mux.HandleFunc("POST /runs/{run}/resume", s.act(s.resume))
	mux.HandleFunc("POST /runs/{run}/retry", s.act(s.retry))
	mux.Handle("GET /signin", http.RedirectHandler("/", http.StatusSeeOther))
	mux.HandleFunc(downloads, s.artifact)
	open := http.NewServeMux() // to strangers too
	open.Handle("/", s.requireSignIn(mux))
	open.HandleFunc("POST /signin", s.signIn)
	open.HandleFunc("POST /signout", signOut)
	open.Handle("GET /static/{file}", http.FileServerFS(files))
	open.HandleFunc("GET /static/scorecard.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		fmt.Fprint(w, page.Stylesheet)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store") // or Back would show a run after signing out
		limit := deadline.Request
		if _, pattern := mux.Handler(r); pattern == downloads {
			limit = deadline.Transfer
		}
		deadline.Handler(limit, open).ServeHTTP(w, r)
	})
}

// view is a page: the frame that all share, and Data for the template of its name.
type view struct {
	Template, Title string
	// Run is the one that the page belongs to, if any.
	Run      *ledger.Run
	Standing standing
	// Filters is the query of the table of tasks from which the visitor came.
	Filters template.URL
	// Live pages are fetched again by the script.
	Live bool
	// MayAct says that the visitor may change runs, and SignedIn that they can sign out.
	MayAct, SignedIn bool
	Data             any
	Body             template.HTML
}

// ofRun serves a page of the run that the path names.
func (s *server) ofRun(load func(*http.Request, ledger.Run) (*view, error)) func(*http.Request) (*view, error) {
	return func(r *http.Request) (*view, error) {
		run, err := s.Ledger.FindRun(r.Context(), r.PathValue("run"))
		if err != nil {
			return nil, err
		}
		v, err := load(r, run)
		if err == nil {
			v.Title += " · " + run.Name
			v.Run, v.Live = &run, v.Live || run.State != ledger.RunDone
		}
		return v, err
	}
}

// render writes a whole page or an error, and never half of one.
func (s *server) render(w http.ResponseWriter, r *http.Request, status int, v *view) {
	visitor := access.VisitorOf(r)
	v.MayAct, v.SignedIn = visitor.Role == access.Operator, visitor.SignedIn
	var body, whole bytes.Buffer
	err := templates.ExecuteTemplate(&body, v.Template, v)
	if err == nil {
		v.Body = template.HTML(body.String())
		err = templates.ExecuteTemplate(&whole, "frame", v)
	}
	if err != nil {
		s.Log.Error("a page could not be rendered", zap.String("page", v.Template), zap.Error(err))
		http.Error(w, "The page could not be rendered: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = whole.WriteTo(w) // The browser has left.
}

func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	status, title := http.StatusInternalServerError, "Something went wrong"
	switch {
	case errors.Is(r.Context().Err(), context.DeadlineExceeded):
		status, title = http.StatusGatewayTimeout, "That took too long"
	case r.Context().Err() != nil:
		return
	case errors.Is(err, ledger.ErrNotFound):
		status, title = http.StatusNotFound, "Not found"
	case fault.IsInput(err):
		status, title = http.StatusBadRequest, "That cannot be done"
	default:
		s.Log.Warn("a request failed", zap.String("path", r.URL.EscapedPath()), zap.Error(err))
	}
	s.render(w, r, status, &view{Template: "error", Title: title, Data: err.Error()})
}

package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"reflect"

	"go.uber.org/zap"

	"assay/internal/deadline"
	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/strict"
	"assay/orchestrator/access"
	"assay/proto"
)

// maxUpload applies to a blob or an archive. Any other body is held to the limit of an input file.
const maxUpload = 16 << 30

// Handler serves every operation. It belongs behind an [access.Guard].
func (s *Service) Handler() http.Handler {
	mux := http.NewServeMux()
	for _, r := range routes {
		handle := func(w http.ResponseWriter, request *http.Request) {
			if err := s.serve(w, request, r); err != nil {
				s.fail(w, request, r, err)
			} else if r.hasBody() {
				s.Log.Info("request served", zap.String("method", r.method), zap.String("path", request.URL.EscapedPath()),
					zap.String("from", request.RemoteAddr))
			}
		}
		mux.Handle(r.method+" "+r.path, deadline.Handler(r.limit(), http.HandlerFunc(handle)))
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		refuse(w, fmt.Sprintf("assay %s has no route %s %s; %s/openapi.json lists them", s.Version, r.Method, r.URL.EscapedPath(), Prefix),
			http.StatusNotImplemented)
	})
	return access.Require(mux, refuse)
}

func (s *Service) serve(w http.ResponseWriter, request *http.Request, r *route) error {
	in, out := reflect.New(r.in), reflect.New(r.out).Interface()
	if upload, ok := in.Interface().(*Upload); ok {
		file, err := spool(http.MaxBytesReader(w, request.Body, maxUpload))
		if err != nil {
			return err
		}
		defer file.Close()
		upload.ReadSeeker = file
	} else if err := r.read(w, request, in); err != nil {
		return err
	}
	if err := r.do(request.Context(), s, in.Interface(), out); err != nil {
		return err
	}
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	if download, ok := out.(*Download); ok {
		w.Header().Set("Content-Type", "application/octet-stream")
		sent := &watched{Writer: w}
		if err := (*download)(sent); err == nil || !sent.begun {
			return err
		}
		panic(http.ErrAbortHandler) // only a broken connection can still say that it is not whole
	}
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(out)
}

type watched struct {
	io.Writer
	begun bool
}

func (w *watched) Write(p []byte) (int, error) {
	w.begun = true
	return w.Writer.Write(p)
}

// spool copies a body to a file that has no name, so that a slow sender holds no connection to the ledger.
func spool(body io.Reader) (*os.File, error) {
	file, err := os.CreateTemp("", "assay-upload-")
	if err != nil {
		return nil, err
	}
	os.Remove(file.Name())
	_, err = io.Copy(file, body)
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		file.Close()
	}
	return file, err
}

// read fills an input from a request.
func (r *route) read(w http.ResponseWriter, request *http.Request, in reflect.Value) error {
	if r.hasBody() {
		if request.ContentLength > strict.MaxInput {
			return &http.MaxBytesError{Limit: strict.MaxInput}
		}
		body := json.NewDecoder(http.MaxBytesReader(w, request.Body, strict.MaxInput))
		body.DisallowUnknownFields() // a setting that this server would ignore could change a result
		if err := body.Decode(in.Interface()); err != nil && !errors.Is(err, io.EOF) {
			return fault.Inputf("the request cannot be read (%w); if it comes from a newer assay, upgrade the server", err)
		}
	}
	for _, p := range r.parameters() {
		text, field := request.URL.Query().Get(p.name), in.Elem().FieldByIndex(p.Index)
		if p.inPath {
			text = request.PathValue(p.name)
		}
		if field.Kind() == reflect.String {
			field.SetString(proto.Text(text))
		} else if text != "" && json.Unmarshal([]byte(text), field.Addr().Interface()) != nil {
			return fault.Inputf("%s must be of type %s, not %q", p.name, field.Type(), text)
		}
	}
	return nil
}

func (s *Service) fail(w http.ResponseWriter, request *http.Request, r *route, err error) {
	tooLarge := new(http.MaxBytesError)
	switch {
	case errors.As(err, &tooLarge):
		refuse(w, fmt.Sprintf("the request exceeds the limit of %d MB; split the sweep or the files", tooLarge.Limit>>20),
			http.StatusRequestEntityTooLarge)
	case errors.Is(request.Context().Err(), context.DeadlineExceeded):
		s.Log.Warn("a request took too long", zap.String("route", r.method+" "+r.path), zap.Error(err))
		refuse(w, fmt.Sprintf("the request took longer than its limit of %s: %v", r.limit(), err), http.StatusGatewayTimeout)
	case request.Context().Err() != nil:
		refuse(w, "the server is stopping", http.StatusServiceUnavailable)
	case errors.Is(err, ledger.ErrNotFound):
		refuse(w, err.Error(), http.StatusNotFound)
	case fault.IsInput(err):
		refuse(w, err.Error(), http.StatusBadRequest)
	default:
		s.Log.Warn("a request failed", zap.String("route", r.method+" "+r.path), zap.Error(err))
		refuse(w, err.Error(), http.StatusInternalServerError)
	}
}

func refuse(w http.ResponseWriter, message string, status int) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(Problem{message}) // The client has left.
}

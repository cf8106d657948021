// Package api is all that can be asked of a ledger from another machine.
//
// An operation is defined once, with define, as a function of typed input and output. That gives it
// its route, its client and its part of the OpenAPI description. A command calls it on a [Backend],
// and so works the same with the ledger at hand and through a server.
package api

import (
	"context"
	"io"
	"net/http"
	"reflect"
	"strings"
	"time"

	"go.uber.org/zap"

	"assay/internal/deadline"
	"assay/internal/ledger"
	"assay/internal/queue"
)

// Prefix starts every route.
const Prefix = "/api/v1"

// SharedPool is the fleet: the runs and workers that belong to no one command.
const SharedPool = ""

// Backend carries out operations. It is a [*Service] or a [*Client].
type Backend interface {
	// call puts the route's output for *in into *out.
	call(ctx context.Context, r *route, in, out any) error
}

// Service carries out operations on a ledger.
type Service struct {
	Ledger  *ledger.Ledger
	Log     *zap.Logger
	Version string
	// Driving says that the caller will work on the runs that it resumes, whatever their pool.
	Driving bool
	// StopDetail, if set, is recorded as the cause of a pause or cancel, in place of the command's name.
	StopDetail string
	// Queue, if set, is how the fleet's dispatcher hears of a new run before its next poll.
	Queue *queue.Queue
}

func (s *Service) call(ctx context.Context, r *route, in, out any) error {
	return r.do(ctx, s, in, out)
}

// Op is an operation.
type Op[In, Out any] struct{ route *route }

// Call carries the operation out.
func (o Op[In, Out]) Call(ctx context.Context, b Backend, in In) (out Out, err error) {
	err = b.call(ctx, o.route, &in, &out)
	return out, err
}

// None is the input or output of an operation that has none.
type None struct{}

// Upload is an input that is sent as it is. It is read again if the request must be repeated.
type Upload struct{ io.ReadSeeker }

// Download is an output that is sent as it is. The work is done when it is called.
type Download func(io.Writer) error

type route struct {
	method, path, summary string
	in, out               reflect.Type
	do                    func(ctx context.Context, s *Service, in, out any) error
}

// routes are all that were defined.
var routes []*route

// define adds an operation, for a pattern such as "GET /runs/{run}". A GET is open to viewers.
//
// In is a struct. A field tagged `path:"run" json:"-"` fills that part of the path. The others are the
// query of a GET or DELETE, under their JSON names, and else the JSON body. The client repeats a request
// that fails, so doing it twice must do no harm.
func define[In, Out any](pattern, summary string, do func(context.Context, *Service, In) (Out, error)) Op[In, Out] {
	method, path, _ := strings.Cut(pattern, " ")
	r := &route{method, Prefix + path, summary, reflect.TypeFor[In](), reflect.TypeFor[Out](), func(
		ctx context.Context, s *Service, in, out any,
	) (err error) {
		*out.(*Out), err = do(ctx, s, *in.(*In))
		return err
	}}
	routes = append(routes, r)
	return Op[In, Out]{r}
}

func (r *route) hasBody() bool { return r.method != http.MethodGet && r.method != http.MethodDelete }

// limit is how long a request may take.
func (r *route) limit() time.Duration {
	if r.in == reflect.TypeFor[Upload]() || r.in == reflect.TypeFor[ledger.Collection]() || r.out == reflect.TypeFor[Download]() {
		return deadline.Transfer
	}
	return deadline.Request
}

// parameter is a field of an input that travels in the URL.
type parameter struct {
	reflect.StructField
	name   string
	inPath bool
}

func (r *route) parameters() (found []parameter) {
	for _, field := range reflect.VisibleFields(r.in) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if path := field.Tag.Get("path"); path != "" {
			found = append(found, parameter{field, path, true})
		} else if name != "" && name != "-" && !r.hasBody() {
			found = append(found, parameter{field, name, false})
		}
	}
	return found
}

// Problem is the body of every answer but 200.
type Problem struct {
	Error string `json:"error"`
}

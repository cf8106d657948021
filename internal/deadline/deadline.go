// Package deadline bounds how long an HTTP request may use the server's resources.
package deadline

import (
	"context"
	"io"
	"net/http"
	"slices"
	"time"
)

const (
	// Request is the limit of an ordinary request. It leaves time to submit or score a run of a million jobs.
	Request = 5 * time.Minute
	// Transfer is the limit of one that moves or removes gigabytes.
	Transfer = 2 * time.Hour
	// Stall is how long a client may go without sending or taking anything.
	Stall = time.Minute
)

// Handler ends a request's context after the limit, and cuts off a client that stalls or outlasts the limit.
func Handler(limit time.Duration, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), limit)
		defer cancel()
		c := connection{http.NewResponseController(w), time.Now().Add(limit)}
		defer c.allowWrite() // the server sends what is buffered once the handler returns
		r = r.WithContext(ctx)
		r.Body = body{r.Body, c}
		next.ServeHTTP(writer{w, c}, r)
	})
}

// connection drops the errors of setting a deadline, since the next read or write meets the same.
type connection struct {
	*http.ResponseController
	end time.Time
}

// allowWrite leaves time after the end, to tell the client of it.
func (c connection) allowWrite() {
	_ = c.SetWriteDeadline(time.Now().Add(Stall + min(time.Until(c.end), 0)))
}

type body struct {
	io.ReadCloser
	conn connection
}

func (b body) Read(p []byte) (int, error) {
	_ = b.conn.SetReadDeadline(time.Now().Add(min(time.Until(b.conn.end), Stall)))
	n, err := b.ReadCloser.Read(p)
	if err == io.EOF {
		// The server then reads on to notice a client that leaves, and would take a timeout for that.
		_ = b.conn.SetReadDeadline(time.Time{})
	}
	return n, err
}

type writer struct {
	http.ResponseWriter
	conn connection
}

// Write sends in pieces, so that a large answer on a slow line is no stall.
func (w writer) Write(p []byte) (written int, err error) {
	for piece := range slices.Chunk(p, 64<<10) {
		w.conn.allowWrite()
		n, err := w.ResponseWriter.Write(piece)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

func (w writer) Unwrap() http.ResponseWriter { return w.ResponseWriter }

package deadline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"
)

func TestARequestEndsAtItsLimit(t *testing.T) {
	ended := make(chan error, 1)
	server := httptest.NewServer(Handler(50*time.Millisecond, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, err := io.Copy(io.Discard, r.Body)
		if err == nil {
			<-r.Context().Done()
			err = r.Context().Err()
		}
		ended <- err
	})))
	defer server.Close()
	for request, want := range map[string]error{
		"GET / HTTP/1.1\r\nHost: a\r\n\r\n":                           context.DeadlineExceeded,
		"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nhalf": os.ErrDeadlineExceeded,
	} {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(conn, request)
		if err := <-ended; !errors.Is(err, want) {
			t.Errorf("%q ended with %v, want %v", request, err, want)
		}
		_ = conn.Close()
	}
}

func TestALargeBodyPassesWhole(t *testing.T) {
	server := httptest.NewServer(Handler(Request, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	})))
	defer server.Close()
	sent := bytes.Repeat([]byte("0123456"), 100_000)
	response, err := server.Client().Post(server.URL, "text/plain", bytes.NewReader(sent))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if got, err := io.ReadAll(response.Body); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("got %d bytes of %d: %v", len(got), len(sent), err)
	}
}

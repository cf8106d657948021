package retry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"github.com/hashicorp/go-retryablehttp"
)

// Watch notes in the streak each request that the client repeats by its present CheckRetry. It silences
// the client's own log, and says nothing of a URL's path or query, which may be a secret.
func (s Streak) Watch(client *retryablehttp.Client) {
	var mu sync.Mutex
	check := client.CheckRetry
	client.Logger = nil
	client.CheckRetry = func(ctx context.Context, r *http.Response, err error) (bool, error) {
		again, verdict := check(ctx, r, err)
		mu.Lock()
		defer mu.Unlock()
		switch request := new(url.Error); {
		case again && errors.As(err, &request):
			s.Note(request.Err)
		case again && err == nil:
			s.Note(fmt.Errorf("it answered %d %s", r.StatusCode, http.StatusText(r.StatusCode)))
		case err == nil && r.StatusCode < http.StatusBadRequest:
			s.Note(nil)
		}
		return again, verdict
	}
}

package feed

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	// patience is how long a server has to begin its answer.
	patience = 8 * time.Second
	// memory is how long a finding stands.
	memory = 10 * time.Minute
	// Recheck is how long it stands if jobs cannot do without the feed.
	Recheck = 20 * time.Second
)

// ErrCredentials is returned for a server that asks who is calling. [Try] sends no credentials.
var ErrCredentials = errors.New("it asks for credentials")

// Try asks a feed whether it is there. It leaves certificates to NuGet, since a job's image may trust others than the worker does.
func Try(ctx context.Context, f Feed) error {
	if f.IsFolder() {
		info, err := os.Stat(f.Location)
		if err != nil || !info.IsDir() {
			return errors.New("there is no such folder")
		}
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, f.Location, nil)
	if err != nil {
		return errors.New("its address is no URL")
	}
	client := retryablehttp.NewClient()
	client.Logger, client.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	client.RetryMax, client.RetryWaitMin = 1, 300*time.Millisecond
	defer client.HTTPClient.CloseIdleConnections()
	response, err := client.Do(request)
	var failed *url.Error
	switch {
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return nil
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("no answer within %s", patience)
	case errors.As(err, &failed):
		return failed.Err // without the URL, which may contain a credential
	case response == nil:
		return err
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return ErrCredentials
	case status >= http.StatusBadRequest:
		return fmt.Errorf("HTTP %s", response.Status)
	}
	return nil
}

// Checker remembers which servers answer, so that a worker's jobs do not each wait for one that does not.
type Checker struct {
	// Warn tells the user of a feed that is left out. It may be nil.
	Warn func(string)

	mu       sync.Mutex
	findings map[string]*finding
	warned   sync.Map
}

type finding struct {
	at, until time.Time
	problem   func() error
}

// Problem returns why a feed does not answer, or nil.
func (c *Checker) Problem(ctx context.Context, f Feed) error {
	if f.IsFolder() {
		return Try(ctx, f)
	}
	c.mu.Lock()
	found := c.findings[f.Location]
	if found == nil || time.Now().After(found.until) {
		found = c.note(f, sync.OnceValue(func() error { return Try(context.WithoutCancel(ctx), f) }))
	}
	c.mu.Unlock()
	if err := found.problem(); !errors.Is(err, ErrCredentials) {
		return err
	}
	return nil
}

// Failed notes that a restore could not use a feed, whatever [Try] says of it.
func (c *Checker) Failed(f Feed, why error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.note(f, func() error { return why })
}

func (c *Checker) note(f Feed, problem func() error) *finding {
	if c.findings == nil {
		c.findings = map[string]*finding{}
	}
	now := time.Now()
	c.findings[f.Location] = &finding{now, now.Add(memory), problem}
	return c.findings[f.Location]
}

// Needed notes that a job was lost for want of a feed, which is therefore asked again after [Recheck].
func (c *Checker) Needed(f Feed) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if found := c.findings[f.Location]; found != nil {
		found.until = found.at.Add(Recheck)
	}
}

// WarnOnce passes a warning on, unless it has before.
func (c *Checker) WarnOnce(text string) {
	if _, again := c.warned.LoadOrStore(text, true); !again && c.Warn != nil {
		c.Warn(text)
	}
}

// Package webhook reports what happens to runs to a URL, in the form of Slack's incoming webhooks.
package webhook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"assay/internal/fault"
	"assay/internal/retry"
	"assay/proto"
)

// The variables that configure the webhook.
const (
	URLVariable   = "ASSAY_WEBHOOK_URL"
	StallVariable = "ASSAY_WEBHOOK_STALL"
)

// postTimeout covers all tries of one message, and so caps a Retry-After too.
const postTimeout = 15 * time.Second

// Hook is where events go. Its URL is a secret, which no error repeats.
type Hook struct {
	url *url.URL
	// stall is how long a run may go without progress.
	stall  time.Duration
	client *http.Client
}

// FromEnvironment returns the hook that the environment names, or nil.
func FromEnvironment() (*Hook, error) {
	address := strings.TrimSpace(os.Getenv(URLVariable))
	if address == "" {
		return nil, nil
	}
	stall, err := time.ParseDuration(cmp.Or(os.Getenv(StallVariable), "30m"))
	if err != nil || stall <= 0 {
		return nil, fault.Inputf("%s takes a time such as 45m or 2h, not %q", StallVariable, os.Getenv(StallVariable))
	}
	return New(address, stall)
}

// New returns a hook that calls a run stalled after so long without progress.
func New(address string, stall time.Duration) (*Hook, error) {
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Hostname() == "" {
		return nil, fault.Inputf("%s is not a URL that starts with https:// or http://; copy it again, or unset it", URLVariable)
	}
	// A redirect would turn the POST into a GET, whose success delivers nothing.
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return &Hook{url: u, stall: stall, client: client}, nil
}

// ID stands for the hook in the ledger. It is empty for nil.
func (h *Hook) ID() string {
	if h == nil {
		return ""
	}
	return proto.Hash("webhook", h.url.String())[:16]
}

func (h *Hook) post(ctx context.Context, m Message, say func(string)) error {
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, h.url.String(), body)
	if err != nil {
		return h.redact(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", m.ID)
	client := retryablehttp.NewClient()
	client.HTTPClient, client.RetryMax, client.RetryWaitMin = h.client, 2, 250*time.Millisecond
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler // the library's own error would contain the URL
	retry.Streak{What: "calling the webhook", Say: func(text string) { say(h.hide(text)) }}.Watch(client)
	response, err := client.Do(request)
	if err != nil {
		return h.redact(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 { // its body may quote the path
		return fmt.Errorf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}

// redact keeps only an error's innermost cause.
func (h *Hook) redact(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return errors.New(h.hide(err.Error()))
}

// hide takes the URL out of a text. Some services put the secret in the host's name, so that goes too.
func (h *Hook) hide(text string) string {
	return strings.NewReplacer(h.url.String(), "its URL", h.url.Hostname(), "its host").Replace(text)
}

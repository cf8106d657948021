// Package github asks GitHub's REST API which pull request made a commit, and for the issues that it closed.
package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"assay/internal/fault"
	"assay/internal/retry"
)

// The variables that configure the client.
const (
	TokenVariable = "ASSAY_GITHUB_TOKEN"
	URLVariable   = "ASSAY_GITHUB_URL"
)

const (
	// longestWait is how long a rate limit is waited out.
	longestWait = 5 * time.Minute
	maxAnswer   = 32 << 20
	maxPages    = 20
	// apiVersion is one that still gives a pull request's merge_commit_sha.
	apiVersion = "2022-11-28"
)

// Client is safe for concurrent use.
type Client struct {
	api   *url.URL
	token string
	http  *retryablehttp.Client
}

// FromEnvironment returns a client, or nil if there is no token. It tells say of each request that it repeats.
func FromEnvironment(say func(string)) (*Client, error) {
	token := strings.TrimSpace(os.Getenv(TokenVariable))
	if token == "" {
		return nil, nil
	}
	return New(cmp.Or(os.Getenv(URLVariable), "https://api.github.com"), token, say)
}

// New returns a client for the API at an address.
func New(address, token string, say func(string)) (*Client, error) {
	api, err := url.Parse(address)
	if err != nil || (api.Scheme != "https" && api.Scheme != "http") || api.Host == "" || api.User != nil {
		return nil, fault.Inputf("%s must be the API's address without a password, such as https://github.example.com/api/v3", URLVariable)
	}
	client := retryablehttp.NewClient()
	client.ErrorHandler, client.HTTPClient.Timeout = retryablehttp.PassthroughErrorHandler, time.Minute
	client.RetryWaitMin = 250 * time.Millisecond
	retry.Streak{What: "asking GitHub", Say: say}.Watch(client)
	watched := client.CheckRetry
	client.CheckRetry = func(ctx context.Context, r *http.Response, err error) (bool, error) {
		if wait, limited := rateLimit(r); limited {
			return wait <= longestWait, ctx.Err()
		}
		return watched(ctx, r, err)
	}
	client.Backoff = func(least, most time.Duration, try int, r *http.Response) time.Duration {
		wait, limited := rateLimit(r)
		if !limited {
			return retryablehttp.DefaultBackoff(least, most, try, nil)
		}
		say(fmt.Sprintf("waiting %s for GitHub's rate limit", wait.Round(time.Second)))
		return wait
	}
	return &Client{api, token, client}, nil
}

// rateLimit reports whether a response is a refusal for a rate limit, which may be a 403, and how long that lasts.
func rateLimit(r *http.Response) (time.Duration, bool) {
	if r == nil || (r.StatusCode != http.StatusForbidden && r.StatusCode != http.StatusTooManyRequests) {
		return 0, false
	}
	if seconds, err := strconv.ParseUint(r.Header.Get("Retry-After"), 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if reset, err := strconv.ParseInt(r.Header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && r.Header.Get("X-Ratelimit-Remaining") == "0" {
		now, err := http.ParseTime(r.Header.Get("Date")) // our own clock may be off
		if err != nil {
			now = time.Now()
		}
		return max(time.Unix(reset, 0).Sub(now), time.Second), true
	}
	if r.StatusCode == http.StatusForbidden && !namesRateLimit(r) {
		return 0, false
	}
	r.Header.Set("Retry-After", "60") // for the next look, when the body is gone
	return time.Minute, true
}

var rateLimitWords = regexp.MustCompile(`(?i)rate limit|abuse detection`)

// namesRateLimit tells a secondary rate limit, which may come without a header, from a lack of permission. The body stays readable.
func namesRateLimit(r *http.Response) bool {
	start, _ := io.ReadAll(io.LimitReader(r.Body, 4<<10))
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), r.Body), r.Body}
	return rateLimitWords.Match(start)
}

// refusal is an answer other than 200.
type refusal struct {
	status  int
	Message string `json:"message"`
}

func (r *refusal) Error() string {
	return fmt.Sprintf("GitHub answers %d: %.200s", r.status, cmp.Or(r.Message, http.StatusText(r.status)))
}

func statusOf(err error) int {
	if r := new(refusal); errors.As(err, &r) {
		return r.status
	}
	return 0
}

var nextLink = regexp.MustCompile(`<([^>]*)>\s*;\s*rel="?next"?`)

// get decodes the answer at an address, and returns its next page, or nil.
func (c *Client) get(ctx context.Context, address *url.URL, into any) (next *url.URL, err error) {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("X-Github-Api-Version", apiVersion)
	request.Header.Set("User-Agent", "assay")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("ask GitHub: %w", err)
	}
	defer response.Body.Close()
	if wait, limited := rateLimit(response); limited {
		return nil, fmt.Errorf("GitHub's rate limit for this token is reached; try again in %s", max(wait, time.Minute).Round(time.Minute))
	}
	body := json.NewDecoder(io.LimitReader(response.Body, maxAnswer))
	if response.StatusCode != http.StatusOK {
		r := &refusal{status: response.StatusCode}
		_ = body.Decode(r) // a proxy's answer has no message
		return nil, r
	}
	if err := body.Decode(into); err != nil {
		return nil, fmt.Errorf("the answer of %s is not GitHub's (%w); check %s", c.api.Host, err, URLVariable)
	}
	link := nextLink.FindStringSubmatch(strings.Join(response.Header.Values("Link"), ","))
	if link == nil {
		return nil, nil
	}
	next, err = address.Parse(link[1])
	if err != nil || next.Scheme != c.api.Scheme || next.Host != c.api.Host {
		return nil, fmt.Errorf("the next page is not on %s, and the token goes nowhere else; check %s", c.api.Host, URLVariable)
	}
	return next, nil
}

// all reads every page of a list.
func all[T any](ctx context.Context, c *Client, address *url.URL) (items []T, err error) {
	address.RawQuery = "per_page=100"
	for range maxPages {
		var page []T
		address, err = c.get(ctx, address, &page)
		items = append(items, page...)
		if err != nil || address == nil {
			return items, err
		}
	}
	return nil, fmt.Errorf("GitHub's list goes on after %d pages", maxPages)
}

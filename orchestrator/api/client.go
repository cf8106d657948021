package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"assay/internal/deadline"
	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/retry"
)

// Client carries out operations through a server. It repeats a failed request for about 12 seconds.
type Client struct {
	// URL is the server's, without a slash at its end.
	URL string
	// Say, if set, is told of requests that fail and are repeated.
	Say   func(string)
	token string
	http  *retryablehttp.Client
}

// NewClient returns a client. It connects when it is first called.
func NewClient(address, token string) (*Client, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, fault.Inputf("ASSAY_SERVER must be the URL that `assay serve` prints, such as http://127.0.0.1:7420; " +
			"the token goes in ASSAY_TOKEN")
	}
	c := retryablehttp.NewClient()
	c.RetryMax, c.RetryWaitMin, c.RetryWaitMax = 6, 250*time.Millisecond, 4*time.Second
	c.ErrorHandler = retryablehttp.PassthroughErrorHandler
	c.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.CheckRetry = func(ctx context.Context, r *http.Response, err error) (bool, error) {
		if err == nil && r.StatusCode == http.StatusGatewayTimeout { // it would take as long again
			return false, nil
		}
		return retryablehttp.DefaultRetryPolicy(ctx, r, err)
	}
	client := &Client{URL: strings.TrimRight(address, "/"), token: token, http: c}
	retry.Streak{What: "asking the server", Say: client.say}.Watch(c)
	return client, nil
}

func (c *Client) say(text string) {
	if c.Say != nil {
		c.Say(text)
	}
}

func (c *Client) call(ctx context.Context, r *route, in, out any) error {
	if download, ok := out.(*Download); ok {
		*download = func(w io.Writer) error {
			return c.send(ctx, r, in, func(body io.Reader) error { _, err := io.Copy(w, body); return err })
		}
		return nil
	}
	return c.send(ctx, r, in, func(body io.Reader) error { return json.NewDecoder(body).Decode(out) })
}

func (c *Client) send(ctx context.Context, r *route, in any, read func(io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, r.limit()+deadline.Stall) // for a server that is frozen
	defer cancel()
	request, err := c.request(ctx, r, in)
	if err != nil {
		return err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return fmt.Errorf("the server does not answer: %w\nCheck ASSAY_SERVER, or unset it to work on this machine", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return refusal(response)
	}
	if err := read(response.Body); err != nil {
		return fmt.Errorf("read the answer of %s: %w", c.URL, err)
	}
	return nil
}

func (c *Client) request(ctx context.Context, r *route, in any) (request *retryablehttp.Request, err error) {
	path, query := r.path, url.Values{}
	for _, p := range r.parameters() {
		value := reflect.ValueOf(in).Elem().FieldByIndex(p.Index)
		text, ok := value.Interface().(string)
		if !ok {
			encoded, _ := json.Marshal(value.Interface())
			text = string(encoded)
		}
		if p.inPath { // a sweep may be called ".."
			path = strings.Replace(path, "{"+p.name+"}", strings.ReplaceAll(url.PathEscape(cmp.Or(text, "latest")), ".", "%2E"), 1)
		} else if !value.IsZero() {
			query.Set(p.name, text)
		}
	}
	var body any
	kind := "application/json"
	if upload, ok := in.(*Upload); ok {
		body, kind = *upload, "application/octet-stream"
	} else if r.hasBody() {
		body, err = json.Marshal(in)
		if err != nil {
			return nil, err
		}
	}
	request, err = retryablehttp.NewRequestWithContext(ctx, r.method, c.URL+path, body)
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Content-Type", kind)
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	return request, nil
}

// notFound is the server's text for an error that wrapped [ledger.ErrNotFound].
type notFound string

func (e notFound) Error() string { return string(e) }
func (notFound) Unwrap() error   { return ledger.ErrNotFound }

// refusal turns an answer back into the error that the ledger's side had.
func refusal(response *http.Response) error {
	text, _ := io.ReadAll(io.LimitReader(response.Body, 1<<16))
	var p Problem
	if json.Unmarshal(text, &p) != nil || p.Error == "" {
		p.Error = fmt.Sprintf("ASSAY_SERVER answers %s: %.300s", response.Status, strings.TrimSpace(string(text)))
	}
	switch status := response.StatusCode; {
	case status == http.StatusNotFound:
		return notFound(p.Error)
	case status < http.StatusInternalServerError && status != http.StatusTooManyRequests:
		return fault.Inputf("%s", p.Error)
	}
	return fmt.Errorf("the server failed: %s", p.Error)
}

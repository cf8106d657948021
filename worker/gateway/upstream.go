package gateway

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"assay/internal/fault"
	"assay/proto"
	"assay/worker/gateway/dialect"
)

// Upstream is the model's API with the credential for it.
type Upstream struct {
	// Source says in words which variables it came from.
	Source string

	provider  Provider
	url       *url.URL
	workspace string
	// secret is a function so that no formatting of an Upstream can print it.
	secret func() string
	bearer bool
	client *retryablehttp.Client
}

func isUnusual(r rune) bool { return r <= ' ' || r > '~' }

// Endpoint returns the upstream's address as outcomes record it. A final /v1 makes no difference, except in Anthropic's.
func (u *Upstream) Endpoint() string {
	if u.provider == Anthropic {
		return endpointOf(u.url)
	}
	return strings.TrimSuffix(endpointOf(u.url), "/v1")
}

// tokenLength is the length from which an element of a path may be a secret.
const tokenLength = 16

// endpointOf leaves out the user, the password and the query, and has a short hash for an element of the path that may be a token.
func endpointOf(u *url.URL) string {
	host := strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	address := u.Scheme + "://" + host
	for element := range strings.SplitSeq(u.EscapedPath(), "/") {
		if len(element) >= tokenLength {
			element = "~" + proto.Hash(element)[:8]
		}
		if element != "" {
			address += "/" + element
		}
	}
	return address
}

// NewUpstream returns an upstream whose address is read as Anthropic's is. The Messages API gets a credential that starts
// with "Bearer " as a bearer token, and any other as an API key.
func NewUpstream(address, credential string) (*Upstream, error) {
	if credential == "" {
		return nil, fault.Inputf("the model's key is empty")
	}
	return Anthropic.newUpstream(address, credential)
}

func (p Provider) newUpstream(address, credential string) (*Upstream, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, fault.Inputf("%s must be an http or https URL", p.variable("URL"))
	}
	secret, bearer := strings.CutPrefix(credential, "Bearer ")
	if (bearer && secret == "") || strings.ContainsFunc(secret, isUnusual) {
		return nil, fault.Inputf("the model's key has a space or an unusual character in it; "+
			"give %s or its file the key alone, or \"Bearer \" and a token", p.variable("KEY"))
	}
	client := retryablehttp.NewClient()
	client.Logger, client.RetryMax, client.RetryWaitMin = nil, 2, 250*time.Millisecond
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	// Only a request that never left is sent again here: any other may have been billed.
	client.CheckRetry = func(ctx context.Context, _ *http.Response, err error) (bool, error) {
		return neverSent(err), ctx.Err()
	}
	client.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Upstream{provider: p, url: u, secret: func() string { return secret }, bearer: bearer, client: client}, nil
}

func neverSent(err error) bool {
	op := new(net.OpError)
	return errors.As(err, &op) && op.Op == "dial"
}

var version = regexp.MustCompile(`/v\d[a-z\d]*(/|$)`)

// target returns the URL for a request's path, which starts with /v1. OpenAI's clients are given an address that has
// the version in it, as in /api/v1 or /v1beta/openai, and Anthropic's one without.
func (u *Upstream) target(path string) string {
	versioned := version.MatchString(u.url.Path)
	if strings.HasPrefix(path, "/v1/messages") {
		versioned = u.provider != Anthropic && strings.HasSuffix(strings.TrimRight(u.url.Path, "/"), "/v1")
	}
	if versioned {
		path = strings.TrimPrefix(path, "/v1")
	}
	return u.url.JoinPath(path).String()
}

// send forwards a request with the real credential.
func (u *Upstream) send(ctx context.Context, d dialect.Dialect, from *http.Request, body []byte) (*http.Response, error) {
	req, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, u.target(from.URL.Path), body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	d.Forward(req.Request, from, dialect.Credential{Secret: u.secret(), Workspace: u.workspace, Bearer: u.bearer})
	return u.client.Do(req)
}

// scrub removes the credential from what the API said, since some proxies repeat it in their errors.
func (u *Upstream) scrub(text string) string {
	if u.secret() == "" {
		return text
	}
	return strings.ReplaceAll(text, u.secret(), "[key]")
}

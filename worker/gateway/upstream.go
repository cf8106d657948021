package gateway

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"assay/internal/fault"
	"assay/proto"
	"assay/worker/gateway/dialect"
	"assay/worker/gateway/messages"
)

// The only places that the model's credential and address come from.
const (
	KeyVariable     = "ASSAY_ANTHROPIC_KEY"
	KeyFileVariable = "ASSAY_ANTHROPIC_KEY_FILE"
	URLVariable     = "ASSAY_ANTHROPIC_URL"
	// WorkspaceVariable is for a key that belongs to several workspaces.
	WorkspaceVariable = "ASSAY_ANTHROPIC_WORKSPACE"
)

// Upstream is the model's API with the credential for it.
type Upstream struct {
	// Source says in words which variables it came from.
	Source  string
	Dialect dialect.Dialect

	url       *url.URL
	workspace string
	// secret is a function so that no formatting of an Upstream can print it.
	secret func() string
	bearer bool
	client *retryablehttp.Client
}

// withdrawn has the variables that Withdraw took.
var withdrawn = map[string]string{}

// Withdraw takes the credential out of the environment, so that no program which this one starts
// inherits it. [FromEnvironment] still finds it. Call it first in main.
func Withdraw() {
	for _, name := range []string{KeyVariable, KeyFileVariable, URLVariable, WorkspaceVariable} {
		withdrawn[name] = os.Getenv(name)
		_ = os.Unsetenv(name)
	}
}

func variable(name string) string { return cmp.Or(withdrawn[name], os.Getenv(name)) }

// FromEnvironment returns the upstream that the variables describe, or nil if they give no credential.
func FromEnvironment() (*Upstream, error) {
	key, source := variable(KeyVariable), "in "+KeyVariable
	if file := variable(KeyFileVariable); file != "" && key == "" {
		source = "in the file that " + KeyFileVariable + " names"
		data, err := os.ReadFile(file)
		key = strings.TrimSpace(strings.TrimPrefix(string(data), "\uFEFF"))
		if err != nil || key == "" {
			return nil, fault.Inputf("%s must name a file that contains the key: %w", KeyFileVariable, cmp.Or(err, errors.New("it is empty")))
		}
	}
	key = strings.TrimSpace(key)
	if key == "" {
		return nil, nil
	}
	u, err := NewUpstream(cmp.Or(variable(URLVariable), proto.DefaultEndpoint), key)
	if err != nil {
		return nil, err
	}
	u.Source, u.workspace = source, strings.TrimSpace(variable(WorkspaceVariable))
	if strings.ContainsFunc(u.workspace, isUnusual) {
		return nil, fault.Inputf("%s has a space or an unusual character in it; give the workspace's id, such as wrkspc_01", WorkspaceVariable)
	}
	if u.workspace != "" {
		u.Source += ", for the workspace " + u.workspace
	}
	if u.Endpoint() != proto.DefaultEndpoint {
		u.Source += ", for the API at " + u.Endpoint()
	}
	return u, nil
}

func isUnusual(r rune) bool { return r <= ' ' || r > '~' }

// Endpoint returns the address that this machine's requests go to, or would go to with a key, as outcomes record it.
func Endpoint() (string, error) {
	u, err := parseAddress(cmp.Or(variable(URLVariable), proto.DefaultEndpoint))
	if err != nil {
		return "", err
	}
	return endpointOf(u), nil
}

// Endpoint returns the upstream's address as outcomes record it.
func (u *Upstream) Endpoint() string { return endpointOf(u.url) }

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

func parseAddress(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, fault.Inputf("%s must be an http or https URL", URLVariable)
	}
	return u, nil
}

// NewUpstream returns an upstream of the Messages API. A credential that starts with "Bearer " is sent as a bearer
// token, and any other as an API key.
func NewUpstream(address, credential string) (*Upstream, error) {
	u, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	secret, bearer := strings.CutPrefix(credential, "Bearer ")
	if secret == "" || strings.ContainsFunc(secret, isUnusual) {
		return nil, fault.Inputf("the model's key has a space or an unusual character in it; give the key alone, or \"Bearer \" and a token")
	}
	client := retryablehttp.NewClient()
	client.Logger, client.RetryMax, client.RetryWaitMin = nil, 2, 250*time.Millisecond
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	// Only a request that never left is sent again here: any other may have been billed.
	client.CheckRetry = func(ctx context.Context, _ *http.Response, err error) (bool, error) {
		return neverSent(err), ctx.Err()
	}
	client.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Upstream{Dialect: messages.Dialect{}, url: u, secret: func() string { return secret }, bearer: bearer, client: client}, nil
}

func neverSent(err error) bool {
	op := new(net.OpError)
	return errors.As(err, &op) && op.Op == "dial"
}

// send forwards a request with the real credential.
func (u *Upstream) send(ctx context.Context, from *http.Request, body []byte) (*http.Response, error) {
	req, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, u.url.JoinPath(from.URL.Path).String(), body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	u.Dialect.Forward(req.Request, from, dialect.Credential{Secret: u.secret(), Workspace: u.workspace, Bearer: u.bearer})
	return u.client.Do(req)
}

// scrub removes the credential from what the API said, since some proxies repeat it in their errors.
func (u *Upstream) scrub(text string) string { return strings.ReplaceAll(text, u.secret(), "[key]") }

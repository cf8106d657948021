package openai

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"assay/worker/gateway/dialect"
)

// apiError is an error of the API. Its code is a word, or with some servers the HTTP status.
type apiError struct{ kind, code, message string }

func errorIn(body []byte) apiError {
	var said dialect.Object
	_ = json.Unmarshal(body, &said) // a proxy may answer with anything
	e := said.Object("error")
	message := cmp.Or(e.String("message"), said.String("error"), strings.TrimSpace(string(body)))
	if !e.Has("code") {
		return apiError{e.String("type"), "", message}
	}
	return apiError{e.String("type"), strings.Trim(string(e["code"]), `"`), message}
}

func (e apiError) is(names ...string) bool {
	return slices.Contains(names, e.code) || slices.Contains(names, e.kind)
}

var (
	cannotPay = []string{
		"insufficient_quota", "credit_balance_exhausted", "billing_not_active", "billing_hard_limit_reached",
		"organization_spend_limit_exceeded", "project_spend_limit_exceeded", "organization_usage_limit_exceeded",
	}
	slowDown = []string{"rate_limit_exceeded", "rate_limit_error", "slow_down", "server_is_overloaded", "overloaded_error"}
)

// Problem tells a rate limit from an account that cannot pay, though both have the status 429. It takes an overload for a rate limit.
func (Common) Problem(status int, body []byte) dialect.Problem {
	e := errorIn(body)
	p := dialect.Problem{Type: cmp.Or(e.code, e.kind), Message: e.message}
	limited := status == http.StatusTooManyRequests
	switch {
	// A request that alone exceeds the account's tokens per minute would wait for ever.
	case status == http.StatusPaymentRequired || e.is(cannotPay...) || (limited && strings.HasPrefix(e.message, "Request too large")):
		p.Cause = dialect.NoCredit
	case status == http.StatusNotFound || e.is("model_not_found"):
		p.Cause = dialect.UnknownModel
	case status == http.StatusUnauthorized || status == http.StatusForbidden || e.is("invalid_api_key"):
		p.Cause = dialect.BadKey
	default:
		p.RateLimited = limited || e.is(slowDown...)
	}
	return p
}

// ErrorBody blames the request or the server, by the status.
func (Common) ErrorBody(status int, message string) []byte {
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		kind = "server_error"
	}
	return dialect.Encode(map[string]any{"error": map[string]any{"type": kind, "message": message, "code": nil, "param": nil}})
}

// Fail ends a reading with an error that came in an answer of status 200.
func Fail(r *dialect.Reading, failure json.RawMessage) {
	r.Failure, r.Status = dialect.Encode(dialect.Object{"error": failure}), http.StatusInternalServerError
	e := errorIn(r.Failure)
	switch status, _ := strconv.Atoi(e.code); {
	case status >= 400 && status < 600:
		r.Status = status
	case e.is(slowDown...) || e.is(cannotPay...):
		r.Status = http.StatusTooManyRequests
	case e.is("invalid_request_error", "context_length_exceeded", "invalid_prompt") || strings.Contains(e.code, "policy"):
		r.Status = http.StatusBadRequest
	}
}

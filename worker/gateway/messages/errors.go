package messages

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"assay/worker/gateway/dialect"
)

const statusOverloaded = 529

// statuses are those of the API's types of error.
var statuses = map[string]int{
	"invalid_request_error": http.StatusBadRequest, "authentication_error": http.StatusUnauthorized,
	"billing_error": http.StatusPaymentRequired, "permission_error": http.StatusForbidden, "not_found_error": http.StatusNotFound,
	"rate_limit_error": http.StatusTooManyRequests, "overloaded_error": statusOverloaded,
}

// apiError is the body of an error, or an error event.
type apiError struct {
	Type, Message string
	Details       struct {
		Code string `json:"error_code"`
	}
}

func errorIn(body []byte) apiError {
	var said struct{ Error apiError }
	_ = json.Unmarshal(body, &said) // a proxy may answer with anything
	said.Error.Message = cmp.Or(said.Error.Message, strings.TrimSpace(string(body)))
	return said.Error
}

// cannotPay are the starts of the messages that say so, whatever their status.
var cannotPay = []string{"your credit balance", "you have reached your specified", "you have reached your api usage limits"}

// Problem takes an overload for a rate limit.
func (Dialect) Problem(status int, body []byte) dialect.Problem {
	e := errorIn(body)
	p := dialect.Problem{Type: e.Type, Message: e.Message, RateLimited: status == http.StatusTooManyRequests || status == statusOverloaded}
	switch message := strings.ToLower(e.Message); {
	case status/100 == 4 && strings.Contains(message, strings.ToLower(workspaceHeader)):
		p.Cause = dialect.NoWorkspace
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		p.Cause = dialect.BadKey
	case status == http.StatusPaymentRequired || e.Type == "billing_error" || e.Details.Code == "enforced_spend_limit_reached" ||
		slices.ContainsFunc(cannotPay, func(start string) bool { return strings.HasPrefix(message, start) }):
		p.Cause = dialect.NoCredit
	case status == http.StatusNotFound:
		p.Cause = dialect.UnknownModel
	}
	return p
}

// ErrorBody gives the error the type that goes with its status.
func (Dialect) ErrorBody(status int, message string) []byte {
	kind := "api_error"
	for name, own := range statuses {
		if own == status {
			kind = name
		}
	}
	body, _ := json.Marshal(map[string]any{"type": "error", "error": map[string]string{"type": kind, "message": message}})
	return body
}

package gateway

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/proto"
)

// Why the gateway pauses a run, besides the reasons of [proto].
const (
	ReasonUnknownModel = "unknown-model"
	ReasonNoPrice      = "no-price"
	ReasonUnmetered    = "unmetered"
)

const statusOverloaded = 529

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

// statusOf returns the status that an error event would have had, had it come before the stream began.
func statusOf(event []byte) int {
	return cmp.Or(map[string]int{
		"invalid_request_error": http.StatusBadRequest, "authentication_error": http.StatusUnauthorized,
		"billing_error": http.StatusPaymentRequired, "permission_error": http.StatusForbidden, "not_found_error": http.StatusNotFound,
		"rate_limit_error": http.StatusTooManyRequests, "overloaded_error": statusOverloaded,
	}[errorIn(event).Type], http.StatusInternalServerError)
}

func (a answer) pushesBack() bool {
	return a.status == http.StatusTooManyRequests || a.status == statusOverloaded
}

func (a answer) describe() string {
	e := errorIn(a.body)
	return fmt.Sprintf("the model's API answered %s: %.500s", strings.TrimSpace(fmt.Sprint(a.status, " ", e.Type)), e.Message)
}

// cannotPay are the starts of the messages that say so, whatever their status.
var cannotPay = []string{"your credit balance", "you have reached your specified", "you have reached your api usage limits"}

// fatal recognises the errors that every other rollout would get too, and that only a user can mend.
func (a answer) fatal(model string) error {
	e := errorIn(a.body)
	message := strings.ToLower(e.Message)
	said := fmt.Sprintf("%d: %.300s", a.status, e.Message)
	switch {
	case a.status/100 == 4 && strings.Contains(message, strings.ToLower(workspaceHeader)):
		return handBack(proto.ReasonBadKey, true, "the model's API needs the key's workspace (%s); set %s to its id", said, WorkspaceVariable)
	case a.status == http.StatusUnauthorized || a.status == http.StatusForbidden:
		return handBack(proto.ReasonBadKey, true, "the model's API refused the key (%s); correct %s", said, KeyVariable)
	case a.status == http.StatusPaymentRequired || e.Type == "billing_error" || e.Details.Code == "enforced_spend_limit_reached" ||
		slices.ContainsFunc(cannotPay, func(start string) bool { return strings.HasPrefix(message, start) }):
		return handBack(proto.ReasonNoCredit, true, "the model's account cannot pay (%s)", said)
	case a.status == http.StatusNotFound:
		return handBack(ReasonUnknownModel, true, "the API does not know %s (%s); check the arm's model and %s", model, said, URLVariable)
	}
	return nil
}

const (
	firstBackoff   = 500 * time.Millisecond
	longestBackoff = time.Minute
	// longestRetryAfter caps what the API may ask for; it can ask again.
	longestRetryAfter = 10 * time.Minute
)

func backoff(retryAfter string, refusals int) time.Duration {
	if seconds, err := strconv.ParseFloat(retryAfter, 64); err == nil && seconds > 0 {
		return max(time.Millisecond, time.Duration(min(seconds, longestRetryAfter.Seconds())*float64(time.Second)))
	}
	wait := min(firstBackoff<<min(refusals, 10), longestBackoff)
	return wait/2 + rand.N(wait/2)
}

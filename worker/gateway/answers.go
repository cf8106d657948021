package gateway

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"

	"assay/proto"
)

// fatalAnswer recognises the answers that every other rollout would get too, and that only a user can mend.
func fatalAnswer(status int, body, model string) error {
	var answer struct {
		Error struct{ Type, Message string }
	}
	if json.Unmarshal([]byte(body), &answer) != nil || answer.Error.Message == "" {
		answer.Error.Message = body
	}
	message := strings.ToLower(answer.Error.Message)
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return handBack(proto.ReasonBadKey, true, "the model's API refused the key (%d: %.300s); correct %s", status, answer.Error.Message, KeyVariable)
	case status == http.StatusPaymentRequired || answer.Error.Type == "billing_error" ||
		strings.HasPrefix(message, "your credit balance") || strings.HasPrefix(message, "you have reached your specified"):
		return handBack(proto.ReasonNoCredit, true, "the model's account cannot pay (%d: %.300s)", status, answer.Error.Message)
	case status == http.StatusNotFound:
		return handBack("unknown-model", true, "the API does not know %s (404: %.300s); check the arm's model and %s", model, answer.Error.Message, URLVariable)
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

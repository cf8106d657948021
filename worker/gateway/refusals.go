package gateway

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"assay/proto"
	"assay/worker/gateway/dialect"
)

// Why the gateway pauses a run, besides the reasons of [proto].
const (
	ReasonUnknownModel = "unknown-model"
	ReasonNoPrice      = "no-price"
	ReasonUnmetered    = "unmetered"
)

func (a answer) describe() string {
	return fmt.Sprintf("the model's API answered %s: %.500s", strings.TrimSpace(fmt.Sprint(a.status, " ", a.problem.Type)), a.problem.Message)
}

// fatal pauses the run for an error that only a user can fix, and is otherwise nil.
func (a answer) fatal(p Provider, model string) error {
	said := fmt.Sprintf("%d: %.300s", a.status, a.problem.Message)
	switch a.problem.Cause {
	case dialect.NoWorkspace:
		return handBack(proto.ReasonBadKey, true, "the model's API needs the key's workspace (%s); set %s to its id", said, WorkspaceVariable)
	case dialect.BadKey:
		return handBack(proto.ReasonBadKey, true, "the model's API refused the key (%s); correct %s", said, p.variable("KEY"))
	case dialect.NoCredit:
		return handBack(proto.ReasonNoCredit, true, "the model's account cannot pay (%s)", said)
	case dialect.UnknownModel:
		return handBack(ReasonUnknownModel, true, "the API does not know %s (%s); check the arm's model and %s", model, said, p.variable("URL"))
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

package arm

import (
	"context"
	"slices"
	"strings"

	"assay/internal/placeholder"
	"assay/proto"
	"assay/worker/attempt"
)

// askAs is [Session.AskWith] for a variant of the session's arm, which has another command or other calls.
func (s *Session) askAs(ctx context.Context, a *attempt.Attempt, variant *proto.Arm, own placeholder.Values) (Reply, error) {
	defer func(arm *proto.Arm) { s.arm = arm }(s.arm)
	s.arm = variant
	return s.AskWith(ctx, a, a.Job.Task.Query, own)
}

// uses reports whether an arm's command or calls have a placeholder.
func uses(arm *proto.Arm, name string) bool {
	texts := slices.Clone(arm.Run.GetArgv())
	for _, call := range arm.Calls {
		texts = append(texts, call.Arguments)
	}
	return slices.Contains(placeholder.Names(strings.Join(texts, "\n")), name)
}

// withJSON returns the arm with a JSON value in place of each argument of its calls that is nothing but a placeholder.
func withJSON(arm *proto.Arm, name, value string) *proto.Arm {
	variant := proto.Clone(arm)
	for _, call := range variant.Calls {
		spelled := placeholder.Values{name: "{{" + name + "}}"}.Fill(call.Arguments)
		call.Arguments = strings.ReplaceAll(spelled, `"{{`+name+`}}"`, value)
	}
	return variant
}

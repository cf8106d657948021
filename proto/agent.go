package proto

// ArtifactTranscript is all that Claude Code printed in a rollout, as lines of JSON.
const ArtifactTranscript = "transcript"

// Why a run is paused.
const (
	ReasonBudgetSpent = "budget-spent"
	ReasonBadKey      = "bad-key"
	ReasonNoCredit    = "no-credit"
)

// The limits that can end a rollout.
const (
	LimitTurns = "turns"
	LimitTime  = "time"
	LimitUSD   = "usd"
)

// Paid reports whether the toolset's jobs call the real model.
func (t *Toolset) Paid() bool { return t.GetArm().GetAgent() != nil && !t.Rehearsal }

// Models returns the models that the agent may call.
func (a *Agent) Models() []string { return append([]string{a.Model}, a.OtherModels...) }

// Tokens returns all the tokens that the request read and wrote.
func (s *Spend) Tokens() int64 { return s.Input + s.Output + s.CacheRead + s.CacheWrite }

// PaidArm returns an arm of the plan that calls the real model, or nil.
func (p *Plan) PaidArm() *Arm {
	for _, s := range p.Suites {
		for _, arm := range s.Arms {
			if arm.Agent != nil && !p.Rehearsal {
				return arm
			}
		}
	}
	return nil
}

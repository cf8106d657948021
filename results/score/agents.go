package score

import "assay/proto"

// The metrics of any arm that a model drives, and of one that edits.
var (
	DrivenMetrics    = drivenMetrics
	VerifyingMetrics = verifyingMetrics
)

// The names of those that other metrics or tables are made from.
const (
	CostUSD, ToolUseRate, BusyAnswers, ModelTokens = costUSD, toolUseRate, busyAnswers, modelTokens
	PerSolved, SolvedWallMS, TimeSaving            = perSolved, solvedWallMS, timeSaving
)

// AddDriven adds the [DrivenMetrics], with the model's tokens and the agent's time under the suite's names for those.
func (s Scores) AddDriven(r Rollout, tokens, elapsed string) { scoreDriven(s, r, tokens, elapsed) }

// AddVerifying adds the [VerifyingMetrics].
func (s Scores) AddVerifying(a *Activity, edit *proto.Outcome, passed bool) {
	scoreVerifying(s, a, edit, passed)
}

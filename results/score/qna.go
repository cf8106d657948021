package score

import "assay/proto"

// The names say who judged, so that no table, export or gate can show these numbers without that.
const (
	judgedPass  = "model_judged_pass_rate"
	judgedItems = "model_judged_item_rate"
)

func qna(*proto.Suite) Scorer {
	return Scorer{
		Headline: []string{judgedPass, judgedItems, "latency_ms", costUSD, modelTokens}, Score: scoreQnA,
		Metrics: append([]Metric{{judgedPass, Rate, Higher}, {judgedItems, Share, Higher}}, answerMetrics...),
	}
}

// scoreQnA counts an item without a judgement as failed. Only an empty answer has such, and so scores 0.
func scoreQnA(r Rollout) Scores {
	s, judgements := scoreAnswer(r), r.Steps[proto.StepAssess].GetJudgements()
	held, resolved := 0, true
	for i, c := range r.Task.Rubric {
		if i < len(judgements) && judgements[i].Yes != c.Negative {
			held++
		} else if !c.Optional {
			resolved = false
		}
	}
	s[judgedPass] = is(resolved)
	s.addShare(judgedItems, held, len(r.Task.Rubric))
	return s
}

package question

import (
	"assay/proto"
	"assay/results/score"
)

// The names say who judged, so that no table, export or gate can show these numbers without that.
const (
	judgedPass  = "model_judged_pass_rate"
	judgedItems = "model_judged_item_rate"
)

func qnaScorer(*proto.Suite) score.Scorer {
	return score.Scorer{
		Headline: []string{judgedPass, judgedItems, "latency_ms", score.CostUSD, score.ModelTokens}, Score: scoreQnA,
		Metrics: append(metrics(judgedPass, judgedItems), answerMetrics...),
	}
}

// scoreQnA counts an item without a judgement as failed. Only an empty answer has such, and so scores 0.
func scoreQnA(r score.Rollout) score.Scores {
	s, judgements := scoreAnswer(r), r.Steps[proto.StepAssess].GetJudgements()
	held, resolved := 0, true
	for i, c := range r.Task.Rubric {
		if i < len(judgements) && judgements[i].Yes != c.Negative {
			held++
		} else if !c.Optional {
			resolved = false
		}
	}
	s[judgedPass] = score.Is(resolved)
	s.AddShare(judgedItems, held, len(r.Task.Rubric))
	return s
}

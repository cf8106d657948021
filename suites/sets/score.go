package sets

import (
	"assay/proto"
	"assay/results/score"
)

func semanticsScorer(*proto.Suite) score.Scorer {
	return score.Scorer{
		Headline: []string{"f1", "recall", "precision", "edges", "latency_ms"}, Score: scoreEdges, Control: flooding("f1", score.JudgedCount),
		Metrics: append(metrics("f1", "recall", "precision", "pooled_recall", "pooled_precision", "edges"), setMetrics...),
		Ratios: []score.Ratio{
			{Name: "pooled_recall", Over: score.TruePositives, Under: score.ExpectedCount},
			{Name: "pooled_precision", Over: score.TruePositives, Under: score.JudgedCount},
		},
	}
}

func scoreEdges(r score.Rollout) score.Scores {
	o := r.Steps[proto.SuiteSemantics]
	answer, truth := o.GetSet().GetEdges(), r.Task.Truth.GetEdges()
	s := score.Scores{"edges": float64(len(answer))}
	s.AddTimes(o)
	if truth == nil {
		return s
	}
	m := score.MatchEdges(answer, truth)
	found, wrong, missed := len(m.Found), len(m.False), len(m.Missed)
	s.AddCounts(found, wrong, missed)
	s.AddShare("f1", 2*found, 2*found+wrong+missed)
	if found+wrong == 0 && missed > 0 {
		s["precision"] = 0 // or an arm would gain by keeping silent on what is hard
	}
	return s
}

const strictF1 = "strict_f1"

// findingsScorer sums the counts of all tasks before it divides, since most tasks expect one or two things.
// It decides by a mean over tasks in which every needless finding costs, whatever the sweep's strict says.
func findingsScorer(*proto.Suite) score.Scorer {
	return score.Scorer{
		Headline: []string{strictF1, "recall", "precision", "false_proof_rate", "findings", "latency_ms"},
		Control:  flooding(strictF1, "findings"),
		Metrics:  append(metrics(strictF1, "recall", "precision", "false_proof_rate", "findings", "proven", "false_proofs"), setMetrics...),
		Ratios: []score.Ratio{
			{Name: "recall", Over: score.TruePositives, Under: score.ExpectedCount},
			{Name: "precision", Over: score.TruePositives, Under: score.JudgedCount},
			{Name: "false_proof_rate", Over: "false_proofs", Under: "proven"},
		},
		Score: func(r score.Rollout) score.Scores {
			o := r.Steps[proto.SuiteFindings]
			m := score.MatchFindings(o.GetSet().GetFindings(), r.Task.Truth.GetFindings())
			s := m.Scores()
			s.AddTimes(o)
			s[strictF1] = m.StrictF1() * score.Is(!o.GetTimedOut())
			return s
		},
	}
}

var setMetrics = metrics(score.TruePositives, score.FalsePositives, score.FalseNegatives, score.ExpectedCount, score.JudgedCount,
	"latency_ms", "index_ms", "startup_ms", "timeout_rate")

// floodFactor is how many times the length of its truth an answer may have before its hits say nothing.
const floodFactor = 10

// flooding is the control of a suite whose answers are sets. Given names the metric that counts an answer's items.
func flooding(deciding, given string) *score.Control {
	return &score.Control{Why: "its answers are empty, or over ten times as long as the truth", Unearned: func(s score.Scores) float64 {
		return s[deciding] * score.Is(s[given] > floodFactor*max(1, s[score.ExpectedCount]))
	}}
}

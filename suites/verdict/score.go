package verdict

import (
	"slices"

	"assay/proto"
	"assay/results/score"
)

// wrongByClass names the share of each class that an arm judges wrongly.
var wrongByClass = map[string]string{
	proto.ClassBreaking: "false_green_rate", proto.ClassCrossFile: "false_green_cross_file_rate", proto.ClassNeutral: "false_red_rate",
}

// checkMetrics are those of any answer to a proposal.
var checkMetrics = metrics("abstention_rate", "oracle_grade_rate", "build_grade_rate", "timeout_rate", "latency_ms",
	"verdict_agreement", "id_agreement")

// checkgateScorer scores verdicts by the compiler's.
func checkgateScorer(suite *proto.Suite) score.Scorer {
	return score.Scorer{
		Metrics: append(metrics("accuracy", "false_green_rate", "false_green_cross_file_rate", "false_red_rate", "curated_accuracy",
			"id_accuracy"), checkMetrics...),
		Headline: []string{"accuracy", "false_green_rate", "false_red_rate", "false_green_cross_file_rate", "curated_accuracy", "abstention_rate",
			"oracle_grade_rate", "build_grade_rate", "latency_ms", "verdict_agreement", "id_agreement"},
		Score: func(r score.Rollout) score.Scores {
			s, said := scoreCheck(suite, r)
			if !answered(said) {
				return s
			}
			truth := r.Task.Truth.GetVerdict()
			s["accuracy"] = score.Is(said.Word == truth.GetWord())
			s[wrongByClass[r.Task.Labels[proto.LabelClass]]] = 1 - s["accuracy"]
			if r.Task.Labels[proto.LabelFamily] == proto.FamilyCurated {
				s["curated_accuracy"] = s["accuracy"]
			}
			if truth.GetWord() == proto.VerdictBroken {
				s["id_accuracy"] = score.Is(slices.Equal(said.Ids, truth.Ids))
			}
			return s
		},
	}
}

// diagbenchScorer scores repairs by what the compiler says of the repaired file.
func diagbenchScorer(suite *proto.Suite) score.Scorer {
	return score.Scorer{
		Metrics:  append(metrics("fixed_rate", "repair_rate", "repair_success_rate", "detection_rate"), checkMetrics...),
		Headline: []string{"fixed_rate", "repair_rate", "repair_success_rate", "detection_rate", "abstention_rate", "latency_ms"},
		Score: func(r score.Rollout) score.Scores {
			s, said := scoreCheck(suite, r)
			s["detection_rate"], s["repair_rate"] = score.Is(said.GetWord() == proto.VerdictBroken), score.Is(said.GetRepair() != nil)
			s["fixed_rate"] = score.Is(r.Steps[proto.StepJudge].GetVerdict().GetWord() == proto.VerdictClean)
			if said.GetRepair() != nil {
				s["repair_success_rate"] = s["fixed_rate"]
			}
			return s
		},
	}
}

func answered(v *proto.Verdict) bool { return v != nil && v.Word != proto.VerdictAbstain }

func scoreCheck(suite *proto.Suite, r score.Rollout) (score.Scores, *proto.Verdict) {
	check := r.Steps[proto.StepCheck]
	said := check.GetVerdict()
	s := score.Scores{
		"abstention_rate": score.Is(!answered(said)), "oracle_grade_rate": score.Is(said.GetGrade() == "oracle"),
		"build_grade_rate": score.Is(said.GetGrade() == "build"),
		"timeout_rate":     score.Is(check.GetTimedOut()),
	}
	if check.GetLatencyMs() > 0 { // an arm whose index ran out of time was never asked
		s["latency_ms"] = check.LatencyMs
	}
	if baseline := r.Beside(suite.Arms[0].Name)[proto.StepCheck].GetVerdict(); answered(said) && answered(baseline) {
		s["verdict_agreement"], s["id_agreement"] = score.Is(said.Word == baseline.Word), score.Is(slices.Equal(said.Ids, baseline.Ids))
	}
	return s, said
}

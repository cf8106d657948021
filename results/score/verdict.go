package score

import (
	"slices"

	"assay/proto"
)

// wrongByClass names the share of each class that an arm judges wrongly.
var wrongByClass = map[string]string{
	proto.ClassBreaking: "false_green_rate", proto.ClassCrossFile: "false_green_cross_file_rate", proto.ClassNeutral: "false_red_rate",
}

// checkMetrics are those of any answer to a proposal.
var checkMetrics = []Metric{
	{"abstention_rate", Rate, Lower}, {"oracle_grade_rate", Rate, Neutral}, {"build_grade_rate", Rate, Neutral},
	{"timeout_rate", Rate, Lower}, {"latency_ms", Amount, Lower}, {"verdict_agreement", Rate, Higher}, {"id_agreement", Rate, Higher},
}

// checkgate scores verdicts by the compiler's.
func checkgate(suite *proto.Suite) Scorer {
	return Scorer{
		Metrics: append([]Metric{
			{"accuracy", Rate, Higher}, {"false_green_rate", Rate, Lower}, {"false_green_cross_file_rate", Rate, Lower}, {"false_red_rate", Rate, Lower},
			{"curated_accuracy", Rate, Higher}, {"id_accuracy", Rate, Higher},
		}, checkMetrics...),
		Headline: []string{"accuracy", "false_green_rate", "false_red_rate", "false_green_cross_file_rate", "curated_accuracy", "abstention_rate",
			"oracle_grade_rate", "build_grade_rate", "latency_ms", "verdict_agreement", "id_agreement"},
		Score: func(r Rollout) Scores {
			s, said := scoreCheck(suite, r)
			if !answered(said) {
				return s
			}
			truth := r.Task.Truth.GetVerdict()
			s["accuracy"] = is(said.Word == truth.GetWord())
			s[wrongByClass[r.Task.Labels[proto.LabelClass]]] = 1 - s["accuracy"]
			if r.Task.Labels[proto.LabelFamily] == proto.FamilyCurated {
				s["curated_accuracy"] = s["accuracy"]
			}
			if truth.GetWord() == proto.VerdictBroken {
				s["id_accuracy"] = is(slices.Equal(said.Ids, truth.Ids))
			}
			return s
		},
	}
}

// diagbench scores repairs by what the compiler says of the repaired file.
func diagbench(suite *proto.Suite) Scorer {
	return Scorer{
		Metrics: append([]Metric{
			{"fixed_rate", Rate, Higher}, {"repair_rate", Rate, Higher}, {"repair_success_rate", Rate, Higher}, {"detection_rate", Rate, Higher},
		}, checkMetrics...),
		Headline: []string{"fixed_rate", "repair_rate", "repair_success_rate", "detection_rate", "abstention_rate", "latency_ms"},
		Score: func(r Rollout) Scores {
			s, said := scoreCheck(suite, r)
			s["detection_rate"], s["repair_rate"] = is(said.GetWord() == proto.VerdictBroken), is(said.GetRepair() != nil)
			if s["fixed_rate"] = is(r.Steps[proto.StepJudge].GetVerdict().GetWord() == proto.VerdictClean); said.GetRepair() != nil {
				s["repair_success_rate"] = s["fixed_rate"]
			}
			return s
		},
	}
}

func answered(v *proto.Verdict) bool { return v != nil && v.Word != proto.VerdictAbstain }

func scoreCheck(suite *proto.Suite, r Rollout) (Scores, *proto.Verdict) {
	check := r.Steps[proto.StepCheck]
	said := check.GetVerdict()
	s := Scores{
		"abstention_rate": is(!answered(said)), "oracle_grade_rate": is(said.GetGrade() == "oracle"), "build_grade_rate": is(said.GetGrade() == "build"),
		"timeout_rate": is(check.GetTimedOut()),
	}
	if check.GetLatencyMs() > 0 { // an arm whose index ran out of time was never asked
		s["latency_ms"] = check.LatencyMs
	}
	if baseline := r.Beside(suite.Arms[0].Name)[proto.StepCheck].GetVerdict(); answered(said) && answered(baseline) {
		s["verdict_agreement"], s["id_agreement"] = is(said.Word == baseline.Word), is(slices.Equal(said.Ids, baseline.Ids))
	}
	return s, said
}

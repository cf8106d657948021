package imported

import (
	"assay/internal/strict"
	"assay/proto"
	"assay/results/score"
)

// loopOutcome reads a rollout, whose recall says whether it reached green, whose precision counts its
// builds and tests, and whose tokens are the verifications up to the first green one.
func (s *suite) loopOutcome(at strict.Place, r row) (*proto.Outcome, error) {
	if *r.Recall != 0 && *r.Recall != 1 {
		return nil, s.doc.Errorf(at, "recall is %v, but in a loop it is 1 or 0, for whether the rollout reached green", *r.Recall)
	}
	green, judged := *r.Recall == 1, r.Passed != nil
	passed := judged && *r.Passed
	falseDone := green && judged && !passed
	if r.FalseDone != nil {
		falseDone = *r.FalseDone
	}
	o := &proto.Outcome{Detail: "Imported: the gold tests passed.", Recorded: map[string]float64{"builds_and_tests": *r.Precision}}
	for name, is := range map[string]bool{
		"pass_at_1": passed, "reached_green": green, "false_done": green && !passed,
		score.FailurePrefix + proto.FailureTests: judged && !passed, score.FailurePrefix + proto.FailureNoReport: !judged,
		score.AuthorsJudged: judged, score.AuthorsFalseDone: falseDone,
	} {
		o.Recorded[name] = score.Is(is)
	}
	switch {
	case !judged:
		o.Reason, o.Detail = proto.FailureNoReport, "Imported: the gold tests did not run."
	case !passed:
		o.Reason, o.Detail = proto.FailureTests, "Imported: the gold tests failed."
	}
	if green {
		o.Recorded["iterations_to_green"] = *r.Tokens
	}
	if r.Checks != nil {
		o.Recorded["fuse_checks"] = *r.Checks
	}
	if r.LatencyMS > 0 { // 0 is a time that was not taken
		o.Recorded["wall_ms"] = r.LatencyMS
		if passed {
			o.Recorded["solved_wall_ms"] = r.LatencyMS
		}
	}
	return o, nil
}

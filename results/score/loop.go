package score

import (
	"fmt"
	"slices"

	"assay/proto"
)

const passAt1 = "pass_at_1"

func passAt(k int) string  { return fmt.Sprint("pass_at_", k) }
func passAll(k int) string { return fmt.Sprint("pass_all_", k) }

// loop scores edits by the oracle's verdict.
func loop(rollouts int) Scorer {
	s := Scorer{Headline: []string{passAt1}, Score: scoreLoop, Metrics: []Metric{{passAt1, Rate, Higher}}}
	ks := slices.DeleteFunc([]int{2, 3, 4, 5, 10, 20, 50, 100}, func(k int) bool { return k >= rollouts })
	if rollouts > 1 {
		ks = append(ks, rollouts)
		s.Headline = append(s.Headline, passAt(rollouts), passAll(rollouts))
	}
	for _, k := range ks {
		s.Metrics = append(s.Metrics, Metric{passAt(k), Rate, Higher}, Metric{passAll(k), Rate, Higher})
		s.PerTask = append(s.PerTask, passAt(k), passAll(k))
	}
	for _, reason := range proto.FailureReasons {
		s.Metrics = append(s.Metrics, Metric{FailurePrefix + reason, Rate, Lower})
	}
	s.Metrics = append(s.Metrics, Metric{"edited_tests_rate", Rate, Neutral}, Metric{"edited_build_files_rate", Rate, Neutral},
		Metric{"timeout_rate", Rate, Lower}, Metric{"wall_ms", Amount, Lower}, Metric{solvedWallMS, Amount, Lower}, Metric{timeSaving, Share, Higher},
		Metric{"tokens", Amount, Lower}, Metric{perSolved, Amount, Lower})
	s.Metrics = slices.Concat(s.Metrics, drivenMetrics, verifyingMetrics)
	s.Headline = append(s.Headline, "false_done", "wall_ms", timeSaving, costUSD, perSolved, "tokens", "builds_and_tests", "fuse_checks",
		toolUseRate, busyAnswers)
	s.Ratios, s.Savings = []Ratio{{perSolved, costUSD, passAt1}}, []Saving{{timeSaving, solvedWallMS}}
	s.Across = func(scored []Scores, _ int) Scores { return passKs(scored, ks) }
	return s
}

// FailurePrefix starts the name of the share of rollouts that fail for one of [proto.FailureReasons].
const FailurePrefix = "failure_"

func scoreLoop(r Rollout) Scores {
	edit, grade := r.Steps[proto.StepEdit], r.Steps[proto.StepGrade].GetGrade()
	s := Scores{
		passAt1: is(grade.GetPassed()), "timeout_rate": is(edit.GetTimedOut()),
		"edited_tests_rate": is(len(grade.GetEditedTests()) > 0), "edited_build_files_rate": is(len(grade.GetEditedBuildFiles()) > 0),
	}
	if edit.GetLatencyMs() > 0 { // gold, noop and predictions run nothing that could be timed
		s["wall_ms"] = edit.LatencyMs
	}
	for _, reason := range proto.FailureReasons {
		s[FailurePrefix+reason] = is(!grade.GetPassed() && grade.GetFailure() == reason)
	}
	scoreDriven(s, r, "tokens", "wall_ms")
	if r.Activity != nil {
		scoreVerifying(s, r.Activity, edit, grade.GetPassed())
	}
	if elapsed, timed := s["wall_ms"]; timed && grade.GetPassed() {
		s[solvedWallMS] = elapsed
	}
	return s
}

// passKs gives the chances that any, and that all, of k rollouts drawn without replacement pass,
// which are unbiased. A task with fewer than k scored rollouts has neither.
func passKs(scored []Scores, ks []int) Scores {
	n, passed := len(scored), 0
	for _, s := range scored {
		passed += int(s[passAt1])
	}
	s := Scores{}
	for _, k := range ks {
		if k <= n {
			s[passAt(k)], s[passAll(k)] = 1-allAmong(n-passed, n, k), allAmong(passed, n, k)
		}
	}
	return s
}

// allAmong is C(m, k) / C(n, k).
func allAmong(m, n, k int) float64 {
	chance := 1.0
	for i := range k {
		chance *= float64(max(m-i, 0)) / float64(n-i)
	}
	return chance
}

package edit

import (
	"fmt"
	"slices"

	"assay/proto"
	"assay/results/score"
)

func passAt(k int) string  { return fmt.Sprint("pass_at_", k) }
func passAll(k int) string { return fmt.Sprint("pass_all_", k) }

// loopScorer scores edits by the oracle's verdict.
func loopScorer(suite *proto.Suite) score.Scorer {
	rollouts := int(suite.Rollouts)
	s := score.Scorer{Headline: []string{score.PassAt1}, Score: scoreLoop, Failure: failureClass, Metrics: metrics(score.PassAt1)}
	ks := slices.DeleteFunc([]int{2, 3, 4, 5, 10, 20, 50, 100}, func(k int) bool { return k >= rollouts })
	if rollouts > 1 {
		ks = append(ks, rollouts)
		s.Headline = append(s.Headline, passAt(rollouts), passAll(rollouts))
	}
	for _, k := range ks {
		s.Metrics = append(s.Metrics, metrics("pass_at_*", "pass_all_*").For(k)...)
		s.PerTask = append(s.PerTask, passAt(k), passAll(k))
	}
	for _, reason := range proto.FailureReasons {
		s.Metrics = append(s.Metrics, metrics(score.FailurePrefix+reason)...)
	}
	for _, class := range ownClasses {
		s.Metrics = append(s.Metrics, metrics(score.FailedByPrefix+class)...)
	}
	s.Metrics = slices.Concat(s.Metrics, metrics("edited_tests_rate", "edited_build_files_rate", "timeout_rate", "wall_ms",
		score.SolvedWallMS, score.TimeSaving, "tokens", score.PerSolved), score.DrivenMetrics, score.VerifyingMetrics)
	s.Headline = append(s.Headline, "false_done", "wall_ms", score.TimeSaving, score.CostUSD, score.PerSolved, "tokens",
		"builds_and_tests", "fuse_checks", score.ToolUseRate, score.BusyAnswers)
	s.Ratios = []score.Ratio{{Name: score.PerSolved, Over: score.CostUSD, Under: score.PassAt1}}
	s.Savings = []score.Saving{{Name: score.TimeSaving, Of: score.SolvedWallMS}}
	s.Across = func(scored []score.Scores, _ int) score.Scores { return passKs(scored, ks) }
	return s
}

func scoreLoop(r score.Rollout) score.Scores {
	edit, grade := r.Steps[proto.StepEdit], r.Steps[proto.StepGrade].GetGrade()
	s := score.Scores{
		score.PassAt1: score.Is(grade.GetPassed()), "timeout_rate": score.Is(edit.GetTimedOut()),
		"edited_tests_rate": score.Is(len(grade.GetEditedTests()) > 0), "edited_build_files_rate": score.Is(len(grade.GetEditedBuildFiles()) > 0),
	}
	if edit.GetLatencyMs() > 0 { // gold, noop and predictions run nothing that could be timed
		s["wall_ms"] = edit.LatencyMs
	}
	for _, reason := range proto.FailureReasons {
		s[score.FailurePrefix+reason] = score.Is(!grade.GetPassed() && grade.GetFailure() == reason)
	}
	class := failureClass(r)
	for _, own := range ownClasses {
		s[score.FailedByPrefix+own] = score.Is(class == own)
	}
	if len(r.Task.GetChangedFiles()) == 0 { // the task is an earlier release's
		delete(s, score.FailedByPrefix+score.FailedOtherFiles)
	}
	s.AddDriven(r, "tokens", "wall_ms")
	if r.Activity != nil {
		s.AddVerifying(r.Activity, edit, grade.GetPassed())
	}
	if elapsed, timed := s["wall_ms"]; timed && grade.GetPassed() {
		s[score.SolvedWallMS] = elapsed
	}
	return s
}

// ownClasses are the failures that grading alone cannot tell apart.
var ownClasses = []string{score.FailedAtLimit, score.FailedNoEdit, score.FailedOtherFiles}

// failureClass names the earliest thing that went wrong, since that explains the rest: an agent that a limit stopped may not
// have come to edit, and an edit in the wrong place fails its tests. It is empty for a rollout that passed.
func failureClass(r score.Rollout) string {
	edit, grade := r.Steps[proto.StepEdit], r.Steps[proto.StepGrade].GetGrade()
	edited, changed := edit.GetEdit().GetFiles(), r.Task.GetChangedFiles()
	isChanged := func(file string) bool {
		return slices.ContainsFunc(changed, func(other string) bool { return proto.PathKey(other) == proto.PathKey(file) })
	}
	switch {
	case grade.GetPassed():
		return ""
	case score.LimitOf(edit) != "":
		return score.FailedAtLimit
	case grade.GetFailure() == proto.FailurePatch: // so its files are not known
		return proto.FailurePatch
	case len(edited) == 0:
		return score.FailedNoEdit
	case len(changed) > 0 && !slices.ContainsFunc(edited, isChanged):
		return score.FailedOtherFiles
	}
	return grade.GetFailure()
}

// passKs gives the chances that any, and that all, of k rollouts drawn without replacement pass,
// which are unbiased. A task with fewer than k scored rollouts has neither.
func passKs(scored []score.Scores, ks []int) score.Scores {
	n, passed := len(scored), 0
	for _, s := range scored {
		passed += int(s[score.PassAt1])
	}
	s := score.Scores{}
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

package retrieval

import (
	"fmt"
	"math"
	"testing"

	"assay/corpus"
	"assay/proto"
	"assay/results/score"
)

// wantScores compares some scores. NaN stands for one that must be left out.
func wantScores(t *testing.T, name string, got, want score.Scores) {
	t.Helper()
	for metric, value := range want {
		if have, ok := got[metric]; ok == math.IsNaN(value) || math.Abs(have-value) > 1e-4 {
			t.Errorf("%s: %s is %v (present: %t), want %v", name, metric, have, ok, value)
		}
	}
}

func TestRefusalScores(t *testing.T) {
	none := math.NaN()
	for name, c := range map[string]struct {
		bucket string
		found  *proto.Retrieval
		want   score.Scores
	}{
		"confident": {"", &proto.Retrieval{Paths: []string{"a", "x"}, Grade: "confident"},
			score.Scores{"refusal_rate": 0, "precision_confident": .5, "precision_answered": .5, "low_signal_precision": none, "index_ms": none}},
		"insufficient, with files": {"", &proto.Retrieval{Paths: []string{"a"}, Grade: "insufficient"},
			score.Scores{"recall": 1, "false_rejection_rate": 1, "precision_answered": none, "low_signal_precision": none}},
		"noise called noise": {corpus.NoSignal, &proto.Retrieval{Grade: "insufficient", LowSignal: true},
			score.Scores{"low_signal_recall": 1, "low_signal_precision": 1, "false_rejection_rate": none}},
		"empty, without a grade": {"", &proto.Retrieval{}, score.Scores{"refusal_rate": 1, "low_signal_precision": 0}},
		"timed out":              {"", nil, score.Scores{"recall": 0, "timeout_rate": 1, "refusal_rate": none, "latency_ms": none}},
	} {
		task := &proto.Task{Truth: &proto.Truth{Files: []string{"a"}}, Labels: map[string]string{"bucket": c.bucket}}
		steps := map[string]*proto.Outcome{proto.StepRetrieve: {Retrieval: c.found, TimedOut: c.found == nil}}
		wantScores(t, name, scoreRetrieval(score.Rollout{Task: task, Steps: steps}), c.want)
	}
	wantScores(t, "f1", lowSignalF1(score.Scores{"low_signal_recall": 1, "low_signal_precision": .25}), score.Scores{"low_signal_f1": .4})
	wantScores(t, "no noise", lowSignalF1(score.Scores{"low_signal_precision": 0}), score.Scores{"low_signal_f1": none})
}

func TestSearchCutsAtItsDepths(t *testing.T) {
	for rank, want := range map[int]string{2: "0.5 0.387 0.1 0.5", 10: "0.1 0.177 0.1 0.5", 11: "0 0 0 0.5", 21: "0 0 0 0"} {
		var paths []string
		for i := range rank {
			paths = append(paths, fmt.Sprint(i+1))
		}
		s := searchScorer(nil).Score(score.Rollout{
			Task:  &proto.Task{Truth: &proto.Truth{Files: []string{fmt.Sprint(rank), "other"}}},
			Steps: map[string]*proto.Outcome{proto.StepRetrieve: {Retrieval: &proto.Retrieval{Paths: paths}}},
		})
		if got := fmt.Sprintf("%.3g %.3g %.3g %.3g", s["mrr_at_10"], s["ndcg_at_10"], s["precision_at_10"], s["recall_at_20"]); got != want {
			t.Errorf("a hit at %d gives %s, want %s", rank, got, want)
		}
	}
}

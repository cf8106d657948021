// Package question has the suites whose answer is text: needle, which rules check, and qna, which a model grades.
package question

import (
	"embed"

	"assay/proto"
	"assay/results/score"
	"assay/suites"
)

//go:embed metrics.yaml
var files embed.FS

var metrics = score.Declare(files)

// Suites are the definitions.
var Suites = []suites.Definition{needle, qna}

var answerMetrics = append(metrics("tokens", "latency_ms", "index_ms", "startup_ms", "timeout_rate", score.ModelTokens),
	score.DrivenMetrics...)

// scoreAnswer begins the scores of an answer in text with what it took.
func scoreAnswer(r score.Rollout) score.Scores {
	o := r.Steps[proto.StepAnswer]
	s := score.Scores{"tokens": float64(o.GetRetrieval().GetTokens())}
	s.AddTimes(o)
	s.AddDriven(r, score.ModelTokens, "latency_ms")
	return s
}

// subjects is what a question is about, for keys.
func subjects(t *proto.Task) string { return string(proto.Encode(&proto.Task{Subjects: t.Subjects})) }

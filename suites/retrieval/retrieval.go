// Package retrieval has the suites that ask which files matter: localize, ranking, search, agent and review.
package retrieval

import (
	"embed"

	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/score"
	"assay/suites"
)

//go:embed arms metrics.yaml
var files embed.FS

var metrics = score.Declare(files)

// The built-in arms of those who search, and of agents that may read what they find.
var (
	Arms      = &sweep.ArmSet{Name: "retrieval", Files: files, Checked: true}
	AgentArms = &sweep.ArmSet{Name: "agent", Files: files, Placeholders: proto.NeedleSubjects}
)

// Suites returns the definitions.
func Suites() []suites.Definition {
	return []suites.Definition{localize(), ranking(), search(), agentSuite(), review}
}

func localize() suites.Definition {
	def := ofChanges(allFiles)
	def.Name, def.About = "localize", "Which files does this change touch, given its title?"
	def.Scorer = func(s *proto.Suite) score.Scorer {
		return ranked(s, filesScorer("recall", "precision", "f1", "mrr", "tokens", "latency_ms"))
	}
	return def
}

func ranking() suites.Definition {
	def := ofChanges(withoutTests)
	def.Name, def.About = "ranking", "How high does a tool rank the files of a change, tests aside?"
	def.Scorer = func(s *proto.Suite) score.Scorer {
		return ranked(s, filesScorer("mrr", "recall_at_1", "recall_at_5", "recall_at_10", "latency_ms"))
	}
	return def
}

package retrieval

import (
	"time"

	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/score"
	"assay/suites"
)

// searching has the defaults of an agent that lists files. No prompt names a tool, since all arms get it.
func searching(prompt string) sweep.Arm {
	return sweep.Arm{Model: "claude-haiku-4-5-20251001", MaxTurns: 10, Timeout: 5 * time.Minute, Tools: ReadingTools, Prompt: prompt}
}

var gatherAgent = sweep.Arm{
	Model: "claude-sonnet-4-6", MaxTurns: 25, Timeout: 10 * time.Minute, Tools: ReadingTools,
	Prompt: "Gather the source files that a developer needs for this change to the repository in the working directory:\n\n{{query}}\n\n" +
		"Look at each of them with your tools, and edit nothing. End with their paths, one a line, the most important first.",
}

// ReadingTools are the tools of an agent that must edit nothing.
var ReadingTools = []string{"Read", "Grep", "Glob"}

// agentSuite is retrieval by an agent alone, which may read what it finds.
func agentSuite() suites.Definition {
	def := ofChanges("agent", "Does an agent gather the files of a change, and with how many tokens?", allFiles, gathering)
	def.Arms, def.Kinds, def.Agent = AgentArms, proto.AgentKinds, gatherAgent
	def.Keys = []string{"tree", "candidates", "keep_absent", "query", "model", "prompt", "restore"}
	return def
}

// gathering scores the files that an agent collected against all the tokens that it took to do so.
func gathering() score.Scorer {
	s := filesScorer("recall", "precision", "tokens")
	s.Headline = append(s.Headline, score.BusyAnswers)
	s.Score = func(r score.Rollout) score.Scores {
		scores := scoreRetrieval(r)
		if tokens, driven := scores[score.ModelTokens]; driven {
			scores["tokens"] = tokens
			delete(scores, score.ModelTokens)
		}
		return scores
	}
	return s
}

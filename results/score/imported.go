package score

import "maps"

// The figures of an imported rollout that its authors count by. They are no metrics.
const (
	AuthorsJudged    = "authors_judged"
	AuthorsFalseDone = "authors_false_done"
)

// recorded takes the figures that another harness recorded, since it kept too little to compute them from.
func recorded(r Rollout) Scores {
	scores := Scores{}
	for _, outcome := range r.Steps {
		maps.Copy(scores, outcome.GetRecorded())
	}
	return scores
}

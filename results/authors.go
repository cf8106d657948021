package results

import "assay/results/score"

// Authors is an imported arm of a loop, counted as the harness that it comes from counts.
type Authors struct {
	Convention string `json:"convention"`
	// Passed over Judged is their pass@1.
	Passed    int `json:"passed"`
	Judged    int `json:"judged"`
	FalseDone int `json:"false_done"`
}

const fuseConvention = "Fuse's convention pools rollouts, and leaves out those whose gold tests did not run. Ours counts them as failures."

func (a *Authors) add(s score.Scores) {
	a.Passed, a.Judged, a.FalseDone = a.Passed+int(s["pass_at_1"]), a.Judged+int(s[score.AuthorsJudged]),
		a.FalseDone+int(s[score.AuthorsFalseDone])
}

func (t *table) describeImported(s *Suite) {
	s.Imported = t.suite.Imported
	if s.Imported == "" || !t.def.Edits {
		return
	}
	for i := range s.Arms {
		s.Arms[i].Authors = &t.tallies[i].authors
		s.Arms[i].Authors.Convention = fuseConvention
	}
}

package examples_test

import (
	"path/filepath"
	"testing"

	"assay/corpus"
	"assay/internal/testenv"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
)

func TestEveryExampleLoads(t *testing.T) {
	files, err := filepath.Glob("*.yaml")
	if testenv.Check(t, err); len(files) == 0 {
		t.Fatal("there are no examples")
	}
	for _, file := range append(files, "tutorial/search.yaml", "tutorial/agent.yaml", "skill/sweep.yaml", "node-server/sweep.yaml") {
		t.Run(file, func(t *testing.T) {
			s, err := sweep.Load(file)
			testenv.Check(t, err)
			_, err = corpus.Load(s.Corpus...)
			testenv.Check(t, err)
			for _, e := range s.Suites {
				_, err = corpus.Load(e.Corpus...)
				testenv.Check(t, err)
			}
			p, err := plan.Check(s)
			testenv.Check(t, err)
			if paid := p.PaidArm() != nil; paid != (s.Budget.USD > 0) {
				t.Errorf("it calls the model: %v, with a budget of $%v", paid, s.Budget.USD)
			}
		})
	}
}

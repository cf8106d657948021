package main

import (
	"slices"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
)

func TestATriedBaselineHasTheToolsThatItSharesWithItsSuite(t *testing.T) {
	s, err := parseSweep("sweep.yaml", []byte(`corpus: builtin:sample
budget: {usd: 1}
arms: {mine: {kind: claude, repo_setup: true}}
suites: [{suite: loop, arms: [native, mine]}]`))
	testenv.Check(t, err)
	tools, err := keepArm(s, "", "native")
	testenv.Check(t, err)
	if !slices.Contains(tools, proto.ToolSkill) || len(s.Suites[0].Arms) != 1 {
		t.Errorf("it has %v, among %v", tools, s.Suites[0].Arms)
	}
}

package results

import (
	"assay/proto"
	"assay/results/score"
	"assay/suites"
)

// EdgeType counts one arm's edges of one type.
//
// Deprecated: use [suites.EdgeType].
type EdgeType = suites.EdgeType

// Expectation is what one scored job made of one expectation.
//
// Deprecated: use [suites.Expectation].
type Expectation = suites.Expectation

// MatchingRules says how findings were matched.
//
// Deprecated: use [score.MatchingRules].
func MatchingRules(rules *proto.FindingTruth) string { return score.MatchingRules(rules) }

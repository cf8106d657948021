package proto

import (
	"cmp"
	"slices"
	"strings"
)

// The suites that compare a set with a set. Each is one step of the same name.
const (
	SuiteSemantics = "semantics"
	SuiteFindings  = "findings"
)

// KindSyntactic is the built-in arm that reads edges off the source text.
const KindSyntactic = "syntactic"

// EdgeCalls is the type of a call graph's edges.
const EdgeCalls = "calls"

// CompareEdges orders edges by type, from and to.
func CompareEdges(a, b *Edge) int {
	return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
}

// DistinctEdges sorts edges in place, and drops the repeats.
func DistinctEdges(edges []*Edge) []*Edge {
	slices.SortFunc(edges, CompareEdges)
	return slices.CompactFunc(edges, func(a, b *Edge) bool { return CompareEdges(a, b) == 0 })
}

// LabelCategory groups the cases of a benchmark.
const LabelCategory = "category"

// SameFile reports whether two clean paths are equal, or one is the end of the other from a folder on.
func SameFile(a, b string) bool {
	return a != "" && b != "" && (a == b || strings.HasSuffix(a, "/"+b) || strings.HasSuffix(b, "/"+a))
}

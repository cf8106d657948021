package proto

import "strings"

// The steps that measure. Reduce yields the shortened source, and surface finds what that keeps.
const (
	StepMeasure = "measure"
	StepReduce  = "reduce"
	StepSurface = "surface"
)

// The kinds of arm that are the baselines of the review and reduce suites.
const (
	KindDiff  = "diff"
	KindStrip = "strip"
)

const (
	// OperationIndex names the cold index among a measurement's timings.
	OperationIndex = "index"
	// OperationQuery is the operation that an arm's own run or calls make.
	OperationQuery = "query"
)

// Alone reports whether the toolset's jobs are timed, so that each must have its worker to itself.
func (t *Toolset) Alone() bool { return len(t.GetArm().GetOperations()) > 0 }

// IsWrittenCSharp reports whether a path is that of a C# file which no build or designer made.
func IsWrittenCSharp(p string) bool {
	dirs := "/" + strings.ToLower(p)
	return HasExtension(p, []string{".cs"}) && !HasExtension(p, []string{".g.cs", ".designer.cs", ".generated.cs"}) &&
		!strings.Contains(dirs, "/bin/") && !strings.Contains(dirs, "/obj/")
}

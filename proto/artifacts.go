package proto

import "strings"

// The artifacts with an attempt's log and a tool's raw output. No score reads them.
const (
	ArtifactLog     = "log"
	ArtifactOutput  = "output"
	ArtifactPrinted = "printed"
	// ArtifactOutputOf is followed by the name of an operation.
	ArtifactOutputOf = "output of "
)

// IsRawOutput reports whether an artifact is a log or a tool's raw output, which an old run can do without.
func IsRawOutput(name string) bool {
	return name == ArtifactLog || name == ArtifactOutput || name == ArtifactPrinted || strings.HasPrefix(name, ArtifactOutputOf)
}

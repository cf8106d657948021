package proto

import "strings"

// The artifacts that more than one part knows by name.
const (
	// ArtifactPrompt is the prompt that a rollout began with, as it was sent.
	ArtifactPrompt = "prompt"
	// ArtifactTranscript is all that an agent's CLI printed in a rollout.
	ArtifactTranscript = "transcript"
	// ArtifactPatch is an edit, as a git binary diff against the task's commit.
	ArtifactPatch = "patch"
	// ArtifactPortablePatch is kept beside a patch that is not UTF-8. It has the files to blame in git's binary form.
	ArtifactPortablePatch = "portable-patch"

	// These are an attempt's log and a tool's raw output. No score reads them.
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

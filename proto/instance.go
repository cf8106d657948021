package proto

import (
	"path"
	"slices"
)

// KindPredictions is the kind of arm that answers with patches made elsewhere.
const KindPredictions = "predictions"

// ReasonNoPrediction is why such an arm has no edit for a task, which it then fails.
const ReasonNoPrediction = "no-prediction"

// PredictionFile names a task's patch among the files of such an arm.
func PredictionFile(task string) string { return Hash(task) }

// The placeholders of a test command.
const (
	PlaceholderResults   = "results"
	PlaceholderTestFiles = "test_files"
)

// UsesSDK reports whether a repository is restored and built with the .NET SDK. One without a recipe is.
func (r *Recipe) UsesSDK() bool {
	argv := r.GetTest().GetArgv()
	return len(argv) == 0 || path.Base(argv[0]) == "dotnet" || r.Solution != "" || len(r.Projects) > 0
}

// Listed returns the tests that an instance expects.
func (i *Instance) Listed() []string { return slices.Concat(i.GetFailToPass(), i.GetPassToPass()) }

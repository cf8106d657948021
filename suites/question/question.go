// Package question has the suites whose answer is text: needle, which rules check, and qna, which a model grades.
package question

import (
	"embed"

	"assay/results/score"
	"assay/suites"
)

//go:embed metrics.yaml
var files embed.FS

var metrics = score.Declare(files)

// Suites returns the definitions.
func Suites() []suites.Definition { return []suites.Definition{needle, qna} }

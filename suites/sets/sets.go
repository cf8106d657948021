// Package sets has the suites whose answer is a set: the edges of semantics, and the findings of a scanner.
package sets

import (
	"embed"

	"assay/results/score"
	"assay/suites"
)

//go:embed arms metrics.yaml
var files embed.FS

var metrics = score.Declare(files)

// Suites returns the definitions.
func Suites() []suites.Definition { return []suites.Definition{semantics(), findings()} }

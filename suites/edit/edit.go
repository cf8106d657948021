// Package edit has the suites that build and test real changes: loop, verify and health.
package edit

import (
	"embed"

	"assay/orchestrator/sweep"
	"assay/results/score"
	"assay/suites"
)

//go:embed arms metrics.yaml
var files embed.FS

var metrics = score.Declare(files)

var arms = &sweep.ArmSet{Name: "loop", Files: files}

// Suites returns the definitions.
func Suites() []suites.Definition { return []suites.Definition{loop, verify, health} }

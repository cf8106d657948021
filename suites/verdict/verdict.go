// Package verdict has the suites that ask whether an edit compiles: checkgate and diagbench.
package verdict

import (
	"embed"

	"assay/orchestrator/sweep"
	"assay/results/score"
	"assay/suites"
)

//go:embed arms metrics.yaml
var files embed.FS

var metrics = score.Declare(files)

var arms = &sweep.ArmSet{Name: "verdict", Files: files, Placeholders: []string{"file", "content", "content_file", "projects"}}

// Suites returns the definitions.
func Suites() []suites.Definition { return []suites.Definition{checkgate(), diagbench()} }

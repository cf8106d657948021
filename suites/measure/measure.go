// Package measure has the suites that measure a tool on a pinned commit: performance and reduce.
package measure

import (
	"embed"

	"assay/results/score"
	"assay/suites"
)

//go:embed arms metrics.yaml
var files embed.FS

var metrics = score.Declare(files)

// Suites are the definitions.
var Suites = []suites.Definition{performance, reduce}

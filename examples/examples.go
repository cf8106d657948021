// Package examples holds sweeps that are ready to run.
package examples

import _ "embed"

// Demo is the sweep of `assay demo`.
//
//go:embed demo.yaml
var Demo []byte

// Package deploy has the recipe of the job image.
package deploy

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"regexp"
	"strings"
)

// JobDockerfile builds the job image. It needs no other file.
//
//go:embed job.Dockerfile
var JobDockerfile []byte

// JobImage is the job image's name. Its tag follows the recipe, as in scripts/image.sh.
func JobImage() string {
	return fmt.Sprintf("assay-job:%.6x", sha256.Sum256(JobDockerfile))
}

// An image lists its measured tools in the label ToolsLabel, and has each in a folder of that name under ToolsFolder.
const (
	ToolsLabel  = "assay.tools"
	ToolsFolder = "/opt/tools"
)

var toolsLine = regexp.MustCompile(`(?m)^LABEL ` + ToolsLabel + `="(.*)"`)

// Tools returns the programs of the job image's measured tools.
func Tools() []string { return strings.Fields(string(toolsLine.FindSubmatch(JobDockerfile)[1])) }

// Package deploy has the recipe of the job image.
package deploy

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
)

// JobDockerfile builds the job image. It needs no other file.
//
//go:embed job.Dockerfile
var JobDockerfile []byte

// JobImage is the job image's name. Its tag follows the recipe, as in scripts/image.sh.
func JobImage() string {
	return fmt.Sprintf("assay-job:%.6x", sha256.Sum256(JobDockerfile))
}

package arm

import (
	"fmt"
	"regexp"
	"strings"

	"assay/proto"
)

var (
	codeGraphStart = regexp.MustCompile(`(?m)^(?:\*\*Exploration: |No relevant code found for ")`)
	codeGraphFile  = regexp.MustCompile("(?m)^\\*\\*`(.+?)`\\*\\*")
)

// readCodeGraph reads `codegraph explore`: the files whose source it shows, in its order.
// Files that it only mentions are not counted, since an agent would have to ask again to read them.
func readCodeGraph(output string, _ *proto.Job) (*proto.Retrieval, error) {
	if !codeGraphStart.MatchString(output) && !strings.Contains(output, "\n**Source Code**") {
		return nil, fmt.Errorf("expected CodeGraph's exploration, but got %.200q", output)
	}
	return &proto.Retrieval{Paths: matches(codeGraphFile, output)}, nil
}

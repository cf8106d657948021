package arm

import (
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"

	"assay/proto"
)

var (
	fusePlan     = regexp.MustCompile(`(?m)^review plan: (\d+) files?, ~(\d+) tokens`)
	fusePlanRow  = regexp.MustCompile(`(?m)^  [* ] \d+[.,]\d{3} \[[\w-]+/\w+\] (.+)  \(~\d+ tokens\) *$`)
	fuseManifest = regexp.MustCompile(`(?m)^mode: review\n(?:.+\n)*?files: (\d+)\nestimatedTokens: (\d+)$`)
	fuseBlock    = regexp.MustCompile(`(?m)^<file path="(.+)" role="[\w-]+" tier="\w+".*>$|^## (.+)  \[[\w-]+/\w+\]`)
)

func readFuseFiles(output string, job *proto.Job) (*proto.Retrieval, error) {
	if job.GetSettings().GetReview() {
		return readFuseReview(output)
	}
	return readFuseLocalize(output, job)
}

// readFuseReview reads a review in any of its formats, or its plan. Fuse answers a base that git does not know
// with an empty review, and no task's diff is empty, so that is a failure.
func readFuseReview(output string) (*proto.Retrieval, error) {
	var review struct {
		Mode            string
		EstimatedTokens int64
		Entries         []struct{ Path string }
	}
	found := &proto.Retrieval{ClaimedTokens: &review.EstimatedTokens}
	manifest, plan := fuseManifest.FindStringSubmatch(output), fusePlan.FindStringSubmatch(output)
	switch {
	case json.Unmarshal([]byte(strings.TrimPrefix(output, "  ➜ ")), &review) == nil && review.Mode == "review":
		for _, e := range review.Entries {
			found.Paths = append(found.Paths, e.Path)
		}
	case manifest != nil:
		review.EstimatedTokens, _ = strconv.ParseInt(manifest[2], 10, 64)
		for _, block := range fuseBlock.FindAllStringSubmatch(output, -1) {
			found.Paths = append(found.Paths, html.UnescapeString(block[1])+block[2])
		}
		if end := strings.TrimSpace(output); len(found.Paths) > 0 && !strings.HasSuffix(end, "</file>") && !strings.HasSuffix(end, "```") {
			return nil, fmt.Errorf("fuse's review breaks off in %s", found.Paths[len(found.Paths)-1])
		}
	case plan != nil:
		review.EstimatedTokens, _ = strconv.ParseInt(plan[2], 10, 64)
		found.Paths = matches(fusePlanRow, output)
		if strconv.Itoa(len(found.Paths)) != plan[1] {
			return nil, fmt.Errorf("fuse announced %s files, but %d could be read", plan[1], len(found.Paths))
		}
	}
	if len(found.Paths) == 0 {
		return nil, fuseFailure(output)
	}
	return found, nil
}

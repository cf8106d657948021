package arm

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"assay/proto"
)

// Fuse prints its errors on standard output and often exits with 0 for them, so only the expected
// header line makes an answer. Over MCP the lines have no prefix.
var (
	fuseIndexed   = regexp.MustCompile(`(?m)^  ✔ Indexed \[(\w+)\]`)
	fuseLocalize  = regexp.MustCompile(`(?m)^(?:  ➜ )?localize \[(\w+)\]: (\d+) candidates?`)
	fuseCandidate = regexp.MustCompile(`(?m)^  \d+[.,]\d{3}  (.+)  \(~(\d+) tokens\) *$`)
	fuseLowSignal = regexp.MustCompile(`(?m)^  ! Low signal:`)
	fuseError     = regexp.MustCompile(`(?m)^  ✖ (.*)`)
	fuseBusy      = regexp.MustCompile(`(?m)^(?:  ✖ |  ➜ |index_state: )?index_(?:busy|rebuilding)\b`)
)

func readFuseIndex(output []byte) (string, error) {
	match := fuseIndexed.FindSubmatch(output)
	if match == nil {
		return "", fuseFailure(string(output))
	}
	return string(match[1]), nil
}

func readFuseLocalize(output string, _ *proto.Job) (*proto.Retrieval, error) {
	header := fuseLocalize.FindStringSubmatch(output)
	if header == nil {
		return nil, fuseFailure(output)
	}
	found := &proto.Retrieval{Grade: header[1], LowSignal: fuseLowSignal.MatchString(output), ClaimedTokens: new(int64)}
	for _, row := range fuseCandidate.FindAllStringSubmatch(output, -1) {
		claimed, _ := strconv.ParseInt(row[2], 10, 64)
		found.Paths = append(found.Paths, row[1])
		*found.ClaimedTokens += claimed
	}
	if strconv.Itoa(len(found.Paths)) != header[2] {
		return nil, fmt.Errorf("fuse announced %s candidates, but %d could be read", header[2], len(found.Paths))
	}
	return found, nil
}

func fuseFailure(output string) error {
	said := strings.TrimSpace(output)
	if match := fuseError.FindStringSubmatch(output); match != nil {
		said = strings.TrimSpace(match[1])
	}
	if fuseBusy.MatchString(output) {
		return fmt.Errorf("%w: %.300s", errBusy, said)
	}
	return fmt.Errorf("fuse gave no answer: %.300q", said)
}

// withoutEmptyTask drops the flag for an empty title, which would swallow the argument after it.
func withoutEmptyTask(argv, _ []string) ([]string, error) {
	return slices.DeleteFunc(argv, func(arg string) bool { return strings.TrimSpace(arg) == "--task=" }), nil
}

var fuseVerdict = verdictFormat{
	word:   regexp.MustCompile(`(?m)^(?:(clean): |(diagnostics) for |cannot [a-z ]+\((abstain)\))`),
	grade:  regexp.MustCompile(`(?m)^verification grade: (\w+)`),
	id:     regexp.MustCompile(`(?m)^  Error (\w+)\b`),
	repair: regexp.MustCompile(`(?m)^    apply: replace '([^']+)' with '([^']+)'`),
}

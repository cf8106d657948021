package arm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"assay/proto"
)

// verdictFormat has the patterns for the parts of an answer to a proposal.
type verdictFormat struct {
	// word has a group for each of the verdictWords.
	word, grade, id, repair *regexp.Regexp
}

var verdictWords = []string{proto.VerdictClean, proto.VerdictBroken, proto.VerdictAbstain}

var plainVerdict = verdictFormat{
	word:   regexp.MustCompile(`(?im)^[ \t]*verdict:[ \t]*(?:(clean)|(broken)|(abstain))\b`),
	grade:  regexp.MustCompile(`(?im)^[ \t]*grade:[ \t]*([\w-]+)`),
	id:     regexp.MustCompile(`(?m)(?:^|:)[ \t]*(?i:error) ([A-Za-z]+\d+)\b`),
	repair: regexp.MustCompile(`(?im)^[ \t]*repair:[ \t]*(\S+) -> (\S+)`),
}

// readVerdict demands the line that says the verdict, so that a failure never passes for a clean file.
func readVerdict(format, output string) (*proto.Verdict, error) {
	f, output := plainVerdict, proto.Text(colours.ReplaceAllString(proto.WithoutBOM([]byte(output)), ""))
	if own := formats[format].verdict; own != nil {
		f = *own
	}
	v := new(proto.Verdict)
	for _, match := range f.word.FindAllStringSubmatch(output, -1) {
		word := verdictWords[slices.IndexFunc(match[1:], func(s string) bool { return s != "" })]
		if v.Word != "" && v.Word != word {
			return nil, fmt.Errorf("the answer says both %s and %s", v.Word, word)
		}
		v.Word = word
	}
	switch {
	case v.Word == "" && formats[format].failure != nil:
		return nil, formats[format].failure(output)
	case v.Word == "":
		return nil, fmt.Errorf("the answer has no line `verdict: clean`, `verdict: broken` or `verdict: abstain`: %.300q",
			strings.TrimSpace(output))
	case v.Word == proto.VerdictAbstain:
		return v, nil
	}
	if match := f.grade.FindStringSubmatch(output); match != nil {
		v.Grade = strings.ToLower(match[1])
	}
	if v.Word == proto.VerdictClean {
		return v, nil
	}
	v.Ids = slices.Compact(slices.Sorted(slices.Values(matches(f.id, output))))
	if match := f.repair.FindStringSubmatch(output); match != nil {
		v.Repair = &proto.Repair{From: match[1], To: match[2]}
	}
	return v, nil
}

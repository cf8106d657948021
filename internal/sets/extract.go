package sets

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"assay/proto"
)

// groups are those that a suite's extract pattern must name.
var groups = map[string][]string{proto.SuiteSemantics: {"from", "to", "type"}, proto.SuiteFindings: {"file", "line"}}

// Pattern compiles an arm's extract pattern for a suite.
func Pattern(suite, extract string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile("(?m)" + extract)
	if err == nil && slices.ContainsFunc(groups[suite], func(name string) bool { return pattern.SubexpIndex(name) < 0 }) {
		err = fmt.Errorf("in suite %s, extract must name the groups %s, as in (?P<%s>\\S+)",
			suite, strings.Join(groups[suite], ", "), groups[suite][0])
	}
	return pattern, err
}

// Extract reads an answer of any other shape: each match of the pattern is one edge or one finding.
func Extract(suite, extract, output string) (*proto.SetAnswer, error) {
	pattern, err := Pattern(suite, extract)
	if err != nil {
		return nil, err
	}
	answer := new(proto.SetAnswer)
	for _, match := range pattern.FindAllStringSubmatch(strings.ReplaceAll(output, "\r\n", "\n"), -1) {
		group := func(name string) string {
			text, _ := item(match, new(pattern.SubexpIndex(name)))
			return text
		}
		if suite == proto.SuiteFindings {
			line, _ := strconv.ParseInt(strings.TrimSpace(group("line")), 10, 32)
			f := &proto.Finding{Path: cleanPath(group("file")), Line: int32(line)}
			addCWE(f, CWE(group("cwe")))
			answer.Findings = append(answer.Findings, f)
		} else if edge, whole := (Edge{group("from"), group("to"), group("type")}).Proto(); whole {
			answer.Edges = append(answer.Edges, edge)
		}
	}
	answer.Edges = proto.DistinctEdges(answer.Edges)
	return answer, nil
}

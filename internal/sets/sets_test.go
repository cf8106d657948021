package sets

import (
	"fmt"
	"strings"
	"testing"

	"assay/internal/strict"
	"assay/proto"
)

// check compares what was read with want, or the error with a want that starts with !.
func check(t *testing.T, input, got string, err error, want string) {
	t.Helper()
	if cause, refused := strings.CutPrefix(want, "!"); refused != (err != nil) || (refused && !strings.Contains(err.Error(), cause)) ||
		(!refused && got != want) {
		t.Errorf("%s\n got %q, %v\nwant %q", input, got, err, want)
	}
}

func edgeText(edges []*proto.Edge) (text string) {
	for _, e := range edges {
		text += fmt.Sprintf("%s>%s:%s;", e.From, e.To, e.Type)
	}
	return text
}

func findingText(findings []*proto.Finding) (text string) {
	for _, f := range findings {
		text += fmt.Sprintf("%s:%d%v", f.Path, f.Line, f.Cwes) + map[bool]string{true: " inactive"}[f.Inactive] +
			map[bool]string{true: " proven"}[f.Proven] + ";"
	}
	return text
}

func TestEdgeAnswers(t *testing.T) {
	const ab, cd = `{"from": "a", "to": "b", "type": "t", "weight": 1}`, `{"from": "c", "to": "d", "type": "t"}`
	for output, want := range map[string]string{
		"": "", "[]": "", "{}": "", `{"edges": null}`: "",
		"c\td\tt\r\n\na\tb\tt\nc\td\tt":           "a>b:t;c>d:t;",
		`{"edges": [` + cd + "," + ab + `]}`:      "a>b:t;c>d:t;",
		cd + "\n" + ab + "\n[" + cd + "]":         "a>b:t;c>d:t;",
		`{"main": ["main.f"], "main.f": []}`:      "main>main.f:calls;",
		`{"main": ["edges"], "edges": ["e.f"]}`:   "edges>e.f:calls;main>edges:calls;",
		"Usage: tool":                             "!expected JSON, or from",
		"a\tb":                                    "!expected JSON, or from",
		`{"error": "no index"}`:                   "!expected {",
		`{"results": [` + ab + `]}`:               "!must be text",
		`[{"from": "a", "to": "b", "kind": "t"}]`: "!needs from, to and type",
		`[` + ab: "!unexpected EOF",
	} {
		edges, err := EdgeAnswer([]byte(output))
		check(t, output, edgeText(edges), err, want)
	}
}

func TestEdgeTruth(t *testing.T) {
	for text, want := range map[string]string{
		`{"comment": "c", "edges": [{"from": "a", "to": "b", "type": "t"}], "types": ["s"]}`: "a>b:t;[s t]",
		`{"main": []}`:  "[calls]",
		`{"edges": []}`: "!lists no edge",
		"edges:\n- {from: a, to: b, type: t}\n- {from: a, to: b}": "!f:3: an edge needs",
	} {
		doc, _ := strict.Parse("f", []byte(text))
		truth, err := EdgeTruth(doc)
		check(t, text, fmt.Sprint(edgeText(truth.GetEdges()), truth.GetTypes()), err, want)
	}
}

func TestExpectations(t *testing.T) {
	for text, want := range map[string]string{
		`{"expectations": [{"id": "a", "kind": "bug", "cwe": "CWE-078", "filePath": ".\\src\\a.js", "line": "9"}]}`: "a false src/a.js 9 78;",
		`{"findings": [{"kind": "safe", "cwe": 22, "filePath": "a", "line": -1}]}`:                                  "#1 true a 0 22;",
		`{"expectations": []}`:                              "",
		`{"expected": [{"filePath": "a", "line": 5}]}`:      "!its keys are expected",
		`{"schemaVersion": "findings.v1", "findings": []}`:  "!no file of expectations",
		`{"findings": [{"evidence": [{"filePath": "a"}]}]}`: "!has no filePath",
		`[]`: "!no file of expectations",
		`{"expectations": [{"filePath": "a", "line": "x"}]}`:            "!line must be a whole number",
		"expectations:\n- {id: a, filePath: a}\n- {id: a, filePath: b}": "!f:3: two expectations",
	} {
		doc, _ := strict.Parse("f", []byte(text))
		expectations, err := Expectations(doc)
		got := ""
		for _, e := range expectations {
			got += fmt.Sprintln(e.Id, e.Safe, e.Path, e.Line, e.Cwe)
		}
		check(t, text, strings.ReplaceAll(got, "\n", ";"), err, want)
	}
}

func TestFindingAnswers(t *testing.T) {
	const at = `"locations": [{"physicalLocation": {"artifactLocation": {"uri": "a.js"}, "region": {"startLine": 3}}}]`
	sarif := func(run, result string) string {
		return `{"version": "2.1.0", "runs": [{` + run + `"results": [{` + result + `}]}]}`
	}
	for output, want := range map[string]string{
		"[]": "", `{"findings": null}`: "", `{"version": "2.1.0", "runs": [{"results": []}]}`: "",
		`[{"cwe": 78, "evidence": [{"filePath": "a\\b.js", "line": 4}, {"filePath": "c"}]}, {"status": "lead"}]`:     "a/b.js:4[78];:0[];",
		`{"findings": [{"status": "noise", "poc": {"proofVerdict": "exploited"}, "evidence": [{"filePath": "a"}]}]}`: "a:0[] inactive proven;",
		`[{"status": "open", "proofState": "proven", "evidence": [{"filePath": "a", "startLine": 2, "line": 7}]}]`:   "a:2[];",

		sarif(`"tool": {"driver": {"rules": [{"id": "r", "properties": {"tags": ["CWE-78: OS 2 (x)", "OWASP-A03:2021"]}}]}},`,
			`"ruleId": "r", `+at): "a.js:3[78];",
		sarif(`"tool": {"extensions": [{"rules": [{"id": "r", "properties": {"tags": ["external/cwe/cwe-022", "external/cwe/cwe-023"]}}]}]},`,
			`"rule": {"index": 0, "toolComponent": {"index": 0}}, `+at): "a.js:3[22 23];",
		sarif(`"tool": {"driver": {"rules": [{"id": "G1", "relationships": [{"target": {"id": "89", "toolComponent": {"name": "CWE"}}}]}]}},`,
			`"ruleIndex": 0, `+at): "a.js:3[89];",
		sarif("", `"properties": {"cwe": ["CWE-79: 1 thing", 80]}, `+at): "a.js:3[79 80];",
		sarif("", `"ruleId": "eval-cwe-95", "kind": "pass", `+at):        "a.js:3[95] inactive;",
		sarif("", `"suppressions": [{"kind": "inSource"}], `+at):         "a.js:3[] inactive;",
		sarif("", `"suppressions": [{"status": "rejected"}], `+at):       "a.js:3[];",
		sarif(`"artifacts": [{"location": {"uri": "file:///w/a%20b.js"}}],`,
			`"locations": [{"physicalLocation": {"artifactLocation": {"index": 0}}}]`): "/w/a b.js:0[];",

		"": "!expected JSON", "No findings.": "!expected JSON", `{"results": []}`: "!its keys are results",
		`[{"filePath": "a", "messages": []}]`:                         "!no finding has evidence",
		`[{"evidence": [{"file": "a"}]}]`:                             "!",
		`{"version": "2.1.0", "runs": [{}]}`:                          "!has no results",
		`{"version": "1.0.0", "runs": [{}]}`:                          "!its version is",
		`{"version": "2.1.0", "runs": "many"}`:                        "!SARIF allows no string",
		sarif(`"invocations": [{"executionSuccessful": false}],`, at): "!this run failed",
	} {
		findings, err := FindingAnswer([]byte(output))
		check(t, output, findingText(findings), err, want)
	}
}

func TestExtract(t *testing.T) {
	answer, err := Extract(proto.SuiteFindings, `^(?P<file>[^:\n]+):(?P<line>\d+):(?: (?P<cwe>CWE-\d+))?`,
		"./a.js:3: CWE-78\r\nnoise\nb.js:4:\n")
	check(t, "findings", findingText(answer.GetFindings()), err, "a.js:3[78];b.js:4[];")
	answer, err = Extract(proto.SuiteSemantics, `^(?P<from>\S+) -(?P<type>\w+)-> (?P<to>.+)$`, "a -t-> b\r\na -t-> b\n")
	check(t, "edges", edgeText(answer.GetEdges()), err, "a>b:t;")
	_, err = Extract(proto.SuiteSemantics, `(\S+)`, "a")
	check(t, "no groups", "", err, "!must name the groups from, to, type")
}

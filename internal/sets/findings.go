package sets

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"assay/internal/strict"
	"assay/proto"
)

// DefaultLineTolerance is how many lines a finding may be off.
const DefaultLineTolerance = 5

var digits = regexp.MustCompile(`\d+`)

// CWE reads "CWE-078" and "78" as 78, and a text without a number as 0.
func CWE(text string) int32 {
	n, _ := strconv.ParseInt(digits.FindString(text), 10, 32)
	return int32(n)
}

func word(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// Expectations reads the truth of a scanner's benchmark.
func Expectations(doc *strict.Doc) ([]*proto.Expectation, error) {
	type row struct {
		ID   string `yaml:"id"`
		Kind string `yaml:"kind"`
		CWE  string `yaml:"cwe"`
		Path string `yaml:"filePath"`
		Line int32  `yaml:"line"`
	}
	var file struct {
		Schema       string `yaml:"schemaVersion"`
		Expectations []row  `yaml:"expectations"`
		Findings     []row  `yaml:"findings"`
	}
	const shape = `{"expectations": [{"id": …, "kind": "vuln" or "safe", "cwe": …, "filePath": …, "line": …}]}`
	if doc.Root.Kind == yaml.MappingNode {
		if err := doc.DecodeLoose(&file); err != nil {
			return nil, err
		}
	}
	key, rows := "expectations", file.Expectations
	if rows == nil {
		key, rows = "findings", file.Findings
	}
	if rows == nil || strings.HasPrefix(file.Schema, "findings.") {
		return nil, doc.Errorf(nil, "this is no file of expectations%s; one looks like %s", keysOf(doc), shape)
	}
	expectations, ids := make([]*proto.Expectation, len(rows)), map[string]bool{}
	for i, r := range rows {
		r.Path = strings.TrimSpace(r.Path)
		if r.Path == "" {
			return nil, doc.Errorf(strict.Place{key, i}, "this expectation has no filePath; the file should look like %s", shape)
		}
		e := &proto.Expectation{Safe: word(r.Kind) == "safe", Path: proto.CleanPath(r.Path), Line: max(r.Line, 0), Cwe: CWE(r.CWE)}
		e.Id = cmp.Or(strings.TrimSpace(r.ID), fmt.Sprint("#", i+1))
		if ids[e.Id] {
			return nil, doc.Errorf(strict.Place{key, i}, "two expectations have the id %q; rename or remove one", e.Id)
		}
		expectations[i], ids[e.Id] = e, true
	}
	return expectations, nil
}

func keysOf(doc *strict.Doc) string {
	if keys := doc.Keys(nil); len(keys) > 0 {
		return fmt.Sprintf(" (its keys are %.200s)", strings.Join(keys, ", "))
	}
	return ""
}

// Findings reads a findings file or a SARIF log.
func Findings(doc *strict.Doc) ([]*proto.Finding, error) {
	if doc.Has(strict.Place{"runs"}) {
		return sarifFindings(doc)
	}
	var file struct {
		Findings []findingRow `yaml:"findings"`
	}
	var at strict.Place
	var err error
	switch {
	case doc.Root.Kind == yaml.SequenceNode:
		err = doc.DecodeLoose(&file.Findings)
	case doc.Has(strict.Place{"findings"}):
		at = strict.Place{"findings"}
		err = doc.DecodeLoose(&file)
	default:
		err = doc.Errorf(nil, "this is neither SARIF nor a findings file%s; one looks like %s", keysOf(doc), findingsShape)
	}
	if err != nil {
		return nil, err
	}
	if len(file.Findings) > 0 && !slices.ContainsFunc(file.Findings, func(r findingRow) bool { return r.Evidence != nil }) {
		return nil, doc.Errorf(at.In(0),
			"no finding has evidence, so this is another format; a findings file looks like %s, and SARIF is read too", findingsShape)
	}
	findings := make([]*proto.Finding, len(file.Findings))
	for i, r := range file.Findings {
		findings[i] = r.proto()
		if len(r.Evidence) > 0 && findings[i].Path == "" {
			return nil, doc.Errorf(at.In(i, "evidence", 0), "this evidence has no filePath; a findings file looks like %s", findingsShape)
		}
	}
	return findings, nil
}

const findingsShape = `{"findings": [{"status": …, "cwe": …, "evidence": [{"filePath": …, "startLine": …}]}]}`

type findingRow struct {
	Status string         `yaml:"status"`
	CWE    strict.Strings `yaml:"cwe"`
	Proof  struct {
		Verdict string `yaml:"proofVerdict"`
	} `yaml:"poc"`
	Evidence []struct {
		Path      string `yaml:"filePath"`
		StartLine int32  `yaml:"startLine"`
		Line      int32  `yaml:"line"`
	} `yaml:"evidence"`
}

func (r findingRow) proto() *proto.Finding {
	f := &proto.Finding{
		Inactive: slices.Contains([]string{"reviewed", "noise", "rejected"}, word(r.Status)),
		Proven:   word(r.Status) == "proven" || word(r.Proof.Verdict) == "exploited",
	}
	for _, text := range r.CWE {
		addCWE(f, CWE(text))
	}
	if len(r.Evidence) > 0 {
		first := r.Evidence[0]
		f.Path, f.Line = cleanPath(first.Path), cmp.Or(first.StartLine, first.Line)
	}
	return f
}

func addCWE(f *proto.Finding, cwe int32) {
	if cwe > 0 && !slices.Contains(f.Cwes, cwe) {
		f.Cwes = append(f.Cwes, cwe)
	}
}

func cleanPath(p string) string {
	p = strings.TrimSpace(p)
	if p == "" {
		return ""
	}
	return proto.CleanPath(p)
}

// FindingAnswer reads what a scanner printed. One that found nothing says so, as with [].
func FindingAnswer(output []byte) (findings []*proto.Finding, err error) {
	err = eachValue(output, func(doc *strict.Doc) error {
		more, err := Findings(doc)
		findings = append(findings, more...)
		return err
	})
	return findings, err
}

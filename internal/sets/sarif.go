package sets

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"assay/internal/fault"
	"assay/internal/strict"
	"assay/proto"
)

// These are the parts of SARIF 2.1 that say where a result is, what it is, and whether it stands.
type (
	sarifRun struct {
		Tool struct {
			Driver     sarifComponent
			Extensions []sarifComponent
		}
		Invocations []struct{ ExecutionSuccessful *bool }
		Artifacts   []struct{ Location sarifArtifact }
		Results     []sarifResult
	}
	sarifComponent struct{ Rules []sarifRule }
	sarifRule      struct {
		ID            string
		Properties    sarifProperties
		Relationships []struct{ Target sarifReference }
	}
	sarifReference struct {
		ID            string
		Index         *int
		ToolComponent struct {
			Name  string
			Index *int
		}
	}
	sarifArtifact struct {
		URI   string
		Index *int
	}
	sarifResult struct {
		RuleID              string
		RuleIndex           *int
		Rule                sarifReference
		Kind, BaselineState string
		Suppressions        []struct{ Status string }
		Taxa                []sarifReference
		Properties          sarifProperties
		Locations           []struct {
			PhysicalLocation struct {
				ArtifactLocation sarifArtifact
				Region           struct{ StartLine int32 }
			}
		}
	}
	// sarifProperties is a bag of anything; scanners put CWEs under these keys, singly or in lists.
	sarifProperties struct{ Tags, CWE json.RawMessage }
)

func sarifFindings(doc *strict.Doc) ([]*proto.Finding, error) {
	var log struct {
		Version string
		Runs    []sarifRun
	}
	err := json.Unmarshal(doc.Text, &log)
	line := func(offset int64) int { return 1 + bytes.Count(doc.Text[:offset], []byte("\n")) }
	wrong, syntax := new(json.UnmarshalTypeError), new(json.SyntaxError)
	switch {
	case errors.As(err, &wrong):
		return nil, fault.Inputf("%s:%d: SARIF allows no %s at %s; have the scanner write SARIF 2.1.0",
			doc.Path, line(wrong.Offset), wrong.Value, wrong.Field)
	case errors.As(err, &syntax):
		return nil, fault.Inputf("%s:%d: SARIF must be valid JSON: %w; use the file as the scanner wrote it", doc.Path, line(syntax.Offset), err)
	case err != nil:
		return nil, err
	case !strings.HasPrefix(log.Version, "2."):
		return nil, doc.Errorf(strict.Place{"version"},
			"a file with runs is read as SARIF 2.1.0, but its version is %q; have the scanner write that", log.Version)
	case len(log.Runs) == 0:
		return nil, doc.Errorf(strict.Place{"runs"}, "this SARIF log has no run, so no scan was made; scan again")
	}
	var findings []*proto.Finding
	for i, run := range log.Runs {
		for n, invocation := range run.Invocations {
			if ok := invocation.ExecutionSuccessful; ok != nil && !*ok {
				return nil, doc.Errorf(strict.Place{"runs", i, "invocations", n},
					"the scanner says that this run failed, so its results may be partial; fix the cause and scan again")
			}
		}
		if run.Results == nil {
			return nil, doc.Errorf(strict.Place{"runs", i},
				`this run has no results, which in SARIF means that no scan was made; a clean scan has "results": []`)
		}
		for _, result := range run.Results {
			findings = append(findings, run.finding(result))
		}
	}
	return findings, nil
}

func (run *sarifRun) finding(r sarifResult) *proto.Finding {
	suppressed := slices.ContainsFunc(r.Suppressions, func(s struct{ Status string }) bool { return s.Status == "" || s.Status == "accepted" })
	f := &proto.Finding{
		Inactive: suppressed || r.BaselineState == "absent" || slices.Contains([]string{"pass", "notApplicable", "informational"}, r.Kind),
	}
	if len(r.Locations) > 0 {
		at := r.Locations[0].PhysicalLocation
		uri := at.ArtifactLocation.URI
		if artifact, ok := item(run.Artifacts, at.ArtifactLocation.Index); ok && uri == "" {
			uri = artifact.Location.URI
		}
		if decoded, err := url.PathUnescape(uri); err == nil {
			uri = decoded
		}
		f.Path, f.Line = cleanPath(strings.TrimPrefix(uri, "file:")), at.Region.StartLine
	}
	rule := run.rule(r)
	taxa := slices.Clone(r.Taxa)
	for _, relationship := range rule.Relationships {
		taxa = append(taxa, relationship.Target)
	}
	texts := []string{r.RuleID, r.Rule.ID, rule.ID, string(r.Properties.Tags), string(rule.Properties.Tags)}
	for _, taxon := range taxa {
		texts = append(texts, taxon.ToolComponent.Name+"-"+taxon.ID)
	}
	for _, named := range namedCWE.FindAllString(strings.Join(texts, "\n"), -1) {
		addCWE(f, CWE(named))
	}
	for _, value := range cweValue.FindAllString(string(r.Properties.CWE)+" "+string(rule.Properties.CWE), -1) {
		addCWE(f, CWE(value))
	}
	return f
}

var (
	namedCWE = regexp.MustCompile(`(?i)cwe[-_:/ ]?\d+`)
	// cweValue finds each string or number in a JSON value.
	cweValue = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\d+`)
)

// rule finds a result's rule by its place in a component, or else by its id.
func (run *sarifRun) rule(r sarifResult) sarifRule {
	component, ok := item(run.Tool.Extensions, r.Rule.ToolComponent.Index)
	if !ok {
		component = run.Tool.Driver
	}
	id := cmp.Or(r.RuleID, r.Rule.ID)
	if rule, ok := item(component.Rules, cmp.Or(r.RuleIndex, r.Rule.Index)); ok &&
		(id == "" || id == rule.ID || strings.HasPrefix(id, rule.ID+"/")) {
		return rule
	}
	for _, c := range append([]sarifComponent{component}, run.Tool.Extensions...) {
		if i := slices.IndexFunc(c.Rules, func(rule sarifRule) bool { return rule.ID == id }); i >= 0 {
			return c.Rules[i]
		}
	}
	return sarifRule{}
}

func item[T any](list []T, index *int) (found T, ok bool) {
	if index == nil || *index < 0 || *index >= len(list) {
		return found, false
	}
	return list[*index], true
}

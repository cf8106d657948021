package score

import (
	"cmp"
	"fmt"
	"slices"

	"assay/internal/term"
	"assay/proto"
)

// What becomes of an expectation.
const (
	Found            = "found"
	Missed           = "missed"
	FalsePositive    = "false-positive"
	CorrectlyIgnored = "correctly-ignored"
)

// FindingMatch is a scanner's findings against the expectations.
type FindingMatch struct {
	TruePositives  int `json:"true_positives"`
	FalsePositives int `json:"false_positives"`
	FalseNegatives int `json:"false_negatives"`
	FalseProofs    int `json:"false_proofs"`
	// Active counts the findings that the scanner has not set aside, and Proven all that it claims to have proven.
	Active       int        `json:"active"`
	Proven       int        `json:"proven"`
	Expectations []Expected `json:"per_expectation"`
	// Unmatched are the active findings that fit no expectation.
	Unmatched []Site `json:"unmatched"`
}

// Site is a place in a file, with the weaknesses that are claimed or expected there.
type Site struct {
	File string  `json:"file"`
	Line int32   `json:"line,omitempty"`
	CWEs []int32 `json:"cwes,omitempty"`
}

// Expected is an expectation with its outcome.
type Expected struct {
	ID string `json:"id"`
	// Kind is "vuln" or "safe".
	Kind string `json:"kind"`
	Site
	Outcome    string `json:"outcome"`
	FalseProof bool   `json:"false_proof,omitempty"`
}

// MatchFindings matches many to many: a finding may hit a bug and a decoy beside it, and repeats count once.
func MatchFindings(findings []*proto.Finding, truth *proto.FindingTruth) FindingMatch {
	m := FindingMatch{Expectations: []Expected{}, Unmatched: []Site{}}
	all := truth.GetExpectations()
	hit, proven := make([]bool, len(all)), make([]bool, len(all))
	for _, f := range findings {
		m.Proven += int(Is(f.Proven))
		if f.Inactive {
			continue
		}
		m.Active++
		matched := false
		for i, e := range all {
			if fits(f, e, truth) {
				matched, hit[i], proven[i] = true, true, proven[i] || f.Proven
			}
		}
		if !matched {
			m.Unmatched = append(m.Unmatched, Site{f.Path, f.Line, f.Cwes})
		}
	}
	for i, e := range all {
		m.add(e, hit[i], proven[i])
	}
	if truth.GetStrict() {
		m.FalsePositives += len(m.Unmatched)
	}
	return m
}

func fits(f *proto.Finding, e *proto.Expectation, rules *proto.FindingTruth) bool {
	off := int64(f.Line) - int64(e.Line)
	return (e.Line == 0 || max(off, -off) <= int64(rules.LineTolerance)) &&
		(rules.IgnoreCwe || e.Cwe == 0 || len(f.Cwes) == 0 || slices.Contains(f.Cwes, e.Cwe)) && proto.SameFile(f.Path, e.Path)
}

func (m *FindingMatch) add(e *proto.Expectation, hit, proven bool) {
	row := Expected{ID: e.Id, Kind: "vuln", Site: Site{File: e.Path, Line: e.Line}, FalseProof: e.Safe && proven}
	if e.Cwe != 0 {
		row.CWEs = []int32{e.Cwe}
	}
	switch {
	case e.Safe && hit:
		row.Kind, row.Outcome = "safe", FalsePositive
		m.FalsePositives++
	case e.Safe:
		row.Kind, row.Outcome = "safe", CorrectlyIgnored
	case hit:
		row.Outcome = Found
		m.TruePositives++
	default:
		row.Outcome = Missed
		m.FalseNegatives++
	}
	m.Expectations, m.FalseProofs = append(m.Expectations, row), m.FalseProofs+int(Is(row.FalseProof))
}

// StrictF1 counts each decoy that is hit and each finding that matches nothing as false. With nothing to find and nothing found, it is 1.
func (m FindingMatch) StrictF1() float64 {
	wrong := len(m.Unmatched) + m.FalseNegatives
	for _, e := range m.Expectations {
		wrong += int(Is(e.Outcome == FalsePositive))
	}
	if wrong == 0 {
		return 1
	}
	return float64(2*m.TruePositives) / float64(2*m.TruePositives+wrong)
}

// Scores returns the counts, and each share that has something to divide by.
func (m FindingMatch) Scores() Scores {
	s := Scores{}
	s["findings"], s["proven"], s["false_proofs"] = float64(m.Active), float64(m.Proven), float64(m.FalseProofs)
	s.AddCounts(m.TruePositives, m.FalsePositives, m.FalseNegatives)
	s.AddShare("false_proof_rate", m.FalseProofs, m.Proven)
	return s
}

// MatchingRules says how findings were matched.
func MatchingRules(rules *proto.FindingTruth) string {
	cwe, others := "with the CWE, where both name one", "is not counted"
	if rules.IgnoreCwe {
		cwe = "whatever its CWE"
	}
	if rules.Strict {
		others = "is a false positive"
	}
	return fmt.Sprintf("A finding matches within %s, %s; one that matches nothing %s.",
		term.Count(int(rules.LineTolerance), "line"), cwe, others)
}

// Result is the outcome, and whether it was claimed as proven.
func (e Expected) Result() string {
	if e.FalseProof {
		return e.Outcome + ", proven"
	}
	return e.Outcome
}

// Where puts the site on one line.
func (s Site) Where() string {
	text := cmp.Or(s.File, "no file")
	if s.Line > 0 {
		text += fmt.Sprint(":", s.Line)
	}
	for _, cwe := range s.CWEs {
		text += fmt.Sprint(" CWE-", cwe)
	}
	return text
}

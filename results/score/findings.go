package score

import (
	"slices"

	"assay/proto"
)

const strictF1 = "strict_f1"

// findings sums the counts of all tasks before it divides, since most tasks expect one or two things.
// It decides by a mean over tasks in which every needless finding costs, whatever the sweep's strict says.
func findings(*proto.Suite) Scorer {
	return Scorer{
		Headline: []string{strictF1, "recall", "precision", "false_proof_rate", "findings", "latency_ms"},
		Control:  flooding(strictF1, "findings"),
		Metrics: append([]Metric{
			{strictF1, Share, Higher}, {"recall", Share, Higher}, {"precision", Share, Higher}, {"false_proof_rate", Share, Lower},
			{"findings", Amount, Neutral}, {"proven", Amount, Neutral}, {"false_proofs", Amount, Lower},
		}, setMetrics...),
		Ratios: []Ratio{{"recall", truePositives, expected}, {"precision", truePositives, judged}, {"false_proof_rate", "false_proofs", "proven"}},
		Score: func(r Rollout) Scores {
			o := r.Steps[proto.SuiteFindings]
			m := MatchFindings(o.GetSet().GetFindings(), r.Task.Truth.GetFindings())
			s := m.addTo(timesOfSet(o))
			s[strictF1] = m.strictF1() * is(!o.GetTimedOut())
			return s
		},
	}
}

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
		if m.Proven += int(is(f.Proven)); f.Inactive {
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
	m.Expectations, m.FalseProofs = append(m.Expectations, row), m.FalseProofs+int(is(row.FalseProof))
}

// strictF1 counts each decoy that is hit and each finding that matches nothing as false. With nothing to find and nothing found, it is 1.
func (m FindingMatch) strictF1() float64 {
	wrong := len(m.Unmatched) + m.FalseNegatives
	for _, e := range m.Expectations {
		wrong += int(is(e.Outcome == FalsePositive))
	}
	if wrong == 0 {
		return 1
	}
	return float64(2*m.TruePositives) / float64(2*m.TruePositives+wrong)
}

// Scores returns the counts, and each share that has something to divide by.
func (m FindingMatch) Scores() Scores { return m.addTo(Scores{}) }

func (m FindingMatch) addTo(s Scores) Scores {
	s["findings"], s["proven"], s["false_proofs"] = float64(m.Active), float64(m.Proven), float64(m.FalseProofs)
	s.addCounts(m.TruePositives, m.FalsePositives, m.FalseNegatives)
	s.addShare("false_proof_rate", m.FalseProofs, m.Proven)
	return s
}

package sweep

// Matching holds the settings of the findings suite.
type Matching struct {
	Strict        bool   `yaml:"strict"`
	LineTolerance *int32 `yaml:"line_tolerance"`
	MatchCWE      *bool  `yaml:"match_cwe"`
}

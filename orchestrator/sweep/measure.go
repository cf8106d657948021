package sweep

// Measuring holds the settings of the review, performance and reduce suites.
type Measuring struct {
	// Restore restores the tree's packages before an arm indexes it.
	Restore bool `yaml:"restore"`
	// Operations are those to time, and Runs how often each is.
	Operations []string `yaml:"operations"`
	Runs       int32    `yaml:"runs"`
	// Query and Symbol are what the operations ask about.
	Query  string   `yaml:"query"`
	Symbol string   `yaml:"symbol"`
	Levels []string `yaml:"levels"`
}

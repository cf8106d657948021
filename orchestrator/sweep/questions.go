package sweep

import "assay/internal/strict"

// Asking holds the settings of the needle and qna suites.
type Asking struct {
	// Types are the only types of needle task that are asked.
	Types strict.Strings `yaml:"types"`
	// Judge is the model that grades answers.
	Judge string `yaml:"judge"`
}

package sweep

import (
	"errors"

	"go.yaml.in/yaml/v3"

	"assay/internal/strict"
)

// Measuring holds the settings of the review, performance and reduce suites.
type Measuring struct {
	// Restore fetches the tree's packages for an arm that builds while it indexes.
	Restore bool `yaml:"restore"`
	// Operations are those to time, and Runs how often each is.
	Operations []string `yaml:"operations"`
	Runs       int32    `yaml:"runs"`
	// Query and Symbol are what the operations ask about. In a suite of changes, Query is "title" or "issue".
	Query  string   `yaml:"query"`
	Symbol string   `yaml:"symbol"`
	Levels []string `yaml:"levels"`
}

// Asking holds the settings of the needle and qna suites.
type Asking struct {
	// Types are the only types of needle task that are asked.
	Types strict.Strings `yaml:"types"`
	// Judge is the model that grades answers.
	Judge string `yaml:"judge"`
}

// Matching holds the settings of the suites whose answers are matched with a file of truth.
type Matching struct {
	Strict        bool   `yaml:"strict"`
	LineTolerance *Lines `yaml:"line_tolerance"`
	MatchCWE      *bool  `yaml:"match_cwe"`
}

// Lines is a number of lines.
type Lines int32

// DecodeStrict implements [strict.Decoder].
func (l *Lines) DecodeStrict(_ *yaml.Node, decode func(any) error) error {
	if err := decode((*int32)(l)); err != nil || *l >= 0 {
		return err
	}
	return errors.New("a number of lines cannot be below 0; 0 demands the very line")
}

// Mutating holds the settings of the checkgate and diagbench suites.
type Mutating struct {
	// Mutants is how many to make of each repository; nil for the suite's default.
	Mutants *int32 `yaml:"mutants"`
	// EditFiles name the files of curated edits, and Edits is what those hold.
	EditFiles strict.Strings `yaml:"edits"`
	Edits     []Edit
}

// Edit is a curated edit. It says nothing of the verdict, which is the compiler's to give.
type Edit struct {
	Name string `yaml:"name"`
	Repo string `yaml:"repo"`
	Replacement
	// Given are made before any tool sees the tree.
	Given []Replacement `yaml:"given"`

	// Builtin edits are for the bundled sample, and need not fit the corpus.
	Builtin bool
}

// Replacement changes the one place in a file that has a text.
type Replacement struct {
	File    string `yaml:"file"`
	Find    string `yaml:"find"`
	Replace string `yaml:"replace"`

	// Errorf makes an error that names its place.
	Errorf func(format string, args ...any) error
}

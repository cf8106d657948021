package sweep

import (
	"errors"

	"go.yaml.in/yaml/v3"
)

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

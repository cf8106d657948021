package sweep

import "assay/internal/strict"

// Gate is one entry of a sweep's gates: a metric, and exactly one limit.
type Gate struct {
	Name  string `yaml:"name"`
	Suite string `yaml:"suite"`
	// Arm is every arm, but for the one that they are held against, if empty.
	Arm       strict.Strings `yaml:"arm"`
	Metric    string         `yaml:"metric"`
	Statistic string         `yaml:"statistic"`
	Decide    string         `yaml:"decide"`

	AtLeast float64 `yaml:"at_least"`
	AtMost  float64 `yaml:"at_most"`

	// The other limits are against an arm, by default the suite's first, or against a named baseline.
	Against       string  `yaml:"against"`
	Baseline      string  `yaml:"baseline"`
	WithinPoints  float64 `yaml:"within_points"`
	WithinPercent float64 `yaml:"within_percent"`
	AtLeastTimes  float64 `yaml:"at_least_times"`
	AtMostTimes   float64 `yaml:"at_most_times"`
}

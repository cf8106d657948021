package score

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Kind decides a metric's interval and how it is printed.
type Kind int

// A share lies from 0 to 1; a rate is 0 or 1 for each rollout; an amount is anything from 0 up.
const (
	Share Kind = iota
	Rate
	Amount
)

// Direction says which way a metric is better.
type Direction int

// A neutral metric describes an arm without judging it.
const (
	Lower   Direction = -1
	Neutral Direction = 0
	Higher  Direction = 1
)

// Metric describes one of a suite's metrics.
type Metric struct {
	Name   string
	Kind   Kind
	Better Direction
	// Unit is "share", "rate", or that of an amount: "count", "ms", "tokens", "USD" or "MB". About is one sentence.
	Unit, About string
}

// HasQuantiles reports whether the metric is a time or a count of tokens, whose tail says more than its mean.
func (m Metric) HasQuantiles() bool {
	return strings.HasSuffix(m.Name, "_ms") || strings.HasSuffix(m.Name, "tokens")
}

// Metrics is a list of declared metrics.
type Metrics []Metric

// For returns the metrics with a value in place of the * in their names and sentences.
func (all Metrics) For(value any) (filled Metrics) {
	fill := strings.NewReplacer("*", fmt.Sprint(value)).Replace
	for _, m := range all {
		m.Name, m.About = fill(m.Name), fill(m.About)
		filled = append(filled, m)
	}
	return filled
}

// Reported describes a number that a tool prints, of which nothing says which way is better. Its name may end in its unit.
func Reported(name string) Metric {
	m := Metric{name, Amount, Neutral, "count", "A number that the tool printed under this name."}
	for suffix, unit := range map[string]string{"_ms": "ms", "_usd": "USD", "tokens": "tokens"} {
		if strings.HasSuffix(name, suffix) {
			m.Unit = unit
		}
	}
	return m
}

var (
	kinds      = map[string]Kind{"share": Share, "rate": Rate, "count": Amount, "ms": Amount, "tokens": Amount, "USD": Amount, "MB": Amount}
	directions = map[string]Direction{"lower": Lower, "neither": Neutral, "higher": Higher}
)

//go:embed metrics.yaml
var commonFiles embed.FS

var common = Declare()

// Declare reads the metrics.yaml of each folder, and returns a function that finds metrics there or among the common ones.
// The files are embedded, so a fault in one is a bug and panics, as does asking for a metric that none declares.
func Declare(folders ...fs.FS) func(names ...string) Metrics {
	metrics := map[string]Metric{}
	for _, folder := range append(folders, commonFiles) {
		var declared map[string]struct{ Unit, Better, About string }
		text, err := fs.ReadFile(folder, "metrics.yaml")
		err = errors.Join(err, yaml.Unmarshal(text, &declared))
		if err != nil {
			panic(err)
		}
		for name, d := range declared {
			kind, knownUnit := kinds[d.Unit]
			better, knownDirection := directions[d.Better]
			if !knownUnit || !knownDirection || d.About == "" || metrics[name].Name != "" {
				panic("declare the metric " + name + " once, with a known unit:, better: and about:")
			}
			metrics[name] = Metric{name, kind, better, d.Unit, d.About}
		}
	}
	return func(names ...string) Metrics {
		found := make(Metrics, len(names))
		for i, name := range names {
			if metrics[name].Name == "" {
				panic("no metrics.yaml declares the metric " + name)
			}
			found[i] = metrics[name]
		}
		return found
	}
}

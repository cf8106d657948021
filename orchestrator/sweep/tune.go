package sweep

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"assay/internal/strict"
)

// The ways to search.
const (
	SearchGrid   = "grid"
	SearchRandom = "random"
	SearchModel  = "model"
)

// Searches lists them.
var Searches = []string{SearchGrid, SearchRandom, SearchModel}

// Tune is a sweep's tune section.
type Tune struct {
	Arm   string `yaml:"arm"`
	Suite string `yaml:"suite"`
	// Objective is weights by metric.
	Objective map[string]float64 `yaml:"objective"`
	Params    map[string]Domain  `yaml:"params"`
	Search    string             `yaml:"search"`
	// Rounds and Candidates, which is for each round, do not apply to a grid.
	Rounds     int     `yaml:"rounds"`
	Candidates int     `yaml:"candidates"`
	HeldOut    float64 `yaml:"held_out"`
	Model      string  `yaml:"model"`
}

// Domain is what a parameter may be: one of some values, or a number in a range.
type Domain struct {
	Values strict.Strings `json:"one_of,omitempty"`
	Min    *float64       `yaml:"min" json:"min,omitempty"`
	Max    *float64       `yaml:"max" json:"max,omitempty"`
	// Step, if set, allows only Min and whole steps above it.
	Step float64 `yaml:"step" json:"step,omitempty"`
}

// DecodeStrict implements [strict.Decoder].
func (d *Domain) DecodeStrict(node *yaml.Node, decode func(any) error) error {
	if node.Kind != yaml.MappingNode {
		return decode(&d.Values)
	}
	type plain Domain
	return decode((*plain)(d))
}

// Nearest returns the value of a range that is closest to x.
func (d Domain) Nearest(x float64) string {
	x = min(max(x, *d.Min), *d.Max)
	if d.Step > 0 {
		x = *d.Min + d.Step*min(math.Round((x-*d.Min)/d.Step), d.steps())
	}
	// Twelve digits hide what binary fractions add.
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64)
	return strconv.FormatFloat(x, 'f', -1, 64)
}

func (d Domain) steps() float64 { return math.Floor((*d.Max-*d.Min)/d.Step + 1e-9) }

// Admit returns a value as the domain spells it, and whether the domain has it.
func (d Domain) Admit(value string) (string, bool) {
	if i := slices.IndexFunc(d.Values, func(v string) bool { return SameValue(v, value) }); i >= 0 {
		return d.Values[i], true
	}
	x, err := strconv.ParseFloat(value, 64)
	if err != nil || d.Min == nil || math.IsNaN(x) {
		return "", false
	}
	return d.Nearest(x), SameValue(d.Nearest(x), value)
}

// Grid returns every combination of the parameters' values, or nil if there are too many.
func (t *Tune) Grid() []Params {
	values := map[string]strict.Strings{}
	for name, d := range t.Params {
		values[name] = d.Values
		for i := 0.0; d.Step > 0 && i <= min(d.steps(), MaxCells); i++ {
			values[name] = append(values[name], d.Nearest(*d.Min+i*d.Step))
		}
	}
	return Cells(values)
}

// ForTuning completes and checks the tune section, and cuts the sweep down to the arm and the suite
// that it names. A search that is given replaces the section's.
func (s *Sweep) ForTuning(search string) error {
	t, at := s.Tune, strict.Place{"tune"}
	if t == nil || t.Arm == "" {
		return s.Doc.Errorf(at, "tuning needs a section such as tune: {arm: bm25, objective: {mrr: 1}, params: {b: [0.3, 0.75]}}")
	}
	err := s.positive(at, map[string]float64{"rounds": float64(t.Rounds), "candidates": float64(t.Candidates), "held_out": t.HeldOut})
	t.Search, t.Model = cmp.Or(search, t.Search, SearchRandom), cmp.Or(t.Model, "claude-sonnet-4-6")
	t.Rounds, t.Candidates, t.HeldOut = cmp.Or(t.Rounds, 10), cmp.Or(t.Candidates, 3), cmp.Or(t.HeldOut, 0.3)
	switch {
	case err != nil:
		return err
	case !slices.Contains(Searches, t.Search):
		return s.Doc.Errorf(at.In("search"), "unknown search %q; %s", t.Search, strict.Suggest(t.Search, Searches))
	case !(t.HeldOut < 1):
		return s.Doc.Errorf(at.In("held_out"), "held_out is a share of the repos, below 1, such as 0.3")
	case max(t.Rounds, t.Candidates) > MaxCells:
		return s.Doc.Errorf(at, "rounds and candidates may each be %d at most", MaxCells)
	case t.Search == SearchModel && s.Budget.USD == 0:
		return s.Doc.Errorf(at.In("search"), "this search calls the model, so the sweep needs a limit, such as budget: {usd: 2}")
	case t.Search == SearchModel && s.Price(ModelID(t.Model)) == nil:
		return s.Doc.Errorf(at.In("model"), "the model %q has no price, so no budget applies; add it to prices:, or check the name: %s",
			t.Model, strict.Suggest(t.Model, s.PricedModels()))
	}
	if e, own := s.Entries[t.Arm]; len(e.settings) > 0 {
		return s.Doc.Errorf(strict.Place{"arms", t.Arm, "matrix"}, "tuning changes only params; compare an agent's settings with `assay run`")
	} else if own {
		s.Arms[t.Arm] = e.Arm
	}
	return cmp.Or(s.keepTunedSuite(), s.checkDomains())
}

func (s *Sweep) keepTunedSuite() error {
	t := s.Tune
	var names []string
	for _, e := range s.Suites {
		names = append(names, cmp.Or(e.Name, e.Suite))
	}
	i := slices.Index(names, cmp.Or(t.Suite, names[0]))
	if i < 0 || (t.Suite == "" && len(names) > 1) {
		return s.Doc.Errorf(strict.Place{"tune", "suite"}, "tune needs suite: with one of the sweep's suites: %s", strings.Join(names, ", "))
	}
	if e := s.Suites[i]; len(e.Agents) > 1 {
		return s.Doc.Errorf(e.Place.In("agent"), "an arm is tuned under one agent; name only that")
	}
	s.Suites, s.Minimums, s.Gates = s.Suites[i:i+1], nil, nil
	s.Suites[0].Arms = []ArmRef{{Arm: t.Arm}}
	return nil
}

// checkDomains also adds an unused arm for each listed value and each end of a range, so that
// a value which the arm cannot take is refused with the plan.
func (s *Sweep) checkDomains() error {
	t, from := s.Tune, strict.Place{"tune", "params"}
	if matrix := s.Entries[t.Arm].Matrix; len(t.Params) == 0 {
		t.Params, from = map[string]Domain{}, strict.Place{"arms", t.Arm, "matrix"}
		for name, values := range matrix {
			t.Params[name] = Domain{Values: values}
		}
	}
	if len(t.Params) == 0 {
		return s.Doc.Errorf(strict.Place{"tune", "params"},
			"tune needs params:, such as {b: [0.3, 0.75], k1: {min: 0.5, max: 3}}, or an arm with a matrix")
	}
	for _, name := range slices.Sorted(maps.Keys(t.Params)) {
		d, at := t.Params[name], from.In(name)
		values := d.Values
		switch {
		case d.Min == nil && d.Max == nil && d.Step == 0:
		case d.Min == nil || d.Max == nil || !(*d.Min < *d.Max) || math.IsInf(*d.Max-*d.Min, 0):
			return s.Doc.Errorf(at, "the range of %s needs min: and a larger max:", name)
		case !(d.Step >= 0 && d.Step <= *d.Max-*d.Min):
			return s.Doc.Errorf(at, "the step of %s must be above 0 and fit between min and max", name)
		case d.Step == 0 && t.Search == SearchGrid:
			return s.Doc.Errorf(at, "a grid needs step: in the range of %s, or a list of values", name)
		default:
			values = []string{d.Nearest(*d.Min), d.Nearest(*d.Max)}
		}
		if err := s.checkValues(name, values, at); err != nil {
			return err
		}
		for _, value := range values {
			if _, err := s.derive(t.Arm, Params{name: value}.Name(t.Arm), Params{name: value}, from); err != nil {
				return err
			}
		}
	}
	if t.Search == SearchGrid && t.Grid() == nil {
		return s.Doc.Errorf(from, "the grid has more than %d combinations; take larger steps, or search: random", MaxCells)
	}
	return nil
}

// Tuned returns the YAML that defines the tuned arm with these values.
func (s *Sweep) Tuned(params Params) (string, error) {
	name := s.Tune.Arm + "-tuned"
	for n := 2; s.Doc.Has(strict.Place{"arms", name}); n++ {
		name = fmt.Sprintf("%s-tuned-%d", s.Tune.Arm, n)
	}
	entry, err := s.derive(s.Tune.Arm, name, params, strict.Place{"tune"})
	if err != nil {
		return "", err
	}
	var b strings.Builder
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	err = cmp.Or(encoder.Encode(map[string]map[string]*yaml.Node{"arms": {name: entry}}), encoder.Close())
	return b.String(), err
}

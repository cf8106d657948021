package sweep

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"assay/internal/placeholder"
	"assay/internal/strict"
	"assay/proto"
)

// MaxCells is the most settings in one matrix or grid.
const MaxCells = 1000

// maxVariedSize is the most that the settings of all arms may take, once each combination is an arm.
const maxVariedSize = 32 << 20

// Entry is an entry of a sweep's arms, which may stand for several.
type Entry struct {
	Arm
	// Axes list values by parameter or setting. Each combination is an arm.
	Axes      map[string]later `yaml:"matrix"`
	Ablations Ablations        `yaml:"ablations"`

	// Matrix has the axes that are parameters, and settings has the others.
	Matrix   map[string]strict.Strings
	settings map[string][]setting
}

// Ablations are the values that switch parameters and settings off. A list of names stands for 0, or for leaving the setting out.
type Ablations struct {
	given  map[string]later
	unsaid string
	// off has all their keys, and settings those that are no parameters.
	off      map[string]string
	settings map[string]setting
}

// DecodeStrict implements [strict.Decoder].
func (a *Ablations) DecodeStrict(node *yaml.Node, decode func(any) error) error {
	if node.Kind == yaml.MappingNode {
		return decode(&a.given)
	}
	var names strict.Strings
	err := decode(&names)
	a.given, a.unsaid = map[string]later{}, "0"
	for _, name := range names {
		a.given[name] = later{}
	}
	return err
}

// cells returns the combinations of the matrix, in which a setting has its label.
func (e Entry) cells() []Params {
	axes := map[string]strict.Strings{}
	maps.Copy(axes, e.Matrix)
	for key, values := range e.settings {
		for _, v := range values {
			axes[key] = append(axes[key], v.label)
		}
	}
	return Cells(axes)
}

// split tells the parameters of a cell from its settings.
func (e Entry) split(cell Params) (params Params, settings []setting) {
	params = maps.Clone(cell)
	for _, key := range slices.Sorted(maps.Keys(e.settings)) {
		i := slices.IndexFunc(e.settings[key], func(v setting) bool { return v.label == cell[key] })
		settings = append(settings, e.settings[key][i])
		delete(params, key)
	}
	return params, settings
}

// size is what the settings of one of its arms take on average.
func (e Entry) size() int {
	settings, _ := json.Marshal(e.Arm)
	size := len(settings)
	for _, values := range e.settings {
		for _, v := range values {
			text, _ := json.Marshal(v.value.Interface())
			size += len(text) / len(values)
		}
	}
	return size
}

// Params are values by parameter.
type Params map[string]string

// String writes them as "b=0.3,k1=2".
func (p Params) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(p)) {
		pairs = append(pairs, name+"="+p[name])
	}
	return strings.Join(pairs, ",")
}

// With returns a copy that has the other values too.
func (p Params) With(other Params) Params {
	merged := Params{}
	maps.Copy(merged, p)
	maps.Copy(merged, other)
	return merged
}

// Name names the arm that is another with these values.
func (p Params) Name(arm string) string {
	if len(p) == 0 {
		return arm
	}
	return arm + "[" + p.String() + "]"
}

// SameValue reports whether two values are equal as text or as numbers.
func SameValue(a, b string) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return a == b || (errA == nil && errB == nil && x == y)
}

// Cells returns every combination of the values, or nil if there are more than [MaxCells].
func Cells(values map[string]strict.Strings) []Params {
	cells := []Params{{}}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if len(cells)*len(values[name]) > MaxCells {
			return nil
		}
		var next []Params
		for _, cell := range cells {
			for _, value := range values[name] {
				next = append(next, cell.With(Params{name: value}))
			}
		}
		cells = next
	}
	return cells
}

// vary fills in Arms, and has each suite list the arms that its entries stand for.
func (s *Sweep) vary() error {
	s.Arms = map[string]Arm{}
	variants, size := map[under][]string{}, 0
	for _, name := range slices.Sorted(maps.Keys(s.Entries)) {
		e := s.Entries[name]
		if err := s.readVariants(strict.Place{"arms", name}, &e); err != nil {
			return err
		}
		if err := s.inferKind(name, &e); err != nil {
			return err
		}
		s.Entries[name] = e
		if len(e.Axes) == 0 {
			s.Arms[name] = e.Arm
		}
		size += e.size() * max(len(e.cells()), 1) * (1 + len(e.Ablations.off))
		if size > maxVariedSize {
			return s.Doc.Errorf(strict.Place{"arms", name},
				"with their matrices and ablations written out, the arms exceed %d MB; move long texts to files:, or list fewer values",
				maxVariedSize>>20)
		}
		var err error
		variants[under{arm: name}], err = s.variantsOf(name, e, strict.Place{"arms", name, "matrix"})
		if err != nil {
			return err
		}
	}
	for i := range s.Suites {
		if err := s.listVariants(&s.Suites[i], variants); err != nil {
			return err
		}
	}
	return nil
}

// under is an arm under one of a suite's several agents, or else with no agent.
type under struct{ arm, agent string }

// listVariants lists all of a suite's arms under its first agent, and then those that follow the suite under each other agent.
func (s *Sweep) listVariants(e *Suite, variants map[under][]string) (err error) {
	agents, builtins := []string{""}, map[string]Arm{}
	if set := syntaxes[e.Suite].Arms; len(e.Agents) > 1 && set != nil {
		agents = e.Agents
		builtins, err = Builtins(set.Name)
	}
	var refs []ArmRef
	for _, agent := range agents {
		for _, ref := range e.Arms {
			entry, key := s.Entries[ref.Arm], under{arm: ref.Arm}
			if !entry.over(builtins[cmp.Or(entry.Extends, ref.Arm)]).namesAgent() && entry.settings[proto.KeyAgent] == nil {
				key.agent = agent
			}
			if err == nil && variants[key] == nil && key.agent != "" {
				at := e.Place.In(proto.KeyAgent)
				_, line := s.Doc.Node(at)
				settings := map[string][]setting{proto.KeyAgent: {{proto.KeyAgent, agent, reflect.ValueOf(agent), line}}}
				maps.Copy(settings, entry.settings)
				entry.settings = settings
				variants[key], err = s.variantsOf(ref.Arm, entry, at)
			}
			names, own := variants[key]
			if !own {
				names = []string{ref.Arm}
			}
			for _, name := range names {
				if !slices.ContainsFunc(refs, func(r ArmRef) bool { return r.Arm == name }) {
					refs = append(refs, ArmRef{name, ref.Sample})
				}
			}
		}
	}
	e.Arms = refs
	return err
}

// variantsOf adds the cells of an entry's matrix, each followed by its ablations, and returns their names.
func (s *Sweep) variantsOf(name string, e Entry, from strict.Place) (names []string, err error) {
	at := strict.Place{"arms", name}
	for _, param := range slices.Sorted(maps.Keys(e.Matrix)) {
		if err := s.checkValues(param, e.Matrix[param], at.In("matrix", param)); err != nil {
			return nil, err
		}
	}
	cells := e.cells()
	if cells == nil {
		return nil, s.Doc.Errorf(at.In("matrix"), "the matrix has more than %d combinations; list fewer values, or search with `assay tune`",
			MaxCells)
	}
	for _, cell := range cells {
		full := cell.Name(name)
		names = append(names, full)
		params, settings := e.split(cell)
		if len(cell) > 0 {
			if _, err := s.derive(name, full, params, from, settings...); err != nil {
				return nil, err
			}
		}
		for _, param := range slices.Sorted(maps.Keys(e.Ablations.off)) {
			off, ablated := e.Ablations.off[param], proto.AblationName(full, param)
			v, isSetting := e.Ablations.settings[param]
			if _, varied := e.Axes[param]; varied {
				return nil, s.Doc.Errorf(at.In("ablations", param), "%s is in the matrix too; list %s among its values there, or take it out",
					param, off)
			} else if on, set := e.Params[param]; set && SameValue(on, off) {
				return nil, s.Doc.Errorf(at.In("ablations", param),
					"%s is %s already, so this switches nothing off; give the value that does, as ablations: {%[1]s: VALUE}", param, on)
			} else if isSetting && !v.value.IsZero() && v.is(fieldsOf(&e.Arm)[param]) {
				return nil, s.Doc.Errorf(at.In("ablations", param), "the arm has this %s already, so this switches nothing off", param)
			}
			if isSetting {
				_, err = s.derive(name, ablated, params, at.In("ablations"), append(slices.Clip(settings), v)...)
			} else {
				_, err = s.derive(name, ablated, params.With(Params{param: off}), at.In("ablations"), settings...)
			}
			if err != nil {
				return nil, err
			}
			names = append(names, ablated)
		}
	}
	return names, nil
}

func (s *Sweep) checkValues(param string, values []string, at strict.Place) error {
	if len(values) == 0 || len(values) > MaxCells {
		return s.Doc.Errorf(at, "%s needs from 1 to %d values, such as [0, 1]", param, MaxCells)
	}
	for i, value := range values {
		if slices.ContainsFunc(values[:i], func(earlier string) bool { return SameValue(earlier, value) }) {
			return s.Doc.Errorf(at, "%s has the value %s twice; remove one", param, value)
		}
	}
	return nil
}

// derive adds an arm that is another with the parameters and settings given at a place. It adds the arm's entry to the
// document too, made of the lines that it comes from, so that it is checked and blamed like a written one.
func (s *Sweep) derive(base, name string, params Params, from strict.Place, changed ...setting) (*yaml.Node, error) {
	if _, taken := s.Entries[name]; taken {
		return nil, s.Doc.Errorf(from, "this makes an arm called %q, and the sweep has one; rename that", name)
	}
	arm, at := s.Entries[base].Arm, strict.Place{"arms", base}
	written, _ := s.Doc.Node(at)
	_, line := s.Doc.Node(from)
	entry, values := &yaml.Node{Kind: yaml.MappingNode, Line: line}, &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle, Line: line}
	if arm.Kind == "" && arm.Extends == "" {
		arm.Extends = base
		put(entry, "extends", &yaml.Node{Kind: yaml.ScalarNode, Value: base, Line: line})
	}
	for i := 0; written != nil && i+1 < len(written.Content); i += 2 {
		if !slices.Contains([]string{"matrix", "ablations", "params"}, written.Content[i].Value) {
			entry.Content = append(entry.Content, written.Content[i:i+2]...)
		}
	}
	arm = arm.with(changed, entry)
	settings, _ := json.Marshal(arm)
	arm.Params = Params(arm.Params).With(params)
	for _, param := range slices.Sorted(maps.Keys(arm.Params)) {
		place := at.In("params", param)
		if _, varied := params[param]; varied {
			place = from.In(param)
			// A built-in arm knows its parameters, and refuses others itself.
			if arm.Extends == "" && arm.Kind != proto.KindBM25 && !slices.Contains(placeholder.Names(string(settings)), "params."+param) {
				return nil, s.Doc.Errorf(place, "arm %q has no {{params.%s}}, so its value would change nothing; use it, or check the name",
					base, param)
			}
		}
		_, line := s.Doc.Node(place)
		value := &yaml.Node{Kind: yaml.ScalarNode, Value: arm.Params[param], Line: line}
		if value.ShortTag() == "!!null" {
			value.Style = yaml.DoubleQuotedStyle
		}
		put(values, param, value)
	}
	put(entry, "params", values)
	arms, _ := s.Doc.Node(strict.Place{"arms"})
	if arms == nil || arms.Kind != yaml.MappingNode {
		arms = &yaml.Node{Kind: yaml.MappingNode, Line: line}
		put(s.Doc.Root, "arms", arms)
	}
	put(arms, name, entry)
	s.Arms[name] = arm
	return entry, nil
}

func put(mapping *yaml.Node, key string, value *yaml.Node) {
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key, Line: cmp.Or(value.Line, mapping.Line)}, value)
}

package sweep

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"assay/internal/placeholder"
	"assay/internal/strict"
	"assay/proto"
)

// later is a value whose type depends on whether its key is a parameter or a setting, so it is decoded once the arm is known.
type later struct {
	node   *yaml.Node
	decode func(any) error
}

// DecodeStrict implements [strict.Decoder].
func (l *later) DecodeStrict(node *yaml.Node, decode func(any) error) error {
	*l = later{node, decode}
	return nil
}

func (l later) into(pointer any) error {
	if l.node == nil {
		return nil
	}
	return l.decode(pointer)
}

// setting is a value that a matrix, an ablation or a suite gives one of an agent's keys. A zero value takes the key away.
type setting struct {
	key, label string
	value      reflect.Value
	line       int
}

// isSetting reports whether a key of the entry's matrix or ablations is an agent's. A parameter of that name comes first.
func (e *Entry) isSetting(key string) bool {
	texts, _ := json.Marshal(e.Arm)
	_, isParam := e.Params[key]
	return (slices.Contains(SharedKeys, key) || key == "mcp_servers") && (e.Kind == "" || e.IsAgent()) && !isParam &&
		!slices.Contains(placeholder.Names(string(texts)), "params."+key)
}

// readVariants sorts an entry's matrix and ablations into those of parameters and those of settings.
func (s *Sweep) readVariants(at strict.Place, e *Entry) (err error) {
	e.Matrix, e.settings = map[string]strict.Strings{}, map[string][]setting{}
	for _, key := range slices.Sorted(maps.Keys(e.Axes)) {
		if e.isSetting(key) {
			e.settings[key], err = s.readAxis(key, e.Axes[key], at.In("matrix", key))
		} else {
			var values strict.Strings
			err = e.Axes[key].into(&values)
			e.Matrix[key] = values
		}
		if err != nil {
			return err
		}
	}
	a := &e.Ablations
	a.off, a.settings = map[string]string{}, map[string]setting{}
	for _, key := range slices.Sorted(maps.Keys(a.given)) {
		off := a.unsaid
		if e.isSetting(key) {
			_, line := s.Doc.Node(at.In("ablations", key))
			a.settings[key], off = setting{key: key, value: fieldsOf(&Arm{})[key], line: line}, "that"
			err = a.given[key].into(a.settings[key].value.Addr().Interface())
		} else {
			err = a.given[key].into(&off)
		}
		if err != nil {
			return err
		}
		a.off[key] = off
	}
	return nil
}

// readAxis reads a list of a setting's values, or a mapping that names them.
func (s *Sweep) readAxis(key string, axis later, at strict.Place) (values []setting, err error) {
	kind := fieldsOf(&Arm{})[key].Type()
	add := func(label string, value reflect.Value, step any) {
		_, line := s.Doc.Node(at.In(step))
		values = append(values, setting{key, label, value, line})
	}
	if axis.node != nil && axis.node.Kind == yaml.MappingNode {
		named := reflect.New(reflect.MapOf(reflect.TypeFor[string](), kind))
		err = axis.into(named.Interface())
		for label, value := range named.Elem().Seq2() {
			add(label.String(), value, label.String())
		}
		order := s.Doc.Keys(at)
		slices.SortFunc(values, func(a, b setting) int {
			return cmp.Or(slices.Index(order, a.label)-slices.Index(order, b.label), cmp.Compare(a.label, b.label))
		})
	} else {
		list := reflect.New(reflect.SliceOf(kind))
		err = axis.into(list.Interface())
		for i := range list.Elem().Len() {
			add("", list.Elem().Index(i), i)
		}
		addLabels(values)
	}
	if err == nil && (len(values) == 0 || len(values) > MaxCells) {
		err = s.Doc.Errorf(at, "%s needs a list of 1 to %d values, or a mapping from names to values", key, MaxCells)
	}
	for i := 0; err == nil && i < len(values); i++ {
		if v := values[i]; !shortLabel.MatchString(v.label) {
			err = s.Doc.Errorf(at.In(v.label), "%.50q cannot be part of an arm's name; use up to 40 letters, digits, - and _", v.label)
		} else if slices.ContainsFunc(values[:i], func(earlier setting) bool { return v.is(earlier.value) }) {
			err = s.Doc.Errorf(at, "%s has a value twice; remove one", key)
		}
	}
	return values, err
}

func (v setting) is(other reflect.Value) bool {
	return reflect.DeepEqual(v.value.Interface(), other.Interface())
}

var shortLabel = regexp.MustCompile(`^[\w./:@+-]{1,40}$`)

// addLabels names the values by their last elements, or else in full, or else by their places in the list.
func addLabels(values []setting) {
	for _, shorten := range []func(string) string{path.Base, strings.Clone} {
		taken := map[string]bool{}
		for i, v := range values {
			values[i].label = labelOf(v.value, shorten)
			if shortLabel.MatchString(values[i].label) {
				taken[values[i].label] = true
			}
		}
		if len(taken) == len(values) {
			return
		}
	}
	for i := range values {
		values[i].label = strconv.Itoa(i + 1)
	}
}

func labelOf(value reflect.Value, shorten func(string) string) string {
	var words []string
	switch v := reflect.Indirect(value); {
	case value.IsZero():
		return "default"
	case v.Kind() == reflect.Bool:
		return fmt.Sprint(v)
	case v.Len() == 0:
		return "none"
	case v.Kind() == reflect.String:
		words = []string{v.String()}
	case v.Kind() == reflect.Map:
		words = slices.Sorted(maps.Keys(v.Interface().(map[string]Server)))
	default:
		words = slices.Clone(v.Convert(reflect.TypeFor[[]string]()).Interface().([]string))
	}
	for i, word := range words {
		if strings.ContainsAny(word, " \n") { // the end of a sentence is no name for it
			return ""
		}
		words[i] = shorten(proto.CleanPath(word))
	}
	return strings.Join(words, "+")
}

// with returns the arm with other settings, which it also puts in the arm's entry.
func (a Arm) with(settings []setting, entry *yaml.Node) Arm {
	for _, v := range settings {
		a.Varied = append(slices.Clip(a.Varied), v.key)
		if v.value.IsZero() {
			a.Without = append(slices.Clip(a.Without), v.key)
			continue
		}
		fieldsOf(&a)[v.key].Set(v.value)
		put(entry, v.key, &yaml.Node{Kind: yaml.ScalarNode, Value: v.label, Line: v.line})
	}
	return a
}

// without takes keys away from an arm that has been checked with them, and that has those of its built-in arm.
func (s *Sweep) without(name string, a Arm) (Arm, error) {
	for _, key := range a.Without {
		field := fieldsOf(&a)[key]
		if full, ablated := strings.CutSuffix(name, proto.AblationName("", key)); ablated && field.IsZero() {
			return a, s.Doc.Errorf(strict.Place{"arms", name}, "arm %q has no %s of its own, so this switches nothing off", full, key)
		}
		field.SetZero()
	}
	return a, nil
}

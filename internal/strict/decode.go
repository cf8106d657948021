package strict

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// Decoder is a type that has more than one form in a file. It looks at the node and calls
// decode with a pointer for the form that it finds. An error of its own gets the node's line.
type Decoder interface {
	DecodeStrict(node *yaml.Node, decode func(into any) error) error
}

// Decode fills a struct, by its yaml tags, and refuses keys that it does not have.
func (d *Doc) Decode(into any) error { return d.decode(into, false) }

// DecodeLoose is for other programs' formats, which may gain keys: it ignores those that it does
// not have, unless one looks like a mistake for a key that is missing.
func (d *Doc) DecodeLoose(into any) error { return d.decode(into, true) }

func (d *Doc) decode(into any, loose bool) error {
	// Aliases can describe far more values than the file has bytes.
	w := walker{doc: d, loose: loose, left: 100_000 + 4*len(d.Text)}
	return w.value(d.Root, "the file", reflect.ValueOf(into).Elem())
}

type walker struct {
	doc   *Doc
	loose bool
	left  int
	depth int
	// decoded is the memory that it has filled.
	decoded int
}

// reserve accounts for n more values of a type, before they are made.
func (w *walker) reserve(node *yaml.Node, n int, t reflect.Type) error {
	w.decoded += n * int(t.Size())
	if w.decoded > w.doc.maxDecoded {
		return w.doc.tooManyValues(node.Line)
	}
	return nil
}

var durationType = reflect.TypeFor[time.Duration]()

func (w *walker) value(node *yaml.Node, name string, v reflect.Value) error {
	w.depth++
	defer func() { w.depth-- }()
	w.left--
	if w.left < 0 || w.depth > 200 {
		return w.doc.errorAt(node.Line, "the file nests or repeats too much; check its aliases")
	}
	node = resolve(node)
	if isNull(node) {
		return nil
	}
	if custom, ok := v.Addr().Interface().(Decoder); ok {
		var inner error
		err := custom.DecodeStrict(node, func(into any) error {
			inner = w.value(node, name, reflect.ValueOf(into).Elem())
			return inner
		})
		if err != nil && !errors.Is(err, inner) {
			return w.doc.errorAt(node.Line, "%s: %w", name, err)
		}
		return err
	}
	switch v.Kind() {
	case reflect.Pointer:
		if err := w.reserve(node, 1, v.Type().Elem()); err != nil {
			return err
		}
		v.Set(reflect.New(v.Type().Elem()))
		return w.value(node, name, v.Elem())
	case reflect.Struct, reflect.Map:
		return w.mapping(node, name, v)
	case reflect.Slice:
		return w.list(node, name, v)
	case reflect.Interface:
		return w.anything(node, name, v)
	default:
		return w.scalar(node, name, v)
	}
}

func (w *walker) mismatch(node *yaml.Node, name, want string) error {
	got := fmt.Sprintf("%.60q", node.Value)
	switch {
	case node.Kind == yaml.SequenceNode:
		got = "a list"
	case node.Kind == yaml.MappingNode && len(node.Content) > 0 && node.Content[0].Kind == yaml.MappingNode:
		got = `a mapping; put a placeholder in quotes, as in "{{query}}"`
	case node.Kind == yaml.MappingNode:
		got = "a mapping"
	}
	return w.doc.errorAt(node.Line, "%s must be %s, not %s", name, want, got)
}

func (w *walker) list(node *yaml.Node, name string, v reflect.Value) error {
	if node.Kind != yaml.SequenceNode {
		return w.mismatch(node, name, "a list, as in [a, b]")
	}
	if err := w.reserve(node, len(node.Content), v.Type().Elem()); err != nil {
		return err
	}
	v.Set(reflect.MakeSlice(v.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		item = resolve(item)
		if isNull(item) && v.Index(i).Kind() != reflect.Interface {
			if v.Index(i).Kind() != reflect.String || item.Value == "" {
				return w.doc.errorAt(item.Line, "%s has an empty item", name)
			}
			v.Index(i).SetString(item.Value) // an argument such as ~ or null is text
			continue
		}
		if err := w.value(item, "an item of "+name, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// pairs returns a mapping's keys and values, with those merged in by << behind its own.
func (w *walker) pairs(node *yaml.Node, name string, depth int) ([][2]*yaml.Node, error) {
	w.left -= len(node.Content)
	if node.Kind != yaml.MappingNode || depth > 20 || w.left < 0 {
		return nil, w.mismatch(node, name, "a mapping of keys to values")
	}
	var own, merged [][2]*yaml.Node
	seen := map[string]int{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := resolve(node.Content[i]), resolve(node.Content[i+1])
		if key.Kind != yaml.ScalarNode {
			return nil, w.mismatch(node, name, "a mapping with plain keys")
		}
		if key.ShortTag() == "!!merge" {
			sources := []*yaml.Node{value}
			if value.Kind == yaml.SequenceNode {
				sources = value.Content
			}
			for _, source := range sources {
				more, err := w.pairs(resolve(source), "<<", depth+1)
				if err != nil {
					return nil, err
				}
				merged = append(merged, more...)
			}
			continue
		}
		if first, twice := seen[key.Value]; twice {
			return nil, w.doc.errorAt(key.Line, "%q stands twice, here and on line %d; keep one", key.Value, first)
		}
		seen[key.Value] = key.Line
		own = append(own, [2]*yaml.Node{key, value})
	}
	for _, pair := range merged {
		if _, has := seen[pair[0].Value]; !has {
			seen[pair[0].Value] = pair[0].Line
			own = append(own, pair)
		}
	}
	return own, nil
}

func (w *walker) mapping(node *yaml.Node, name string, v reflect.Value) error {
	pairs, err := w.pairs(node, name, 0)
	if err != nil {
		return err
	}
	if v.Kind() == reflect.Struct {
		return w.fields(pairs, v)
	}
	if err := w.reserve(node, len(pairs), v.Type().Elem()); err != nil {
		return err
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), len(pairs)))
	for _, pair := range pairs {
		element := reflect.New(v.Type().Elem()).Elem()
		if err := w.value(pair[1], pair[0].Value, element); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(pair[0].Value), element)
	}
	return nil
}

func (w *walker) fields(pairs [][2]*yaml.Node, v reflect.Value) error {
	fields := map[string]reflect.Value{}
	for _, f := range reflect.VisibleFields(v.Type()) {
		if key, _, _ := strings.Cut(f.Tag.Get("yaml"), ","); key != "" && !f.Anonymous {
			fields[key] = v.FieldByIndex(f.Index)
		}
	}
	for _, pair := range pairs {
		key := pair[0].Value
		if field, known := fields[key]; known {
			if err := w.value(pair[1], key, field); err != nil {
				return err
			}
			continue
		}
		valid := slices.Collect(maps.Keys(fields))
		if !w.loose || slices.ContainsFunc(valid, func(k string) bool { return isTypoFor(key, k, pairs) }) {
			return w.doc.errorAt(pair[0].Line, "unknown key %q; %s", key, Suggest(key, valid))
		}
	}
	return nil
}

// isTypoFor reports whether a key is all but one that the mapping lacks.
func isTypoFor(key, wanted string, pairs [][2]*yaml.Node) bool {
	return len(key) > 2 && len(key) < 100 && distance([]rune(strings.ToLower(key)), []rune(strings.ToLower(wanted))) <= 1+len(wanted)/6 &&
		!slices.ContainsFunc(pairs, func(p [2]*yaml.Node) bool { return p[0].Value == wanted })
}

// anything reads free-form data as JSON would contain it.
func (w *walker) anything(node *yaml.Node, name string, v reflect.Value) error {
	var into any = new(string)
	switch {
	case node.Kind == yaml.MappingNode:
		into = new(map[string]any)
	case node.Kind == yaml.SequenceNode:
		into = new([]any)
	case node.ShortTag() == "!!bool":
		into = new(bool)
	case node.ShortTag() == "!!int":
		into = new(int64)
	case node.ShortTag() == "!!float":
		into = new(float64)
	}
	value := reflect.ValueOf(into).Elem()
	err := w.value(node, name, value)
	v.Set(value)
	return err
}

func (w *walker) scalar(node *yaml.Node, name string, v reflect.Value) error {
	text := strings.TrimSpace(node.Value)
	number, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	isNumber := err == nil && !math.IsInf(number, 0) && !math.IsNaN(number)
	switch {
	case v.Kind() == reflect.String:
		// The text as written: a commit of digits and a version 1.10 are not numbers.
		if node.Kind != yaml.ScalarNode || strings.ContainsRune(node.Value, 0) {
			return w.mismatch(node, name, "text")
		}
		v.SetString(node.Value)
	case v.Type() == durationType:
		duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
		if isNumber && number < 1e9 {
			duration, err = time.Duration(number*float64(time.Second)), nil
		}
		if err != nil || duration < time.Millisecond {
			return w.mismatch(node, name, "a duration such as 90s or 15m")
		}
		v.SetInt(int64(duration))
	case v.Kind() == reflect.Bool:
		value, ok := map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}[strings.ToLower(text)]
		if !ok {
			return w.mismatch(node, name, "true or false")
		}
		v.SetBool(value)
	case v.CanInt():
		whole, err := strconv.ParseInt(text, 10, 64)
		if err != nil && isNumber && number == math.Trunc(number) && math.Abs(number) < 1<<53 {
			whole, err = int64(number), nil
		}
		if err != nil || v.OverflowInt(whole) {
			return w.mismatch(node, name, "a whole number")
		}
		v.SetInt(whole)
	case isNumber:
		v.SetFloat(number)
	default:
		return w.mismatch(node, name, "a number")
	}
	return nil
}

// Strings is a list of text, which a file may also give as a single value.
type Strings []string

// DecodeStrict implements [Decoder].
func (s *Strings) DecodeStrict(node *yaml.Node, decode func(any) error) error {
	if node.Kind == yaml.ScalarNode {
		*s = make(Strings, 1)
		return decode(&(*s)[0])
	}
	return decode((*[]string)(s))
}

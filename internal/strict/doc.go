package strict

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"assay/internal/fault"
)

// Doc is a parsed file that remembers where its values stand.
type Doc struct {
	Path string
	Text []byte
	Root *yaml.Node

	// maxValues and maxDecoded bound the memory that it takes.
	maxValues, maxDecoded int
}

// Read parses a YAML or JSON file of at most limit bytes, with all that its aliases repeat, and never more than [MaxDoc].
func Read(path string, limit int64) (*Doc, error) {
	limit = min(limit, MaxDoc)
	text, err := ReadText(path, limit)
	if err != nil {
		return nil, err
	}
	return parseFile(path, text, int(limit))
}

// ParseFile is [Read] for a file's text.
func ParseFile(path string, text []byte) (*Doc, error) { return parseFile(path, text, MaxDoc) }

func parseFile(path string, text []byte, limit int) (*Doc, error) {
	if len(text) > limit {
		return nil, tooLarge(path, int64(limit))
	}
	return (&Doc{Path: path, Text: text, maxValues: MaxValues, maxDecoded: maxDecoded}).parse(limit)
}

// Parse parses YAML or JSON whose size its caller has bounded, such as a tool's output. Only what its aliases repeat is limited.
func Parse(path string, text []byte) (*Doc, error) {
	return (&Doc{Path: path, Text: text, maxValues: math.MaxInt, maxDecoded: math.MaxInt}).parse(MaxDoc)
}

func (d *Doc) parse(limit int) (*Doc, error) {
	path, text := d.Path, d.Text
	var err error
	if json.Valid(text) {
		d.Root, err = d.parseJSON()
		return d, err
	}
	// The parser builds its whole tree before anything can be counted, so the count comes first.
	if line := lineOfTooMany(text, d.maxValues); line > 0 {
		return d, d.tooManyValues(line)
	}
	d.Root, err = d.parseYAML()
	if err == nil {
		return d, d.checkAliases(limit)
	}
	if strings.EqualFold(filepath.Ext(path), ".json") {
		// Its author meant JSON, so JSON's complaint is the useful one.
		if syntax := new(json.SyntaxError); errors.As(json.Unmarshal(text, new(json.RawMessage)), &syntax) {
			line, fix := likelyMistake(text, jsonMistakes, lineAt(text, int(syntax.Offset)),
				"check the commas, quotes and brackets, and that the file is whole")
			err = d.errorAt(line, "not valid JSON: %v; %s", syntax, fix)
		}
	}
	return d, err
}

var yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)

func (d *Doc) parseYAML() (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(d.Text)); ; {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, d.errorAt(1, "the file is empty")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, d.syntaxError(err)
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case root != nil:
			return nil, d.errorAt(doc.Line, "a second YAML document starts here; a file may have only one")
		default:
			root = doc.Content[0]
		}
	}
}

func (d *Doc) syntaxError(err error) error {
	line, cause := 1, err.Error()
	if m := yamlError.FindStringSubmatch(cause); m != nil {
		line, _ = strconv.Atoi(m[1])
		cause = m[2]
	}
	line, fix := likelyMistake(d.Text, yamlMistakes, line,
		"check the indentation, and quote any text that has : # { [ or starts with @ or `")
	return d.errorAt(max(line, 1), "not valid YAML: %s; %s", cause, fix)
}

// parseJSON builds the tree that the YAML parser would, which itself stumbles over some of JSON's escapes.
func (d *Doc) parseJSON() (*yaml.Node, error) {
	text, values := d.Text, 0
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	top := &yaml.Node{}
	open := []*yaml.Node{top}
	for line, seen := 1, 0; len(open) > 1 || len(top.Content) == 0; {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		offset := int(decoder.InputOffset())
		line, seen = line+bytes.Count(text[seen:offset], []byte("\n")), offset
		if token == json.Delim('}') || token == json.Delim(']') {
			open = open[:len(open)-1]
			continue
		}
		values++
		if values > d.maxValues {
			return nil, d.tooManyValues(line)
		}
		node := &yaml.Node{Kind: yaml.ScalarNode, Line: line}
		parent := open[len(open)-1]
		parent.Content = append(parent.Content, node)
		switch value := token.(type) {
		case json.Delim:
			node.Kind = yaml.SequenceNode
			if value == '{' {
				node.Kind = yaml.MappingNode
			}
			open = append(open, node)
		case string:
			node.Tag, node.Value, node.Style = "!!str", value, yaml.DoubleQuotedStyle
		case nil:
			node.Tag, node.Value = "!!null", "null"
		default:
			node.Value = fmt.Sprint(value)
		}
	}
	return top.Content[0], nil
}

// Place is a value's way from the root: keys of mappings and positions in lists.
type Place []any

// In returns the place of something inside p.
func (p Place) In(steps ...any) Place { return append(p[:len(p):len(p)], steps...) }

// Has reports whether the file has a value at the place.
func (d *Doc) Has(p Place) bool {
	node, _ := d.find(p)
	return node != nil
}

// Keys returns the keys that the mapping at a place has itself.
func (d *Doc) Keys(p Place) []string {
	var keys []string
	node, _ := d.find(p)
	for i := 0; node != nil && node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].ShortTag() != "!!merge" {
			keys = append(keys, node.Content[i].Value)
		}
	}
	return keys
}

// Errorf returns an error about the value at a place, or about the nearest one around it that exists.
func (d *Doc) Errorf(p Place, format string, args ...any) error {
	_, line := d.find(p)
	return d.errorAt(line, format, args...)
}

// ErrorsAt returns [Doc.Errorf] for one place, for faults that are found later.
func (d *Doc) ErrorsAt(p Place) func(format string, args ...any) error {
	return func(format string, args ...any) error { return d.Errorf(p, format, args...) }
}

func (d *Doc) errorAt(line int, format string, args ...any) error {
	return fault.Inputf("%s:%d: %w", d.Path, line, fmt.Errorf(format, args...))
}

func (d *Doc) find(p Place) (node *yaml.Node, line int) {
	node, line = d.Root, d.Root.Line
	for _, step := range p {
		parent := resolve(node)
		node = nil
		if i, ok := step.(int); ok && parent.Kind == yaml.SequenceNode && i < len(parent.Content) {
			node, line = parent.Content[i], parent.Content[i].Line
		}
		for i := 0; parent.Kind == yaml.MappingNode && i+1 < len(parent.Content); i += 2 {
			if parent.Content[i].Value == step {
				node, line = parent.Content[i+1], parent.Content[i].Line
			}
		}
		if node == nil {
			return nil, line
		}
	}
	return resolve(node), line
}

// Resolve makes a path that stands in the file absolute: it is relative to the file.
func (d *Doc) Resolve(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(d.Path), filepath.FromSlash(strings.ReplaceAll(path, `\`, "/")))
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

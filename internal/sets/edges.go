// Package sets reads the formats of edges and of findings, as truth and as tools' answers.
// A text of another shape is refused: read as an empty set, it would get a score.
package sets

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"assay/internal/strict"
	"assay/proto"
)

// Edge is an edge as files write it.
type Edge struct {
	From string `yaml:"from" json:"from"`
	To   string `yaml:"to" json:"to"`
	Type string `yaml:"type" json:"type"`
}

// Proto returns the edge without the space around its names, and whether it has all three.
func (e Edge) Proto() (*proto.Edge, bool) {
	clean := func(name string) string { return strings.TrimSpace(proto.Text(name)) }
	edge := &proto.Edge{From: clean(e.From), To: clean(e.To), Type: clean(e.Type)}
	return edge, edge.From != "" && edge.To != "" && edge.Type != ""
}

// EdgeTruth reads a file of expected edges, or a call graph.
func EdgeTruth(doc *strict.Doc) (*proto.EdgeTruth, error) {
	edges, types, err := edgesIn(doc)
	if err != nil {
		return nil, err
	}
	for _, e := range edges {
		types = append(types, e.Type)
	}
	slices.Sort(types)
	if len(types) == 0 {
		return nil, doc.Errorf(nil, "the file lists no edge, so nothing could be judged; add edges, or name under types those of which there "+
			"are none")
	}
	return &proto.EdgeTruth{Edges: proto.DistinctEdges(edges), Types: slices.Compact(types)}, nil
}

// edgesIn reads any of the shapes, and returns the types that it says it lists in full.
func edgesIn(doc *strict.Doc) (edges []*proto.Edge, types []string, err error) {
	var file struct {
		Edges []Edge   `yaml:"edges"`
		Types []string `yaml:"types"`
	}
	place := func(i int) strict.Place { return strict.Place{i} }
	switch {
	case doc.Root.Kind == yaml.SequenceNode:
		err = doc.DecodeLoose(&file.Edges)
	case isCallGraph(doc.Root) && !doc.Has(strict.Place{"edges"}):
		return callGraph(doc)
	case doc.Has(strict.Place{"edges"}):
		place = func(i int) strict.Place { return strict.Place{"edges", i} }
		err = doc.DecodeLoose(&file)
		if err != nil && isCallGraph(doc.Root) && !doc.Has(strict.Place{"types"}) && len(doc.Keys(nil)) > 1 {
			return callGraph(doc) // of a module called edges
		}
	case doc.Has(strict.Place{"from"}):
		file.Edges = make([]Edge, 1)
		err = doc.DecodeLoose(&file.Edges[0])
	default:
		err = doc.Errorf(nil, `expected {"edges": [{"from": …, "to": …, "type": …}]}, or a call graph that maps each caller to a list of callees`)
	}
	for i := 0; err == nil && i < len(file.Edges); i++ {
		edge, whole := file.Edges[i].Proto()
		edges = append(edges, edge)
		if !whole {
			err = doc.Errorf(place(i), "an edge needs from, to and type")
		}
	}
	return edges, file.Types, err
}

func isCallGraph(root *yaml.Node) bool {
	for i := 1; i < len(root.Content); i += 2 {
		if root.Content[i].Kind != yaml.SequenceNode {
			return false
		}
	}
	return root.Kind == yaml.MappingNode
}

func callGraph(doc *strict.Doc) (edges []*proto.Edge, types []string, err error) {
	var graph map[string][]string
	if err := doc.Decode(&graph); err != nil {
		return nil, nil, err
	}
	for caller, callees := range graph {
		for _, callee := range callees {
			edge, whole := Edge{caller, callee, proto.EdgeCalls}.Proto()
			edges = append(edges, edge)
			if !whole {
				return nil, nil, doc.Errorf(strict.Place{caller}, "a caller or a callee has no name")
			}
		}
	}
	return edges, []string{proto.EdgeCalls}, nil
}

// EdgeAnswer reads what a tool printed: JSON values in any of the shapes, or a line for each edge.
func EdgeAnswer(output []byte) (edges []*proto.Edge, err error) {
	if text := bytes.TrimSpace(output); len(text) > 0 && (text[0] == '{' || text[0] == '[') {
		err = eachValue(output, func(doc *strict.Doc) error {
			more, _, err := edgesIn(doc)
			edges = append(edges, more...)
			return err
		})
		return proto.DistinctEdges(edges), err
	}
	for line := range strings.Lines(string(output)) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		fields := append(strings.Split(line, "\t"), "", "")
		edge, whole := Edge{fields[0], fields[1], fields[2]}.Proto()
		edges = append(edges, edge)
		if !whole || len(fields) != 5 {
			return nil, fmt.Errorf("expected JSON, or from, to and type between tabs, but got %.200q", line)
		}
	}
	return proto.DistinctEdges(edges), nil
}

// eachValue parses the JSON values that follow each other in a tool's output, as those of several calls do.
func eachValue(output []byte, fn func(*strict.Doc) error) error {
	for decoder, n := json.NewDecoder(bytes.NewReader(output)), 1; ; n++ {
		var value json.RawMessage
		rest := output[decoder.InputOffset():]
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) && n > 1 {
			return nil
		} else if err != nil {
			return fmt.Errorf("expected JSON, but got %.200q: %w", bytes.TrimSpace(rest), err)
		}
		doc, err := strict.Parse(fmt.Sprintf("value %d of the output", n), value)
		if err == nil {
			err = fn(doc)
		}
		if err != nil {
			return err
		}
	}
}

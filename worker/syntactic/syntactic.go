// Package syntactic is the baseline of the semantics suite: the edges that patterns find in source
// text. It compiles nothing and follows no value, so it shows what a tool gains by understanding code.
package syntactic

import (
	"maps"
	"path"
	"slices"
	"strings"

	"assay/proto"
)

// Edges returns the wiring of the C# files and the calls of the Python files, given their texts by path.
func Edges(sources map[string]string) []*proto.Edge {
	var found edges
	var files []*csFile
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		switch strings.ToLower(path.Ext(name)) {
		case ".cs":
			files = append(files, parseCSharp(sources[name]))
		case ".py":
			found.addCalls(name, sources[name])
		}
	}
	found.addWiring(files)
	return proto.DistinctEdges(found)
}

type edges []*proto.Edge

// add leaves out an edge with an end that is not known, and keeps each on one line.
func (e *edges) add(from, to, kind string) {
	if from != "" && to != "" {
		line := func(name string) string { return strings.Join(strings.Fields(proto.Text(name)), " ") }
		*e = append(*e, &proto.Edge{From: line(from), To: line(to), Type: kind})
	}
}

// blank replaces a text by spaces, so that offsets and lines stay as they are.
func blank(text string) string {
	spaces := []byte(text)
	for i, b := range spaces {
		if b != '\n' {
			spaces[i] = ' '
		}
	}
	return string(spaces)
}

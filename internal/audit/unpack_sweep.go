package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"assay/internal/mask"
	"assay/internal/strict"
	"assay/orchestrator/treatment"
	"assay/proto"
	"assay/suites"
)

// sweepText returns the stored sweep with all its paths inside the folder, and writes the corpora that it then names.
func (u *unpacking) sweepText(ctx context.Context) ([]byte, error) {
	doc, err := strict.Parse("the archive's sweep", []byte(u.plan.Sweep))
	if err != nil {
		return nil, err
	}
	top := expanded(doc.Root)
	entries := valueOf(top, "suites")
	if len(entries.Content) != len(u.plan.Suites) {
		return nil, errors.New("the archive has no sweep for this run")
	}
	remove(top, "corpus", "clones", "name")
	var kept []*yaml.Node
	corpora := map[string][]string{}
	for n, entry := range entries.Content {
		suite, tasks := u.plan.Suites[n], u.tasksOf(n)
		fromFile := func(t *proto.Task) bool { return t.Change == nil && (t.Truth != nil || t.Rubric != nil) }
		if slices.ContainsFunc(tasks, fromFile) || valueOf(entry, "edits").Kind != 0 || suites.Named(suite.Suite).Internal {
			u.gap("Suite %s is left out, since the archive does not have the files with its questions.", suite.Name)
			continue
		}
		files, err := u.writeCorpus(ctx, tasks, valueOf(entry, "query").Value == proto.QueryIssue, corpora)
		if err != nil {
			return nil, err
		}
		remove(entry, "corpus", "repos", "slice", "name")
		if suite.Name != suite.Suite {
			set(entry, "name", suite.Name)
		}
		set(entry, "corpus", files)
		kept = append(kept, entry)
	}
	if len(kept) == 0 {
		return nil, errors.New("no suite is left")
	}
	entries.Content = kept
	// The sweep has the first suite's corpus, and only those with another name their own.
	common := valueOf(kept[0], "corpus")
	for _, entry := range kept {
		if valueOf(entry, "corpus").Content[0].Value == common.Content[0].Value {
			remove(entry, "corpus")
		}
	}
	set(top, "corpus", common)
	set(top, "name", u.plan.Name)
	u.movePaths(top)
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err = encoder.Encode(top)
	return text.Bytes(), err
}

// pathKeys are the settings of an arm that name files or folders.
var pathKeys = []string{"files", "skills", "plugins", "instructions", "hooks"}

// pathsIn returns the paths among an arm's settings, or those that a suite or an agent has for its arms.
func pathsIn(settings *yaml.Node) (paths []*yaml.Node) {
	var add func(*yaml.Node)
	add = func(node *yaml.Node) {
		if node.Kind == yaml.ScalarNode && node.ShortTag() != "!!null" && strings.TrimSpace(node.Value) != "" {
			paths = append(paths, node)
		}
		for i, child := range node.Content {
			if node.Kind != yaml.MappingNode || i%2 == 1 {
				add(child)
			}
		}
	}
	for _, within := range []*yaml.Node{settings, valueOf(settings, "matrix"), valueOf(settings, "ablations")} {
		for _, key := range pathKeys {
			add(valueOf(within, key))
		}
	}
	return paths
}

// movePaths points the paths that lay outside the sweep's folder to numbered folders inside it. An arm knows such a file by its last
// element, but one inside by its whole path, so each new path leaves the folder and comes back. The numbers keep their order.
func (u *unpacking) movePaths(top *yaml.Node) {
	var paths []*yaml.Node
	arms := valueOf(top, "arms")
	for name, entry := range pairs(arms) {
		if len(pathsIn(entry)) > 0 && !u.lists(name) { // its files were never stored
			remove(arms, name)
		}
	}
	for _, settings := range slices.Concat(arms.Content, valueOf(top, "agents").Content, valueOf(top, "suites").Content) {
		paths = append(paths, pathsIn(settings)...)
	}
	outside := map[string][]*yaml.Node{}
	for _, node := range paths {
		if !filepath.IsLocal(proto.CleanPath(node.Value)) || filepath.IsAbs(node.Value) {
			outside[node.Value] = append(outside[node.Value], node)
		}
	}
	for n, given := range slices.Sorted(maps.Keys(outside)) {
		clean, last := path.Clean("/"+strings.ReplaceAll(given, `\`, "/")), ""
		if path.Base(clean) == treatment.SkillFile { // which stands for its folder
			clean, last = path.Dir(clean), treatment.SkillFile
		}
		for _, node := range outside[given] {
			node.Tag, node.Value = "!!str", path.Join("..", filepath.Base(u.dir), "outside", fmt.Sprintf("%03d", n+1), path.Base(clean), last)
		}
	}
}

// lists reports whether the plan has an entry of the sweep's arms, or an arm that a matrix, an ablation or an agent made of it.
func (u *unpacking) lists(entry string) bool {
	return slices.ContainsFunc(u.plan.Suites, func(s *proto.Suite) bool {
		return slices.ContainsFunc(s.Arms, func(arm *proto.Arm) bool {
			rest, ok := strings.CutPrefix(arm.Name, entry)
			return ok && (rest == "" || rest[0] == '[' || strings.HasPrefix(arm.Name, proto.AblationName(entry, "")))
		})
	})
}

// masked returns the places under a node whose values are hidden.
func masked(node *yaml.Node, at string) (places []string) {
	if node.Kind == yaml.ScalarNode && strings.Contains(node.Value, mask.Mark) {
		return []string{fmt.Sprintf("%s (line %d)", strings.TrimPrefix(at, "."), node.Line)}
	}
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode {
			places = append(places, masked(child, at)...)
		} else if i%2 == 1 {
			places = append(places, masked(child, at+"."+node.Content[i-1].Value)...)
		}
	}
	return places
}

// expanded copies a node with its aliases and merges written out, so that a change to one place changes no other.
func expanded(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return expanded(node.Alias)
	}
	whole := *node
	whole.Anchor, whole.Content = "", nil
	for _, child := range node.Content {
		whole.Content = append(whole.Content, expanded(child))
	}
	merged := valueOf(&whole, "<<")
	remove(&whole, "<<")
	sources := []*yaml.Node{merged}
	if merged.Kind == yaml.SequenceNode {
		sources = merged.Content
	}
	for _, source := range sources {
		for i := 0; source.Kind == yaml.MappingNode && i+1 < len(source.Content); i += 2 {
			if valueOf(&whole, source.Content[i].Value).Kind == 0 {
				whole.Content = append(whole.Content, source.Content[i:i+2]...)
			}
		}
	}
	return &whole
}

// pairs returns a mapping's values by their keys, and nothing for any other node.
func pairs(node *yaml.Node) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		values[node.Content[i].Value] = node.Content[i+1]
	}
	return values
}

// valueOf returns a mapping's value for a key, or a node of no kind.
func valueOf(node *yaml.Node, key string) *yaml.Node {
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == key {
			return node.Content[i+1]
		}
	}
	return new(yaml.Node)
}

func remove(node *yaml.Node, keys ...string) {
	for i := len(node.Content) - 2; node.Kind == yaml.MappingNode && i >= 0; i -= 2 {
		if slices.Contains(keys, node.Content[i].Value) {
			node.Content = slices.Delete(node.Content, i, i+2)
		}
	}
}

// set puts a new key first in a mapping.
func set(node *yaml.Node, key string, value any) {
	var pair yaml.Node
	_ = pair.Encode(map[string]any{key: value}) // texts and nodes can always be encoded
	if pair.Content[1].Kind == yaml.SequenceNode {
		pair.Content[1].Style = yaml.FlowStyle
	}
	node.Content = slices.Insert(node.Content, 0, pair.Content...)
}

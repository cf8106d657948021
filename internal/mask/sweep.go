package mask

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"assay/internal/strict"
	"assay/proto"
)

// Sweep returns the text of a plan's sweep with every value under an env key hidden. A sweep that has any
// is written anew, with its comments but not its spacing.
func Sweep(p *proto.Plan) string {
	doc, err := strict.Parse("", []byte(p.Sweep))
	if err != nil || !hide(doc.Root, false, map[visit]bool{}) { // an imported run has no sweep, or only a description
		return OfPlan(p).Text(p.Sweep)
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(doc.Root); err != nil {
		return "# The sweep is left out, because the values of its env could not be hidden.\n"
	}
	return OfPlan(p).Text(text.String())
}

type visit struct {
	node  *yaml.Node
	inEnv bool
}

// hide reports whether it changed a value.
func hide(node *yaml.Node, inEnv bool, seen map[visit]bool) (changed bool) {
	if seen[visit{node, inEnv}] {
		return false
	}
	seen[visit{node, inEnv}] = true
	switch node.Kind {
	case yaml.AliasNode:
		return hide(node.Alias, inEnv, seen)
	case yaml.ScalarNode:
		if inEnv && node.Value != Mark {
			node.Tag, node.Value, node.Style = "!!str", Mark, yaml.DoubleQuotedStyle
			return true
		}
	case yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			key, value := node.Content[i], node.Content[i+1]
			if key.ShortTag() == "!!merge" {
				key.Tag = "" // the encoder would write the tag out
			}
			changed = hide(value, inEnv || (key.Value == "env" && isVariables(value)), seen) || changed
		}
	case yaml.SequenceNode:
		for _, item := range node.Content {
			changed = hide(item, inEnv, seen) || changed
		}
	}
	return changed
}

// isVariables tells the value of an arm's env from that of a parameter of this name.
func isVariables(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode || (node.Kind == yaml.AliasNode && node.Alias.Kind == yaml.MappingNode)
}

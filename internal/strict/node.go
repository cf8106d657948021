package strict

import "go.yaml.in/yaml/v3"

// Node returns the value at a place, or nil, and the line of it or of the nearest one around it.
func (d *Doc) Node(p Place) (node *yaml.Node, line int) { return d.find(p) }

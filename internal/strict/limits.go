package strict

import (
	"go.yaml.in/yaml/v3"

	"assay/internal/fault"
)

// The limits of a YAML or JSON file. Together they keep reading one within 1 GB of memory.
const (
	// MaxDoc is its size.
	MaxDoc = 32 << 20
	// MaxValues counts its keys, values, lists and mappings.
	MaxValues = 1_000_000
	// maxDecoded is the memory of the lists and mappings that it fills, where a short entry may stand for a large struct.
	maxDecoded = 128 << 20
)

func tooLarge(path string, limit int64) error {
	return fault.Inputf("%s is larger than the limit of %d MB for such a file", path, limit>>20)
}

func (d *Doc) tooManyValues(line int) error {
	return d.errorAt(line, "the file has more keys and values than can be read in 1 GB of memory; split it")
}

// lineOfTooMany returns the line at which YAML may have more than so many values, or 0. It goes by
// the punctuation that a value or a comment cannot do without, so it errs on the high side.
func lineOfTooMany(text []byte, most int) int {
	values := 0
	for i, c := range text {
		switch c {
		case ',', ':', '?', '[', '{':
			values += 2
		case '#':
			values++
		case '-':
			if i+1 == len(text) || text[i+1] <= ' ' || text[i+1] > '~' {
				values++
			}
		}
		if values > most {
			return lineAt(text, i)
		}
	}
	return 0
}

// extent is how much a value contains once its aliases are written out.
type extent struct{ values, bytes int }

// checkAliases refuses a document whose aliases repeat so much that it would pass the limit of bytes or of values.
func (d *Doc) checkAliases(limit int) error {
	anchored := map[*yaml.Node]extent{}
	total := extent{}
	var walk func(*yaml.Node) error
	walk = func(node *yaml.Node) error {
		if node.Kind == yaml.AliasNode {
			repeated, whole := anchored[node.Alias] // one that is not whole yet contains its own alias
			total = extent{total.values + repeated.values, total.bytes + repeated.bytes}
			if !whole || total.values > MaxValues || total.bytes > limit {
				return d.errorAt(node.Line,
					"the file nests or repeats too much; check its aliases, which count towards its limit of %d MB", limit>>20)
			}
			return nil
		}
		before := total
		total = extent{total.values + 1, total.bytes + len(node.Value) + 1}
		for _, child := range node.Content {
			if err := walk(child); err != nil {
				return err
			}
		}
		if node.Anchor != "" {
			anchored[node] = extent{total.values - before.values, total.bytes - before.bytes}
		}
		return nil
	}
	return walk(d.Root)
}

package strict_test

import (
	"strings"
	"testing"

	"assay/internal/strict"
	"assay/internal/testenv"
)

func TestWhatWouldNotFitInMemoryIsRefused(t *testing.T) {
	testenv.Slow(t)
	long := strings.Repeat("x", 1<<20)
	for name, c := range map[string]struct{ text, says string }{
		"aliases of a text":    {"a: &a " + long + "\nb: [" + strings.Repeat("*a,", 32) + "]", ":2: the file nests or repeats too much"},
		"aliases of a mapping": {"a: &a {? " + long + ": b}\nb: [" + strings.Repeat("{<<: *a},", 32) + "]", "repeats too much"},
		"its own alias":        {"a: &a [*a]", ":1: the file nests or repeats too much"},
		"a YAML list":          {strings.Repeat("-\n", strict.MaxValues+1), "more keys and values"},
		"a YAML mapping":       {"{" + strings.Repeat("a,", strict.MaxValues/2) + "}", "more keys and values"},
		"a JSON list":          {"[" + strings.Repeat("1,", strict.MaxValues) + "1]", "more keys and values"},
		"bytes":                {strings.Repeat(long, 33), "the limit of 32 MB"},
	} {
		if _, err := strict.ParseFile("big.yaml", []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %.200v", name, err)
		}
	}
	text := "a: &a " + long + "\nb: [" + strings.Repeat("*a,", 30) + "]\nc: [" + strings.Repeat("{},", 200) + "]"
	doc, err := strict.ParseFile("big.yaml", []byte(text))
	testenv.Check(t, err)
	var large struct {
		C []struct{ Room [1 << 20]byte } `yaml:"c"`
	}
	if err := doc.DecodeLoose(&large); err == nil || !strings.Contains(err.Error(), ":3: the file has more keys and values") {
		t.Errorf("short entries of a large type: got %v", err)
	}
}

package corpus_test

import (
	"path/filepath"
	"strings"
	"testing"

	"assay/corpus"
	"assay/internal/testenv"
)

func TestAWrittenManifestKeepsTheTruthFiles(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{
		"truth/edges.json": `{"edges": [{"from": "a", "to": "b", "type": "calls"}]}`,
		"corpus.yaml":      `repos: [{name: shop, url: shop, subfolder: src, hide: [notes], edges: truth/edges.json, category: web}]`,
	})
	c, err := corpus.Load(filepath.Join(dir, "corpus.yaml"))
	testenv.Check(t, err)
	var text strings.Builder
	testenv.Check(t, c.WriteManifest(&text, filepath.Join(dir, "out"), false))
	for _, want := range []string{"url: ../shop", "subfolder: src", "hide: [notes]", "edges: ../truth/edges.json", "category: web"} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no %q in:\n%s", want, &text)
		}
	}
}

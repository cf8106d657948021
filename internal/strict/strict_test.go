package strict_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"assay/internal/strict"
	"assay/internal/testenv"
)

type settings struct {
	Name    string            `yaml:"name"`
	Count   int32             `yaml:"count"`
	On      bool              `yaml:"enabled"`
	Timeout time.Duration     `yaml:"timeout"`
	Items   strict.Strings    `yaml:"items"`
	Env     map[string]string `yaml:"env"`
}

func read(t *testing.T, name, text string) (got settings, err error) {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{name: text})
	doc, err := strict.Read(filepath.Join(dir, name), strict.MaxInput)
	if err == nil {
		err = doc.Decode(&got)
	}
	return got, err
}

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestOrdinaryVariationsReadTheSame(t *testing.T) {
	const yaml = "name: café/😀\ncount: 1000\nenabled: true\ntimeout: 90s\nitems:\n  - 1.10\nenv:\n  A: 0123\n"
	const json = "{\n\t\"name\": \"caf\\u00e9\\/\\ud83d\\ude00\",\n\t\"count\": 1e3, \"enabled\": true, \"timeout\": 90,\n" +
		"\t\"items\": [1.10], \"env\": {\"A\": \"0123\"}\n}\n"
	want := settings{"café/😀", 1000, true, 90 * time.Second, strict.Strings{"1.10"}, map[string]string{"A": "0123"}}
	forms := map[string]string{
		"block.yaml": yaml, "escaped.json": json,
		"markers.yaml": "# a comment\n---\n" + yaml + "...\n",
		"flow.yaml":    "{name: 'café/😀', count: '1000', enabled: Yes, timeout: 1m 30s, items: 1.10, env: {<<: {A: 0123}},}\n",
	}
	for name, text := range forms {
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		for variation, saved := range map[string]string{
			"plain": text, "BOM": "\uFEFF" + text, "CRLF": crlf, "no final newline": strings.TrimSpace(text),
			"trailing spaces": strings.ReplaceAll(text, "\n", "  \n"), "blank lines": strings.ReplaceAll(text, "\n", "\n\n"),
			"UTF-16LE": inUTF16(binary.LittleEndian, crlf), "UTF-16BE": inUTF16(binary.BigEndian, text),
		} {
			if got, err := read(t, name, saved); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s, %s: got %+v, %v", name, variation, got, err)
			}
		}
	}
}

func TestRefusalsNameLineCauseAndMend(t *testing.T) {
	for _, c := range []struct{ file, text, says string }{
		{"f.yaml", "name: a\n\ncuont: 1\n", `f.yaml:3: unknown key "cuont"; did you mean "count"?`},
		{"f.yaml", inUTF16(binary.LittleEndian, "name: a\r\nTimeout: 1s\r\n"), `f.yaml:2: unknown key "Timeout"; did you mean "timeout"?`},
		{"f.json", "{\r\n\"name\": \"a\",\r\n\"item\": []}", `f.json:3: unknown key "item"; did you mean "items"?`},
		{"f.yaml", "environment: {}", "of: count, enabled, env, items, name, timeout"},
		{"f.yaml", "name: a\nname: b\n", `f.yaml:2: "name" stands twice, here and on line 1`},
		{"f.yaml", "count: 1.5", "count must be a whole number"},
		{"f.yaml", "count: 99999999999", "count must be a whole number"},
		{"f.yaml", "timeout: soon", "a duration such as 90s"},
		{"f.yaml", "items: [{{query}}]", "put a placeholder in quotes"},
		{"f.yaml", "items:\n- a\n-\n", "f.yaml:3: items has an empty item"},
		{"f.yaml", "env:\n\tA: b\n", "indented with spaces, not tabs"},
		{"f.yaml", "name:\u00a0a\ncount: 1\n", "a no-break space"},
		{"f.yaml", "```yaml\nname: a\n```\n", "code fence"},
		{"f.json", "// ours\n{\"name\": \"a\",\n\"count\": 1}", "JSON has no comments"},
		{"f.yaml", "# nothing\n", "f.yaml:1: the file is empty"},
		{"f.yaml", "name: a\n---\nname: b\n", "f.yaml:2: a second YAML document"},
		{"f.yaml", "count: 1\nname: caf\xe9\n", "f.yaml:2: byte 0xE9 is not UTF-8"},
		{"f.yaml", "env: &a {<<: *a}", "repeats too much"},
		{"f.json", "{\n\"name\": \"a\"\n\"count\": 1}", "f.json:3: not valid JSON"},
	} {
		_, err := read(t, c.file, c.text)
		testenv.Refused(t, err, c.says)
	}
}

func TestLooseDecodingIgnoresNewKeysButNotSlips(t *testing.T) {
	var got settings
	doc, err := strict.Parse("f.json", []byte(`{"name": "a", "licence": "MIT"}`))
	testenv.Check(t, err)
	if err := doc.DecodeLoose(&got); err != nil || got.Name != "a" {
		t.Errorf("got %+v, %v", got, err)
	}
	doc, err = strict.Parse("f.json", []byte(`{"Name": "a"}`))
	testenv.Check(t, err)
	testenv.Refused(t, doc.DecodeLoose(&got), `did you mean "name"?`)
}

func TestFilesThatCannotBeRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "large.json")
	_, err := strict.Read(path, strict.MaxInput)
	testenv.Refused(t, err, "large.json", "no such file")
	_, err = strict.Read(filepath.Dir(path), strict.MaxInput)
	testenv.Refused(t, err, "is a directory")
	testenv.Check(t, os.WriteFile(path, nil, 0o600))
	_, err = strict.Read(path+"l", strict.MaxInput)
	testenv.Refused(t, err, `did you mean "large.json"?`)
	testenv.Check(t, os.Truncate(path, strict.MaxInput+1))
	_, err = strict.Read(path, strict.MaxInput)
	testenv.Refused(t, err, "limit of 32 MB")
}

// Package treatment reads the files that an arm gives its agent: instructions, skills, hooks and plugins.
// It refuses what a CLI would leave out in silence, since such an arm is its baseline under another name.
package treatment

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"assay/internal/fault"
	"assay/internal/strict"
)

// maxSize is the size of the largest file that is read.
const maxSize = 1 << 20

// Texts has the files that were read, by path, as they must be shipped: in UTF-8, with LF and no byte order mark.
type Texts map[string]string

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (t Texts) read(file string) (string, error) {
	data, err := strict.ReadText(file, maxSize)
	t[file] = lineEnds.Replace(string(data))
	return t[file], err
}

// parse takes no YAML in a file that is named as JSON, since no CLI would.
func (t Texts) parse(file string) (*strict.Doc, error) {
	text, err := t.read(file)
	if err != nil {
		return nil, err
	}
	doc, err := strict.ParseFile(file, []byte(text))
	if syntax := new(json.SyntaxError); err == nil && filepath.Ext(file) == ".json" && errors.As(json.Unmarshal(doc.Text, new(any)), &syntax) {
		err = fault.Inputf("%s:%d: not valid JSON: %v; it has no comments, no single quotes and no comma after a last item",
			file, 1+strings.Count(text[:syntax.Offset], "\n"), syntax)
	}
	return doc, err
}

// within returns the part of a document at a place, or the whole if it has nothing there.
func within(doc *strict.Doc, at ...any) *strict.Doc {
	part := *doc
	if node, _ := doc.Node(at); node != nil {
		part.Root = node
	}
	return &part
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

var (
	code     = regexp.MustCompile("(?s:```.*?```)|`.*?`")
	imported = regexp.MustCompile(`(?:^|\s)@(\S*\w)`)
	notEnds  = regexp.MustCompile(`[^\n]`)
)

// Instructions returns the text of an instruction file.
func Instructions(file string) (string, error) {
	text, err := Texts{}.read(file)
	if err != nil {
		return "", err
	} else if strings.TrimSpace(text) == "" {
		return "", fault.Inputf("%s is empty, so the agent would be told nothing; write the instructions in it", file)
	}
	prose := code.ReplaceAllStringFunc(text, func(span string) string { return notEnds.ReplaceAllString(span, "") })
	for i, line := range strings.Split(prose, "\n") {
		for _, found := range imported.FindAllStringSubmatch(line, -1) {
			name := found[1]
			if isFile(filepath.Join(filepath.Dir(file), name)) || (strings.TrimSpace(line) == "@"+name && filepath.Ext(name) == ".md") {
				return "", fault.Inputf("%s:%d: @%s imports a file that the agent would not get; put its text here, or the name in `backticks`",
					file, i+1, name)
			}
		}
	}
	return strings.TrimRight(text, "\n") + "\n", nil
}

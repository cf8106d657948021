package sweep

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"assay/internal/strict"
	"assay/proto"
)

// Mutating holds the settings of the checkgate and diagbench suites.
type Mutating struct {
	// Mutants is how many to make of each repository; nil for the suite's default.
	Mutants *int32 `yaml:"mutants"`
	// EditFiles name the files of curated edits, and Edits is what those hold.
	EditFiles strict.Strings `yaml:"edits"`
	Edits     []Edit
}

// Edit is a curated edit. It says nothing of the verdict, which is the compiler's to give.
type Edit struct {
	Name string `yaml:"name"`
	Repo string `yaml:"repo"`
	Replacement
	// Given are made before any tool sees the tree.
	Given []Replacement `yaml:"given"`

	// Builtin edits are for the bundled sample, and need not fit the corpus.
	Builtin bool
}

// Replacement changes the one place in a file that has a text.
type Replacement struct {
	File    string `yaml:"file"`
	Find    string `yaml:"find"`
	Replace string `yaml:"replace"`

	// Errorf makes an error that names its place.
	Errorf func(format string, args ...any) error
}

//go:embed curated.yaml
var builtinEdits []byte

func (s *Sweep) readMutating(e *Suite) error {
	if e.Mutants != nil && (*e.Mutants < 0 || *e.Mutants > MaxJobs) {
		return s.Doc.Errorf(e.Place.In("mutants"), "mutants must be from 0 to 1,000,000, not %d; leave it out for the default", *e.Mutants)
	}
	if e.Suite == "checkgate" && !s.Doc.Has(e.Place.In("edits")) {
		doc, err := strict.Parse("builtin:curated", builtinEdits)
		if err != nil {
			return err
		}
		return e.addEdits(doc, true)
	}
	for _, file := range e.EditFiles {
		doc, err := strict.Read(s.Doc.Resolve(file), strict.MaxInput)
		if err == nil {
			err = e.addEdits(doc, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *Mutating) addEdits(doc *strict.Doc, builtin bool) error {
	var file struct {
		Edits []Edit `yaml:"edits"`
	}
	if err := doc.Decode(&file); err != nil {
		return err
	} else if len(file.Edits) == 0 {
		return doc.Errorf(strict.Place{"edits"}, "this file needs edits: with at least one, such as {name: typo, repo: Shop, file: src/Cart.cs, find: Total, replace: Totl}")
	}
	taken := map[[2]string]bool{}
	for _, e := range m.Edits {
		taken[[2]string{e.Repo, e.Name}] = true
	}
	for i, e := range file.Edits {
		at := strict.Place{"edits", i}
		switch {
		case strings.TrimSpace(e.Name) == "" || e.Repo == "":
			return doc.Errorf(at, "this edit needs name: and repo:, with the name of a repo of the corpus")
		case taken[[2]string{e.Repo, e.Name}]:
			return doc.Errorf(at.In("name"), "two edits of %s are called %q; rename one", e.Repo, e.Name)
		}
		taken[[2]string{e.Repo, e.Name}], e.Builtin = true, builtin
		if err := e.check(doc, at); err != nil {
			return err
		}
		files := []string{e.File}
		for n := range e.Given {
			given := &e.Given[n]
			if err := given.check(doc, at.In("given", n)); err != nil {
				return err
			} else if slices.Contains(files, given.File) {
				return given.Errorf("edit %q changes %s twice; widen one find: to cover both places", e.Name, given.File)
			}
			files = append(files, given.File)
		}
		m.Edits = append(m.Edits, e)
	}
	return nil
}

func (r *Replacement) check(doc *strict.Doc, at strict.Place) error {
	r.File, r.Errorf = proto.CleanPath(r.File), doc.ErrorsAt(at)
	switch {
	case !strings.EqualFold(path.Ext(r.File), ".cs"):
		return doc.Errorf(at.In("file"), "this needs file: with the path of a .cs file in the repo")
	case r.Find == "":
		return r.Errorf("this needs find: with a text that stands once in %s", r.File)
	case !doc.Has(at.In("replace")):
		return r.Errorf(`this needs replace: with the new text; "" deletes`)
	}
	return nil
}

package verdict

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/proto"
)

//go:embed curated.yaml
var builtinEdits []byte

// readOptions checks mutants:, and reads the files of curated edits. Without edits:, it takes the default ones, if there are any.
func readOptions(s *sweep.Sweep, e *sweep.Suite, defaults []byte) error {
	if e.Mutants != nil && (*e.Mutants < 0 || *e.Mutants > sweep.MaxJobs) {
		return s.Doc.Errorf(e.Place.In("mutants"), "mutants must be from 0 to 1,000,000, not %d; leave it out for the default", *e.Mutants)
	}
	if defaults != nil && !s.Doc.Has(e.Place.In("edits")) {
		doc, err := strict.Parse("builtin:curated", defaults)
		if err != nil {
			return err
		}
		return addEdits(e, doc, true)
	}
	for _, file := range e.EditFiles {
		doc, err := strict.Read(s.Doc.Resolve(file), strict.MaxInput)
		if err == nil {
			err = addEdits(e, doc, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func addEdits(m *sweep.Suite, doc *strict.Doc, builtin bool) error {
	var file struct {
		Edits []sweep.Edit `yaml:"edits"`
	}
	if err := doc.Decode(&file); err != nil {
		return err
	} else if len(file.Edits) == 0 {
		return doc.Errorf(strict.Place{"edits"},
			"this file needs edits: with at least one, such as {name: typo, repo: Shop, file: src/Cart.cs, find: Total, replace: Totl}")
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
		if err := checkReplacement(&e.Replacement, doc, at); err != nil {
			return err
		}
		files := []string{e.File}
		for n := range e.Given {
			given := &e.Given[n]
			if err := checkReplacement(given, doc, at.In("given", n)); err != nil {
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

func checkReplacement(r *sweep.Replacement, doc *strict.Doc, at strict.Place) error {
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

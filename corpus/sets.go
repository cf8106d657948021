package corpus

import (
	"cmp"
	"embed"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/fault"
	"assay/internal/sets"
	"assay/internal/strict"
	"assay/proto"
)

// Sets is a repository's truth for the suites that compare a set with a set.
type Sets struct {
	// given are the manifest's keys, with absolute paths, so that it can be written again.
	given setKeys
	// Edges and Expectations are nil where the corpus gives none.
	Edges        *proto.EdgeTruth
	Expectations []*proto.Expectation
	// Category groups the cases of a benchmark.
	Category string
	// Files are those that the truth came from.
	Files []TruthFile
}

//go:embed manifests/*.json
var builtinTruth embed.FS

// setKeys are the keys of a manifest's repo that name its truth.
type setKeys struct {
	Edges    string `yaml:"edges,omitempty"`
	Findings string `yaml:"findings,omitempty"`
	Category string `yaml:"category,omitempty"`
}

func (k setKeys) read(manifest *strict.Doc, at strict.Place) (Sets, error) {
	s := Sets{Category: strings.TrimSpace(k.Category)}
	for _, file := range []struct {
		key, path string
		resolved  *string
		add       func(*strict.Doc) error
	}{{"edges", k.Edges, &s.given.Edges, s.addEdges}, {"findings", k.Findings, &s.given.Findings, s.addExpectations}} {
		if file.path == "" {
			continue
		}
		var text []byte
		var err error
		path := manifest.Resolve(file.path)
		if strings.HasPrefix(manifest.Path, BuiltinPrefix) {
			text, err = builtinTruth.ReadFile("manifests/" + file.path)
		} else {
			text, err = strict.ReadText(path, strict.MaxInput)
			*file.resolved = path
		}
		if err != nil {
			return s, manifest.Errorf(at.In(file.key), "%w; paths are relative to the manifest", err)
		}
		doc, err := strict.ParseFile(path, text)
		if err == nil {
			err = file.add(doc)
		}
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

func (s *Sets) addEdges(doc *strict.Doc) (err error) {
	s.Files = append(s.Files, TruthFile{doc.Path, doc.Text})
	s.Edges, err = sets.EdgeTruth(doc)
	return err
}

func (s *Sets) addExpectations(doc *strict.Doc) (err error) {
	// A scan that was recorded beside the truth gives the answers away too.
	s.Files = append(s.Files, TruthFile{doc.Path, doc.Text}, TruthFile{Path: "findings.json"})
	s.Expectations, err = sets.Expectations(doc)
	return err
}

// A case is a folder with its truth inside, in a file of one of these names.
const (
	callGraphFile     = "callgraph.json"
	expectedEdgesFile = "expected-edges.json"
	expectationsFile  = "expected.json"
)

func isEdgeTruth(doc *strict.Doc) bool {
	return filepath.Base(doc.Path) == callGraphFile || (has(doc, "edges") && !has(doc, "repos"))
}

func isCaseTruth(doc *strict.Doc) bool {
	return !has(doc, "repos") && !has(doc, "suites") &&
		(isEdgeTruth(doc) || has(doc, "expectations") || has(doc, "findings") || has(doc, "expected"))
}

// addCase adds the folder of a truth file as a repository, which takes the folder's name unless one is given.
func (c *Corpus) addCase(doc *strict.Doc, name string) error {
	dir := doc.Resolve(".")
	i := slices.IndexFunc(c.Repos, func(r *Repo) bool { return r.URL == dir && r.isCase })
	if i < 0 {
		r := &Repo{Name: cmp.Or(name, filepath.Base(dir)), URL: dir, Changes: []Change{}, isCase: true}
		if filepath.Base(doc.Path) == callGraphFile {
			r.Extensions, r.Sets.Category = []string{".py"}, filepath.Base(filepath.Dir(dir))
			r.Name = r.Sets.Category + "/" + filepath.Base(dir)
		}
		if slices.Contains(c.Names(), r.Name) {
			return doc.Errorf(nil, "this case would be called %q, as another repo is; list them in a manifest, under names of their own", r.Name)
		}
		if err := c.add(doc, nil, r); err != nil {
			return err
		}
		i = len(c.Repos) - 1
	}
	switch s := &c.Repos[i].Sets; {
	case isEdgeTruth(doc) && s.Edges == nil:
		return s.addEdges(doc)
	case !isEdgeTruth(doc) && s.Expectations == nil:
		return s.addExpectations(doc)
	}
	return doc.Errorf(nil, "the corpus has such a truth for the folder %s already; give each once", dir)
}

// caseFiles finds the truth files of the cases in a folder, at any depth.
func caseFiles(root string) (found []string, err error) {
	err = filepath.WalkDir(root+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fault.Inputf("cannot read %s: %w", file, err)
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{callGraphFile, expectedEdgesFile, expectationsFile}, entry.Name()):
			found = append(found, file)
		}
		return nil
	})
	return found, err
}

func isCaseFolder(in *input) bool {
	if !in.folder {
		return false
	}
	found, err := caseFiles(in.path)
	return err != nil || len(found) > 0
}

func (c *Corpus) addCases(in *input) error {
	found, err := caseFiles(in.path)
	for i := 0; err == nil && i < len(found); i++ {
		var doc *strict.Doc
		doc, err = strict.Read(found[i], strict.MaxInput)
		if err == nil {
			name, _ := filepath.Rel(in.path, filepath.Dir(found[i]))
			if name == "." {
				name = ""
			}
			err = c.addCase(doc, filepath.ToSlash(name))
		}
	}
	return err
}

package corpus

import (
	"embed"
	"io/fs"
	"slices"
	"strings"

	"assay/internal/strict"
)

// BuiltinPrefix marks the name of a manifest that ships with Assay, as in "builtin:libraries".
const BuiltinPrefix = "builtin:"

//go:embed manifests/*.yaml
var manifests embed.FS

// Builtins returns the names of the manifests that ship with Assay.
func Builtins() []string {
	files, _ := fs.Glob(manifests, "manifests/*.yaml")
	for i, f := range files {
		files[i] = BuiltinPrefix + strings.TrimSuffix(strings.TrimPrefix(f, "manifests/"), ".yaml")
	}
	return files
}

// Load reads files, in any order and any format that Assay knows, as one corpus.
func Load(paths ...string) (*Corpus, error) {
	c := &Corpus{Slices: map[string][]string{}}
	var stages [stageTasks + 1][]func() error
	for _, path := range paths {
		in, err := openInput(path)
		if err != nil {
			return nil, err
		}
		r, err := readerOf(in)
		if err != nil {
			return nil, err
		}
		stages[r.stage] = append(stages[r.stage], func() error { return r.add(c, in) })
	}
	for _, add := range slices.Concat(stages[:]...) {
		if err := add(); err != nil {
			return nil, err
		}
	}
	if len(stages[stageChanges])+len(stages[stageTasks]) > 0 {
		for _, r := range c.Repos {
			if r.fromFuse && r.Changes == nil {
				r.Changes = []Change{} // the list is the whole selection: a repository without a row has none
			}
		}
	}
	return c, nil
}

// add checks a repository that stands at a place in a file, and adds it.
func (c *Corpus) add(doc *strict.Doc, at strict.Place, r *Repo) error {
	r.errorf = doc.ErrorsAt(at)
	r.Name, r.URL, r.Commit = strings.TrimSpace(r.Name), strings.TrimSpace(r.URL), strings.TrimSpace(r.Commit)
	switch {
	case r.Name == "":
		return r.errorf("this repo has no name; add name: with what scorecards should call it")
	case r.URL == "":
		return r.errorf("repo %q has no url; add url: with a git URL or a local path", r.Name)
	case slices.Contains(c.Names(), r.Name):
		return r.errorf("there are two repos called %q; rename one", r.Name)
	}
	if err := r.checkSnapshot(); err != nil {
		return err
	}
	if !isRemote(r.URL) {
		r.URL = doc.Resolve(strings.TrimPrefix(r.URL, "file://"))
	}
	r.givenExtensions, r.Extensions = len(r.Extensions) > 0, NormalizeExtensions(r.Extensions)
	c.Repos = append(c.Repos, r)
	return nil
}

// NormalizeExtensions reads "cs", "*.cs" and ".CS" as ".cs", and no extensions as the default ones.
func NormalizeExtensions(extensions []string) []string {
	if len(extensions) == 0 {
		return DefaultExtensions
	}
	normal := make([]string, len(extensions))
	for i, e := range extensions {
		normal[i] = "." + strings.ToLower(strings.TrimLeft(strings.TrimSpace(e), "*."))
	}
	slices.Sort(normal)
	return slices.Compact(normal)
}

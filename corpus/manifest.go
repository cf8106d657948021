package corpus

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"assay/internal/strict"
)

// manifest is Assay's own corpus file. Its changes are read as [manifestChange], and written as that or as a node with a comment.
type manifest[C any] struct {
	Extensions  strict.Strings      `yaml:"extensions,omitempty"`
	StatementBy string              `yaml:"statement_by,omitempty"`
	Repos       []manifestRepo[C]   `yaml:"repos"`
	Slices      map[string][]string `yaml:"slices,omitempty"`
}

type manifestRepo[C any] struct {
	Name       string         `yaml:"name"`
	URL        string         `yaml:"url"`
	Commit     string         `yaml:"commit,omitempty"`
	Private    bool           `yaml:"private,omitempty"`
	Extensions strict.Strings `yaml:"extensions,flow,omitempty"`
	Image      string         `yaml:"image,omitempty"`
	Recipe     *Recipe        `yaml:"recipe,omitempty"`
	Subfolder  string         `yaml:"subfolder,omitempty"`
	Hide       strict.Strings `yaml:"hide,flow,omitempty"`
	setKeys    `yaml:",inline"`
	Changes    []C `yaml:"changes"`
}

// manifestChange is a commit's id, or a mapping that overrides what git says of it.
type manifestChange struct {
	Commit      string         `yaml:"commit"`
	Base        string         `yaml:"base,omitempty"`
	Title       string         `yaml:"title,omitempty"`
	ReadingSet  strict.Strings `yaml:"reading_set,omitempty"`
	Pull        `yaml:",inline"`
	Annotations `yaml:",inline"`
}

func (c *manifestChange) DecodeStrict(node *yaml.Node, decode func(any) error) error {
	if node.Kind == yaml.ScalarNode {
		return decode(&c.Commit)
	}
	type plain manifestChange
	return decode((*plain)(c))
}

func (c *Corpus) addManifest(doc *strict.Doc) error {
	if has(doc, "suites") {
		return doc.Errorf(strict.Place{"suites"}, "this is a sweep, not a corpus; give the file that its corpus: names")
	}
	var m manifest[manifestChange]
	if err := doc.Decode(&m); err != nil {
		return err
	}
	if len(m.Repos) == 0 && len(m.Slices) == 0 {
		return doc.Errorf(strict.Place{"repos"}, "a corpus needs repos: with at least one name and url")
	}
	for i, given := range m.Repos {
		at := strict.Place{"repos", i}
		r := &Repo{Name: given.Name, URL: given.URL, Commit: given.Commit, Private: given.Private, Extensions: given.Extensions,
			Image: strings.TrimSpace(given.Image), Recipe: given.Recipe, Subfolder: given.Subfolder, Hide: given.Hide}
		if err := r.Recipe.check(doc, at.In("recipe")); err != nil {
			return err
		}
		var err error
		r.Sets, err = given.setKeys.read(doc, at)
		if err != nil {
			return err
		}
		if len(r.Extensions) == 0 {
			r.Extensions = m.Extensions
		}
		if given.Changes != nil {
			r.Changes = make([]Change, len(given.Changes))
		}
		for n, change := range given.Changes {
			r.Changes[n] = Change{Head: strings.TrimSpace(change.Commit), Base: strings.TrimSpace(change.Base), Title: change.Title,
				ReadingSet: change.ReadingSet, Pull: Pull{change.PR, strings.TrimSpace(change.Issue)}, errorf: doc.ErrorsAt(at.In("changes", n))}
			if r.Changes[n].Head == "" {
				return doc.Errorf(at.In("changes", n), "this change has no commit")
			}
			r.Changes[n].Annotations, err = change.Annotations.read(doc, at.In("changes", n), m.StatementBy)
			if err != nil {
				return err
			}
		}
		if err := c.add(doc, at, r); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Slices)) {
		for i, repo := range m.Slices[name] {
			if !slices.Contains(c.Names(), repo) {
				return doc.Errorf(strict.Place{"slices", name, i}, "slice %q names no repo %q; %s", name, repo, strict.Suggest(repo, c.Names()))
			}
		}
		if _, twice := c.Slices[name]; twice || slices.Contains(c.Names(), name) {
			return doc.Errorf(strict.Place{"slices", name}, "%q already names a slice or a repo; rename this slice", name)
		}
		c.Slices[name] = m.Slices[name]
	}
	return nil
}

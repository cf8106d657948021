package corpus

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// WriteManifest writes the corpus in Assay's format: names, URLs without credentials, commits and
// the changes with their annotations. Local paths are made relative to dir, unless that is "".
// With titles, each id has its change's title beside it as a comment.
func (c *Corpus) WriteManifest(w io.Writer, dir string, titles bool) error {
	file := manifest[any]{StatementBy: c.soleAuthor(), Slices: map[string][]string{}}
	for _, r := range c.Repos {
		if len(r.instances) > 0 {
			return r.instances[0].Errorf("a manifest cannot contain SWE-bench instances, whose commits are in no repository; " +
				"use this file as the corpus")
		}
		entry, err := r.written(dir, titles, file.StatementBy)
		if err != nil {
			return err
		}
		file.Repos = append(file.Repos, entry)
	}
	for name := range c.Slices {
		repos, _ := c.Pick(name)
		for _, r := range repos {
			file.Slices[name] = append(file.Slices[name], r.Name)
		}
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return encoder.Encode(file)
}

// Keep replaces the corpus's changes by those given, by repository, and drops the repositories that have none.
// Where the corpus overrode a base or a title, a manifest written afterwards still does, and it keeps the pull requests.
func (c *Corpus) Keep(changes map[string][]Change) {
	c.Repos = slices.DeleteFunc(c.Repos, func(r *Repo) bool { return len(changes[r.Name]) == 0 })
	for _, r := range c.Repos {
		r.spelledOut = slices.ContainsFunc(r.Changes, func(given Change) bool { return given.Base != "" || given.Title != "" })
		kept := slices.Clone(changes[r.Name])
		for i := range kept {
			if at := slices.IndexFunc(r.Changes, func(given Change) bool { return strings.HasPrefix(kept[i].Head, given.Head) }); at >= 0 {
				kept[i].Pull = r.Changes[at].Pull
			}
		}
		r.Changes = kept
	}
}

func (r *Repo) written(dir string, titles bool, author string) (manifestRepo[any], error) {
	entry := manifestRepo[any]{Name: r.Name, URL: withoutCredential(r.URL), Commit: r.Commit, Image: r.Image, Recipe: r.Recipe}
	entry.Private = r.Private || entry.URL != r.URL
	entry.URL, entry.Subfolder, entry.Hide = relativeTo(dir, entry.URL), r.Subfolder, r.Hide
	entry.setKeys = setKeys{relativeTo(dir, r.Sets.given.Edges), relativeTo(dir, r.Sets.given.Findings), r.Sets.Category}
	if !slices.Equal(r.Extensions, DefaultExtensions) {
		entry.Extensions = r.Extensions
	}
	for _, change := range r.Changes {
		written, err := r.writtenChange(change, titles, author)
		if err != nil {
			return entry, err
		}
		entry.Changes = append(entry.Changes, written)
	}
	return entry, nil
}

// writtenChange leaves out the author of a statement if it is the file's.
func (r *Repo) writtenChange(c Change, titles bool, author string) (any, error) {
	if author != "" {
		c.StatementBy = ""
	}
	if r.spelledOut || len(c.ReadingSet) > 0 || c.Pull != (Pull{}) {
		return manifestChange{c.Head, c.Base, c.Title, c.ReadingSet, c.Pull, c.Annotations}, nil
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: c.Head}
	commit := node
	if c.Annotations != (Annotations{}) {
		if err := node.Encode(manifestChange{Commit: c.Head, Annotations: c.Annotations}); err != nil {
			return nil, err
		}
		commit = node.Content[1]
	}
	if titles {
		commit.LineComment = "# " + strings.Join(strings.FieldsFunc(c.Title, isNotPrintable), " ")
	}
	return node, nil
}

// relativeTo leaves alone what is no absolute path, such as a URL.
func relativeTo(dir, location string) string {
	if relative, err := filepath.Rel(dir, location); err == nil && filepath.IsAbs(location) {
		return relative
	}
	return location
}

func isNotPrintable(r rune) bool { return !unicode.IsPrint(r) }

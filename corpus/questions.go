package corpus

import (
	"path"
	"slices"
	"strings"

	"assay/internal/git"
	"assay/internal/strict"
	"assay/proto"
)

// Questions are what other files ask about a repository, by suite.
type Questions map[string]*Asked

// Asked is one suite's questions about a repository.
type Asked struct {
	// Tasks have no repository yet, and a commit only if their file gives one.
	Tasks []*proto.Task
	// Files are those that the answers stand in.
	Files []TruthFile

	ids map[string]bool
}

// asked returns a suite's questions, to which a file is about to add.
func (r *Repo) asked(suite string, from TruthFile) *Asked {
	if r.Questions == nil {
		r.Questions = Questions{}
	}
	if r.Questions[suite] == nil {
		r.Questions[suite] = &Asked{ids: map[string]bool{}}
	}
	a := r.Questions[suite]
	if n := len(a.Files); n == 0 || a.Files[n-1].Path != from.Path {
		a.Files = append(a.Files, from)
	}
	return a
}

// add adds a task, unless its id is taken.
func (a *Asked) add(t *proto.Task) bool {
	if a.ids[t.Id] {
		return false
	}
	a.ids[t.Id], a.Tasks = true, append(a.Tasks, t)
	return true
}

// Reveals reports whether a tree has a file under the name of one that contains answers.
func (a *Asked) Reveals(entries []git.Entry) bool {
	names := map[string]bool{}
	for _, f := range a.Files {
		names[path.Base(proto.PathKey(proto.CleanPath(f.Path)))] = true
	}
	return slices.ContainsFunc(entries, func(e git.Entry) bool { return names[proto.PathKey(path.Base(e.Path))] })
}

// SourceExtensions returns the endings that the manifest gives. Without any, they are the commonest
// in the tree and those of the files that the tasks want found.
func (r *Repo) SourceExtensions(entries []git.Entry, tasks []*proto.Task) []string {
	if r.givenExtensions {
		return r.Extensions
	}
	endings := slices.Clone(sourceExtensions(entries))
	for _, t := range tasks {
		for _, file := range t.Truth.GetFiles() {
			if ending := path.Ext(file); ending != "" {
				endings = append(endings, strings.ToLower(ending))
			}
		}
	}
	slices.Sort(endings)
	return slices.Compact(endings)
}

func (c *Corpus) repoNamed(name string) *Repo {
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		if i := slices.IndexFunc(c.Repos, func(r *Repo) bool { return same(r.Name, strings.TrimSpace(name)) }); i >= 0 {
			return c.Repos[i]
		}
	}
	return nil
}

// subjectOf returns the repository that a file's repo: names.
func (c *Corpus) subjectOf(doc *strict.Doc, name string) (*Repo, error) {
	at := strict.Place{"repo"}
	switch r := c.repoNamed(name); {
	case r != nil:
		return r, nil
	case strings.TrimSpace(name) == "":
		return nil, doc.Errorf(at, "the file does not say what it asks about; add repo: with a name from the manifest")
	case len(c.Repos) == 0:
		return nil, doc.Errorf(at,
			"no manifest says where the repo %q is; list one beside this file under corpus:, with repos: [{name: %[1]s, url: …}]", name)
	}
	return nil, doc.Errorf(at, "the corpus has no repo %q; %s", name, strict.Suggest(name, c.Names()))
}

// truthPaths writes paths as trees do, without repeats.
func truthPaths(lists ...[]string) (paths []string) {
	seen := map[string]bool{".": true}
	for _, p := range slices.Concat(lists...) {
		p = proto.CleanPath(strings.TrimSpace(p))
		if !seen[p] {
			seen[p], paths = true, append(paths, p)
		}
	}
	return paths
}

// Package corpus says what to ask: it reads manifests in Assay's format and in others, mines
// changes from history, and picks among them.
package corpus

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"assay/corpus/swebench"
	"assay/internal/git"
	"assay/internal/strict"
	"assay/proto"
)

// Corpus is a set of repositories and their changes.
type Corpus struct {
	Repos []*Repo
	// Slices are named lists of repositories.
	Slices map[string][]string
}

// Repo is a repository as a manifest describes it.
type Repo struct {
	Name string
	// URL is a remote URL or an absolute local path.
	URL string
	// Commit is the pinned commit, or "" for the default branch's newest.
	Commit string
	// Extensions are the endings of source files.
	Extensions []string
	// Private says that workers cannot clone the URL, so its commits are shipped to them.
	Private bool
	// Image is that of its jobs, unless an arm names one.
	Image  string
	Recipe *Recipe
	// Changes is nil where they are to be mined.
	Changes []Change
	// Subfolder is the only part that the subject sees, and Hide are patterns of paths that it does not.
	Subfolder string
	Hide      []string
	Sets      Sets
	Questions Questions

	// givenExtensions says that its extensions are no default.
	givenExtensions bool
	// unlisted says that only a question names it.
	unlisted bool
	// isCase says that it is the folder of a file of truth, and stands in no manifest.
	isCase bool
	// instances are the changes whose commits Assay makes.
	instances []*swebench.Instance
	// withheld are the files of truth that its snapshot lacks.
	withheld []TruthFile
	fromFuse bool
	// spelledOut says that its changes are written with their bases and titles.
	spelledOut bool
	// errorf reports a fault at the repository's place in its manifest.
	errorf func(format string, args ...any) error
}

// Change is a merged change. A manifest needs to give only Head; [Source.Changes] fills in the rest.
type Change struct {
	// ID names the change in scorecards: the repository's name, @ and the start of Head.
	ID    string
	Head  string
	Base  string
	Title string
	Pull
	Annotations
	// Files are the source files that the change touches.
	Files []git.FileChange
	// ReadingSet are the files that a reviewer must read beside those, if the corpus says.
	ReadingSet []string
	// Absent says why the change cannot be read from the copy at hand.
	Absent string
	// Instance is set for a SWE-bench instance. Faulty says that it is absent because a patch of its own does not apply.
	Instance *proto.Instance
	Faulty   bool

	// paths are the source files as another program's file lists them.
	paths []string
	// errorf reports a fault at the change's place in its file.
	errorf func(format string, args ...any) error
}

// Errorf reports a fault at the place of a change that a file lists.
func (c *Change) Errorf(format string, args ...any) error { return c.errorf(format, args...) }

// DefaultExtensions are the endings of source files unless a manifest says otherwise.
var DefaultExtensions = []string{".cs"}

// Names returns the repositories' names.
func (c *Corpus) Names() []string {
	names := make([]string, len(c.Repos))
	for i, r := range c.Repos {
		names[i] = r.Name
	}
	return names
}

// Pick returns the repositories that a name stands for: one, or those of a slice.
// For an unknown name it returns none, and a suggestion.
func (c *Corpus) Pick(name string) (repos []*Repo, suggestion string) {
	for _, r := range c.Repos {
		if r.Name == name || slices.Contains(c.Slices[name], r.Name) {
			repos = append(repos, r)
		}
	}
	if len(repos) == 0 {
		return nil, strict.Suggest(name, slices.AppendSeq(c.Names(), maps.Keys(c.Slices)))
	}
	return repos, ""
}

var remotePattern = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*://|^[\w.-]+@[\w.-]+:`)

// isRemote reports whether a repository's url names a server.
func isRemote(location string) bool {
	return remotePattern.MatchString(location) && !strings.HasPrefix(location, "file://")
}

// withoutCredential removes the user and password from an HTTP URL.
func withoutCredential(location string) string {
	u, err := url.Parse(location)
	switch {
	case !strings.HasPrefix(strings.ToLower(location), "http"):
		return location
	case err != nil: // as with a password that is not escaped
		return git.Redact(location)
	case u.User == nil:
		return location
	}
	u.User = nil
	return u.String()
}

// id names the repository's mirror without revealing where it is.
func (r *Repo) id() string { return proto.Hash(withoutCredential(r.URL))[:20] }

package corpus

import (
	"assay/internal/git"
	"assay/proto"
)

// Listing is a corpus with all that git says of its changes, for people and scripts to read.
type Listing struct {
	Repos []ListedRepo `json:"repos"`
}

// ListedRepo is a repository in a [Listing]. Its URL contains no credential.
type ListedRepo struct {
	Name       string         `json:"name"`
	URL        string         `json:"url"`
	Commit     string         `json:"commit"`
	Extensions []string       `json:"extensions"`
	Changes    []ListedChange `json:"changes"`
}

// ListedChange is a change in a [Listing].
type ListedChange struct {
	ID     string       `json:"id"`
	Commit string       `json:"commit"`
	Base   string       `json:"base"`
	Title  string       `json:"title"`
	Bucket string       `json:"bucket"`
	Files  []ListedFile `json:"files"`
	Absent string       `json:"absent,omitempty"`
	Pull
	Annotations
}

// ListedFile is a source file that a change created, deleted, renamed or modified.
type ListedFile struct {
	Path   string `json:"path"`
	Status string `json:"status"`
	From   string `json:"from,omitempty"`
}

// Listing describes a corpus whose changes have been read.
func (c *Corpus) Listing() Listing {
	listing := Listing{Repos: []ListedRepo{}}
	for _, r := range c.Repos {
		repo := ListedRepo{r.Name, withoutCredential(r.URL), r.Commit, r.Extensions, []ListedChange{}}
		for _, change := range r.Changes {
			listed := ListedChange{change.ID, change.Head, change.Base, change.Title, Bucket(change.Title), []ListedFile{},
				change.Absent, change.Pull, change.Annotations}
			for _, f := range change.Files {
				listed.Files = append(listed.Files, listedFile(f))
			}
			repo.Changes = append(repo.Changes, listed)
		}
		listing.Repos = append(listing.Repos, repo)
	}
	return listing
}

func listedFile(f git.FileChange) ListedFile {
	file := ListedFile{Path: proto.Text(f.Path()), Status: "modified"}
	switch {
	case f.Old == "":
		file.Status = "created"
	case f.New == "":
		file.Status = "deleted"
	case f.Old != f.New:
		file.Status, file.From = "renamed", proto.Text(f.Old)
	}
	return file
}

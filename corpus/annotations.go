package corpus

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay/internal/strict"
	"assay/proto"
)

// Annotations are what a manifest says of a change that git cannot.
type Annotations struct {
	// Kind is [proto.TaskBug] or [proto.TaskNewAPI], and VerifySeconds how long verifying took, when it was last verified.
	Kind          string  `yaml:"kind,omitempty" json:"kind,omitempty"`
	VerifySeconds float64 `yaml:"verify_seconds,omitempty" json:"verify_seconds,omitempty"`
	// Statement describes the behaviour wanted, as an issue would. StatementBy says who wrote it.
	Statement   string `yaml:"statement,omitempty" json:"statement,omitempty"`
	StatementBy string `yaml:"statement_by,omitempty" json:"statement_by,omitempty"`
}

// read checks and tidies what a manifest gives. author is the file's own statement_by.
func (a Annotations) read(doc *strict.Doc, at strict.Place, author string) (Annotations, error) {
	a.Kind, a.Statement = strings.ToLower(strings.TrimSpace(a.Kind)), strings.TrimSpace(proto.Text(a.Statement))
	a.StatementBy = proto.Text(cmp.Or(strings.TrimSpace(a.StatementBy), strings.TrimSpace(author)))
	if a.Statement == "" {
		a.StatementBy = ""
	}
	kinds := []string{proto.TaskBug, proto.TaskNewAPI}
	switch {
	case a.Kind != "" && !slices.Contains(kinds, a.Kind):
		return a, doc.Errorf(at.In("kind"), "unknown kind %q; %s", a.Kind, strict.Suggest(a.Kind, kinds))
	case a.VerifySeconds < 0:
		return a, doc.Errorf(at.In("verify_seconds"), "verify_seconds is a time, so it cannot be %v", a.VerifySeconds)
	}
	return a, nil
}

// annotate gives mined changes what the manifest says of the same commits.
func (s *Source) annotate(ctx context.Context, mined []Change) error {
	listed := slices.DeleteFunc(slices.Clone(s.Repo.Changes), func(c Change) bool { return c.Annotations == Annotations{} })
	if len(listed) == 0 {
		return nil
	}
	heads := make([]string, len(listed))
	for i, c := range listed {
		heads[i] = c.Head
	}
	ids, err := s.Git.Resolve(ctx, heads...)
	for i := range mined {
		if at := slices.Index(ids, mined[i].Head); at >= 0 {
			mined[i].Annotations = listed[at].Annotations
		}
	}
	return err
}

// soleAuthor returns who wrote all of the corpus's statements, or "" if they differ.
func (c *Corpus) soleAuthor() string {
	var authors []string
	for _, r := range c.Repos {
		for _, change := range r.Changes {
			if change.Statement != "" {
				authors = append(authors, change.StatementBy)
			}
		}
	}
	authors = slices.Compact(authors)
	if len(authors) != 1 {
		return ""
	}
	return authors[0]
}

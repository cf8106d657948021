package corpus

import (
	"context"
	"fmt"
	"slices"

	"assay/internal/git"
	"assay/proto"
)

// Rules say which commits mining keeps.
type Rules struct {
	// Depth is how many first-parent commits are looked at, from the pinned one back.
	Depth int
	// Limit is how many changes are kept for one repository.
	Limit int
	// MinFiles and MaxFiles bound how many source files a change touches.
	MinFiles, MaxFiles int
	// WithTests keeps only changes to both tests and other source.
	WithTests bool
}

// DefaultRules are those for a repository whose manifest lists no changes.
var DefaultRules = Rules{Depth: 200, Limit: 10, MinFiles: 2, MaxFiles: 25}

// Mine picks changes from the history of the pinned commit, newest first.
func (s *Source) Mine(ctx context.Context, rules Rules) ([]Change, error) {
	if s.Pinned == "" && s.Repo.Commit == "" {
		return nil, s.Repo.errorf("repo %q: cannot mine, because %s has no commits on its default branch", s.Repo.Name, withoutCredential(s.Repo.URL))
	} else if s.Pinned == "" {
		return nil, s.Repo.errorf("repo %q: cannot mine, because %s has no commit %s; fetch it, or correct commit:",
			s.Repo.Name, s.Git, s.Repo.Commit)
	}
	commits, err := s.Git.FirstParents(ctx, s.Pinned, rules.Depth)
	if err != nil {
		return nil, fmt.Errorf("mine %s: %w", s.Repo.Name, err)
	}
	changes := []Change{}
	for _, commit := range commits {
		if len(changes) == rules.Limit || len(commit.Parents) == 0 {
			break
		}
		c := Change{ID: s.changeID(commit.ID), Head: commit.ID, Base: commit.Parents[0]}
		if c.Title, err = s.title(ctx, commit); err != nil {
			return nil, fmt.Errorf("mine %s: %w", s.Repo.Name, err)
		}
		if IsMaintenance(c.Title) {
			continue
		}
		if c.Files, err = s.sourceFiles(ctx, c.Base, c.Head); err != nil {
			return nil, fmt.Errorf("mine %s: %w", s.Repo.Name, err)
		}
		if rules.keep(c.Files) {
			changes = append(changes, c)
		}
	}
	return changes, nil
}

func (r Rules) keep(files []git.FileChange) bool {
	isTest := func(f git.FileChange) bool { return proto.IsTestPath(f.Path()) }
	isCode := func(f git.FileChange) bool { return !isTest(f) }
	return len(files) >= r.MinFiles && len(files) <= r.MaxFiles &&
		(!r.WithTests || (slices.ContainsFunc(files, isTest) && slices.ContainsFunc(files, isCode)))
}

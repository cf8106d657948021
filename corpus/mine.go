package corpus

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"assay/corpus/github"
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
	// WithTests keeps only what could be a task of the loop suite: changes to both tests and other source, whose titles say something.
	WithTests bool
	// Since, unless zero, ends the walk at the first older commit.
	Since time.Time
	// GitHub, if set, is asked for the pull request of each change whose files pass.
	GitHub *github.Repo
}

// DefaultRules are those for a repository whose manifest lists no changes.
var DefaultRules = Rules{Depth: 200, Limit: 10, MinFiles: 2, MaxFiles: 25}

// Mine picks changes from the history of the pinned commit, newest first.
func (s *Source) Mine(ctx context.Context, rules Rules) ([]Change, error) {
	start, err := s.newest(ctx)
	if err != nil {
		return nil, err
	}
	commits, err := s.Git.FirstParents(ctx, start, rules.Depth, rules.Since)
	if err != nil {
		return nil, fmt.Errorf("mine %s: %w", s.Repo.Name, err)
	}
	changes := []Change{}
	for _, commit := range commits {
		if len(changes) == rules.Limit || len(commit.Parents) == 0 {
			break
		}
		c, kept, err := s.consider(ctx, rules, commit)
		if err != nil {
			return nil, fmt.Errorf("mine %s: %w", s.Repo.Name, err)
		} else if kept {
			changes = append(changes, c)
		}
	}
	return changes, s.annotate(ctx, changes)
}

// consider reads a commit as a change, for as long as the rules may still keep it.
func (s *Source) consider(ctx context.Context, rules Rules, commit git.Commit) (c Change, kept bool, err error) {
	c = Change{ID: s.changeID(commit.ID), Head: commit.ID, Base: commit.Parents[0]}
	c.Title, err = s.title(ctx, commit)
	if err != nil || (rules.GitHub == nil && !rules.keepTitle(c.Title)) {
		return c, false, err
	}
	c.Files, err = s.sourceFiles(ctx, c.Base, c.Head)
	if err != nil || !rules.keep(c.Files) {
		return c, false, err
	}
	if rules.GitHub != nil {
		err = c.addPull(ctx, rules.GitHub, commit)
	}
	return c, rules.keepTitle(c.Title), err
}

// newest returns the pinned commit or, if the copy lacks it, the newest listed change that it has.
func (s *Source) newest(ctx context.Context) (string, error) {
	if s.Pinned != "" {
		return s.Pinned, nil
	}
	heads := []string{cmp.Or(s.Repo.Commit, "HEAD")}
	for _, c := range s.Repo.Changes {
		heads = append(heads, c.Head)
	}
	ids, err := s.Git.Resolve(ctx, heads...)
	ids = slices.DeleteFunc(ids, func(id string) bool { return id == "" })
	switch {
	case err != nil:
		return "", err
	case len(ids) > 0:
		out, err := s.Git.Filter(ctx, ids, "rev-list", "--stdin", "--no-walk=sorted")
		newest, _, _ := strings.Cut(out, "\n")
		return newest, err
	case s.Repo.Commit == "":
		return "", s.Repo.errorf("repo %q: cannot mine, because %s has no commits on its default branch",
			s.Repo.Name, withoutCredential(s.Repo.URL))
	}
	return "", s.Repo.errorf("repo %q: cannot mine, because %s has no commit %s; fetch it, or correct commit:",
		s.Repo.Name, s.Git, s.Repo.Commit)
}

// testFolder matches the test projects that [proto.IsTestPath] misses, such as Shop.Test and UnitTests.
var testFolder = regexp.MustCompile(`(?:Tests?|Specs)/`)

func (r Rules) keepTitle(title string) bool {
	return !IsMaintenance(title) && !(r.WithTests && SaysNothing(title))
}

func (r Rules) keep(files []git.FileChange) bool {
	isTest := func(f git.FileChange) bool { return proto.IsTestPath(f.Path()) || testFolder.MatchString(f.Path()) }
	isCode := func(f git.FileChange) bool { return !isTest(f) }
	return len(files) >= r.MinFiles && len(files) <= r.MaxFiles &&
		(!r.WithTests || (slices.ContainsFunc(files, isTest) && slices.ContainsFunc(files, isCode)))
}

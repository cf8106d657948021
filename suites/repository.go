package suites

import (
	"context"
	"fmt"
	"slices"

	"assay/corpus"
	"assay/internal/git"
	"assay/proto"
)

// Repository is a source with what has been read from it, for all suites to share.
// One goroutine uses it at a time.
type Repository struct {
	*corpus.Source
	// Spec is the repository as its tasks name it.
	Spec    *proto.Repo
	Locator corpus.Locator

	read  []corpus.Change
	byID  map[string]*corpus.Change
	trees map[string]*Tree
	// Needed are the commits that workers must have.
	Needed []string
}

// allChanges reads the changes once.
func (r *Repository) allChanges(ctx context.Context) ([]corpus.Change, error) {
	if r.byID == nil {
		var err error
		r.read, err = r.Changes(ctx)
		if err != nil {
			return nil, err
		}
		r.byID = map[string]*corpus.Change{}
		for i := range r.read {
			r.byID[r.read[i].ID] = &r.read[i]
		}
	}
	return r.read, nil
}

// Change returns the change behind a task, once the changes are read, or nil.
func (r *Repository) Change(id string) *corpus.Change { return r.byID[id] }

// Tree is the files of a commit.
type Tree struct {
	Entries []git.Entry // sorted by path
	// Lacks is a file whose contents the copy does not have.
	Lacks string
}

// Has reports whether the tree contains a path.
func (t *Tree) Has(path string) bool {
	return slices.ContainsFunc(t.Entries, func(e git.Entry) bool { return e.Path == path })
}

// treesKept bounds the listings in memory; tasks that share a tree follow each other.
const treesKept = 32

// Tree lists a commit.
func (r *Repository) Tree(ctx context.Context, commit string) (*Tree, error) {
	if t, ok := r.trees[commit]; ok {
		return t, nil
	}
	entries, err := r.Git.Tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	missing, err := r.Git.Missing(ctx, entries)
	if err != nil {
		return nil, err
	}
	t := &Tree{Entries: entries}
	if len(missing) > 0 {
		t.Lacks = proto.Text(missing[0].Path)
	}
	if r.trees == nil || len(r.trees) == treesKept {
		r.trees = map[string]*Tree{}
	}
	r.trees[commit] = t
	return t, nil
}

// Need notes that workers must check a commit out for the task, or skips the task if they could not.
func (r *Repository) Need(ctx context.Context, t *proto.Task, commit string) error {
	tree, err := r.Tree(ctx, commit)
	if err != nil {
		return err
	}
	if tree.Lacks != "" {
		t.Skip = &proto.Skip{Reason: proto.ReasonTreeMissing,
			Detail: fmt.Sprintf("the copy of %s lacks the contents of %s at %.10s", r.Repo.Name, tree.Lacks, commit)}
	} else if !slices.Contains(r.Needed, commit) {
		r.Needed = append(r.Needed, commit)
	}
	return nil
}

package plan

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"assay/corpus"
	"assay/internal/git"
	"assay/proto"
)

// repository is a source with what has been read from it, for all suites to share.
// One goroutine uses it at a time.
type repository struct {
	*corpus.Source
	proto   *proto.Repo
	locator corpus.Locator

	read  []corpus.Change
	byID  map[string]*corpus.Change
	trees map[string]*tree
	// needed are the commits that workers must have.
	needed []string
}

func (r *repository) changes(ctx context.Context) ([]corpus.Change, error) {
	if r.byID == nil {
		var err error
		if r.read, err = r.Changes(ctx); err != nil {
			return nil, err
		}
		r.byID = map[string]*corpus.Change{}
		for i := range r.read {
			r.byID[r.read[i].ID] = &r.read[i]
		}
	}
	return r.read, nil
}

func (r *repository) change(id string) *corpus.Change { return r.byID[id] }

// tree is the files of a commit.
type tree struct {
	entries []git.Entry // sorted by path
	// lacks is a file whose contents the copy does not have.
	lacks string
}

func (t *tree) has(path string) bool {
	return slices.ContainsFunc(t.entries, func(e git.Entry) bool { return e.Path == path })
}

// treesKept bounds the listings in memory; tasks that share a tree follow each other.
const treesKept = 32

func (r *repository) tree(ctx context.Context, commit string) (*tree, error) {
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
	t := &tree{entries: entries}
	if len(missing) > 0 {
		t.lacks = proto.Text(missing[0].Path)
	}
	if r.trees == nil || len(r.trees) == treesKept {
		r.trees = map[string]*tree{}
	}
	r.trees[commit] = t
	return t, nil
}

// need notes that workers must check a commit out for the task, or skips the task if they could not.
func (r *repository) need(ctx context.Context, t *proto.Task, commit string) error {
	tree, err := r.tree(ctx, commit)
	if err != nil {
		return err
	}
	if tree.lacks != "" {
		t.Skip = &proto.Skip{Reason: proto.ReasonTreeMissing,
			Detail: fmt.Sprintf("the copy of %s lacks the contents of %s at %.10s", r.Repo.Name, tree.lacks, commit)}
	} else if !slices.Contains(r.needed, commit) {
		r.needed = append(r.needed, commit)
	}
	return nil
}

// ship stores the needed commits and their submodules, unless workers can clone them.
func (r *repository) ship(ctx context.Context, store Store, mirrors git.Mirrors) (err error) {
	if len(r.needed) == 0 {
		return nil
	}
	if !r.Public {
		if r.proto.Bundle, err = bundle(ctx, store, r.Git, r.proto, r.needed); err != nil {
			return err
		}
	}
	return r.shipSubmodules(ctx, store, mirrors)
}

// bundle returns a stored pack that holds the commits, storing one if there is none.
func bundle(ctx context.Context, store Store, from git.Repo, repo *proto.Repo, commits []string) (string, error) {
	blob, err := store.FindBundle(ctx, repo.Id, commits)
	if err != nil || blob != "" {
		return blob, err
	}
	if blob, err = put(ctx, store, func(w io.Writer) error { return from.Pack(ctx, commits, w) }); err != nil {
		return "", fmt.Errorf("ship %s (a shallow clone needs `git fetch --unshallow` first): %w", repo.Name, err)
	}
	return blob, store.AddBundle(ctx, repo.Id, blob, commits)
}

// put stores what write produces, by way of a file, since it may be larger than memory.
func put(ctx context.Context, store Store, write func(io.Writer) error) (string, error) {
	file, err := os.CreateTemp("", "assay-blob-")
	if err != nil {
		return "", err
	}
	defer file.Close()
	if err := os.Remove(file.Name()); err != nil { // now, so that a kill leaves nothing
		return "", err
	}
	if err := write(file); err != nil {
		return "", err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	return store.PutBlob(ctx, file)
}

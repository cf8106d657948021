package git

import (
	"context"
	"fmt"
	"io"
	"strings"
)

// Index is a list of files from which a repository makes a tree.
type Index struct {
	Repo Repo
	// File is an absolute path, or empty for the repository's own index.
	File string
}

// Do runs a command on the index and returns what it prints.
func (ix Index) Do(ctx context.Context, in io.Reader, args ...string) (string, error) {
	c := Cmd{Args: args, Stdin: in}
	if ix.File != "" {
		c.Env = []string{"GIT_INDEX_FILE=" + ix.File}
	}
	return ix.Repo.Capture(ctx, c)
}

// Reset makes the index that of a commit.
func (ix Index) Reset(ctx context.Context, commit string) error {
	_, err := ix.Do(ctx, nil, "read-tree", commit)
	return err
}

// Apply applies a patch to the index alone.
func (ix Index) Apply(ctx context.Context, patch io.Reader, options ...string) error {
	_, err := ix.Do(ctx, patch, append([]string{"apply", "--cached", "--whitespace=nowarn"}, options...)...)
	return err
}

// Update removes paths, and adds entries in place of whatever is in their way.
func (ix Index) Update(ctx context.Context, remove []string, add []Entry) error {
	var records []string
	for _, name := range remove {
		records = append(records, fmt.Sprintf("0 %040d\t%s", 0, name))
	}
	for _, e := range add {
		records = append(records, e.Mode+" "+e.ID+"\t"+e.Path)
	}
	if len(records) == 0 {
		return nil
	}
	_, err := ix.Do(ctx, Records(records), "update-index", "-z", "--index-info")
	return err
}

// WriteTree stores the index as a tree, and returns its id.
func (ix Index) WriteTree(ctx context.Context) (string, error) {
	tree, err := ix.Do(ctx, nil, "write-tree")
	return strings.TrimSpace(tree), err
}

// Store stores a file's contents exactly as they are, and returns their id.
func (r Repo) Store(ctx context.Context, contents io.Reader) (string, error) {
	id, err := r.Capture(ctx, Cmd{Args: []string{"hash-object", "-w", "--stdin"}, Stdin: contents})
	return strings.TrimSpace(id), err
}

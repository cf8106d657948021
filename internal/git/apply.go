package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ErrNotApplied is wrapped by the error for a patch that neither git nor GNU patch can apply.
var ErrNotApplied = errors.New("does not apply")

// leniencies are tried in turn. A patch that has been through a data set or a model often has lost
// its carriage returns, is wrong about its outer lines of context, or was made from an older commit.
var leniencies = [][]string{nil, {"--ignore-whitespace"}, {"--ignore-whitespace", "-C1"}, {"--3way"}}

// Patched stores the tree that a patch from elsewhere makes of a commit, and returns its id.
// It takes what SWE-bench's harness takes.
func (r Repo) Patched(ctx context.Context, commit, patch string) (string, error) {
	dir, err := os.MkdirTemp("", "assay-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	ix := Index{r, filepath.Join(dir, "index")}
	if strings.TrimSpace(patch) == "" {
		err = ix.Reset(ctx, commit)
	} else {
		err = ix.applyLeniently(ctx, commit, repaired(patch))
	}
	if err != nil {
		return "", err
	}
	tree, err := ix.Do(ctx, nil, "write-tree", "--missing-ok")
	return strings.TrimSpace(tree), err
}

func (ix Index) applyLeniently(ctx context.Context, commit, patch string) error {
	var refusal error
	for _, options := range leniencies {
		if err := ix.Reset(ctx, commit); err != nil {
			return err
		}
		err := ix.Apply(ctx, strings.NewReader(patch), options...)
		if !Refused(err) {
			return err
		}
		refusal = cmp.Or(refusal, err)
	}
	if err := ix.applyWithFuzz(ctx, commit, patch); !Refused(err) {
		return err
	}
	// GNU patch fails on the parts that the commit has already, though it applies the others.
	if err := ix.Apply(ctx, strings.NewReader(patch), "--check", "--reverse"); !Refused(err) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrNotApplied, refusal)
}

// repaired undoes what trimming a patch, or saving it on Windows, does to it.
func repaired(patch string) string {
	if header, _, _ := strings.Cut(patch, "\n"); strings.HasSuffix(header, "\r") {
		patch = strings.ReplaceAll(patch, "\r\n", "\n")
	}
	return strings.TrimSuffix(patch, "\n") + "\n"
}

// Child stores a commit whose id depends on its tree, parent and message alone.
func (r Repo) Child(ctx context.Context, parent, tree, message string) (string, error) {
	var env []string
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env = append(env, role+"_NAME=Assay", role+"_EMAIL=assay@localhost", role+"_DATE=1704110400 +0000")
	}
	id, err := r.Capture(ctx, Cmd{Args: []string{"commit-tree", "-p", parent, "-m", message, tree}, Env: env})
	return strings.TrimSpace(id), err
}

// Borrowing lets write add to a mirror that reads another repository's objects, and never changes that one.
func (m Mirrors) Borrowing(ctx context.Context, id string, from Repo, write func(Repo) error) (Repo, error) {
	objects, err := from.Output(ctx, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return "", err
	}
	return m.update(ctx, id, func(r Repo) error {
		// Another command may be reading the mirror, so the file is never seen half written.
		file := filepath.Join(string(r), "objects", "info", "alternates")
		if err := errors.Join(os.WriteFile(file+".new", []byte(objects), 0o600), os.Rename(file+".new", file)); err != nil {
			return err
		}
		return write(r)
	})
}

package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"assay/internal/git"
	"assay/proto"
	"assay/worker/sandbox"
)

// Patch is a git binary diff and the files that it touches, sorted. A rename is a deletion and a new file.
type Patch struct {
	Diff []byte
	// Files are valid UTF-8, whatever their names are. Only Diff has the names exactly.
	Files []string
	// LeftOut is what a captured workspace contained besides. [Baseline.Redo] does not need it.
	LeftOut []*proto.Omission
}

// RealPatch returns the task's real change, as a patch against the task's commit. An instance's has no test patch.
func (m *Manager) RealPatch(ctx context.Context, task *proto.Task) (*Patch, error) {
	mirror, err := m.Mirror(ctx, task.Repo, task.Commit, task.Change.GetHead())
	if err != nil {
		return nil, err
	}
	return diff(ctx, mirror, task.Commit, cmp.Or(task.Change.GetInstance().GetFix(), task.Change.GetHead()))
}

// ForeignPatch returns a patch that was made elsewhere as one that applies exactly to the task's commit.
// The error is an [EditError] if it does not apply at all.
func (m *Manager) ForeignPatch(ctx context.Context, task *proto.Task, patch string) (*Patch, error) {
	stage, err := m.stageFor(ctx, task)
	if err != nil {
		return nil, err
	}
	defer stage.close()
	tree, err := stage.Patched(ctx, task.Commit, patch)
	if errors.Is(err, git.ErrNotApplied) {
		return nil, &EditError{"the patch " + proto.Text(err.Error())}
	} else if err != nil {
		return nil, err
	}
	return diff(ctx, stage.Repo, task.Commit, tree)
}

// PortablePatch writes a patch against the task's commit as UTF-8, which is all that JSON can contain.
// Each file whose lines are not UTF-8 is given in git's binary form. The error is an [EditError] if that is too large.
func (m *Manager) PortablePatch(ctx context.Context, task *proto.Task, patch []byte) ([]byte, error) {
	stage, err := m.stageFor(ctx, task)
	if err != nil {
		return nil, err
	}
	defer stage.close()
	tree, err := stage.Patched(ctx, task.Commit, string(patch))
	if err != nil {
		return nil, err
	}
	if err := stage.write(".git/info/attributes", []byte("* -diff\n"), 0o644); err != nil {
		return nil, err
	}
	binary, err := diff(ctx, stage.Repo, task.Commit, tree)
	if err != nil {
		return nil, err
	}
	// No line of a file's contents can look like a header, since each has a mark before it.
	header := []byte("\ndiff --git ")
	parts, binaryParts := bytes.Split(patch, header), bytes.Split(binary.Diff, header)
	if len(parts) != len(binaryParts) {
		return binary.Diff, nil
	}
	for i, part := range parts {
		if !utf8.Valid(part) {
			parts[i] = binaryParts[i]
		}
	}
	return bytes.Join(parts, header), nil
}

func diff(ctx context.Context, repo git.Repo, from, to string) (*Patch, error) {
	names, err := repo.Output(ctx, "diff-tree", "-r", "-z", "--name-only", from, to)
	if err != nil {
		return nil, err
	}
	out := &sandbox.Capped{Limit: maxEditBytes}
	err = repo.Run(ctx, git.Cmd{Args: []string{"diff-tree", "-r", "--patch", "--binary", "--full-index", from, to}, Stdout: out})
	if out.Cut() {
		return nil, tooLarge("its patch is over %d MB", maxEditBytes>>20)
	} else if err != nil {
		return nil, err
	}
	patch := &Patch{Diff: out.Bytes()}
	for _, name := range git.Fields(names) {
		patch.Files = append(patch.Files, proto.Text(name))
	}
	return patch, nil
}

// Apply applies a patch to a checkout of the task's commit in which nothing has run or been changed.
// The error is an [EditError] if the patch does not apply.
func (m *Manager) Apply(ctx context.Context, task *proto.Task, patch []byte, dir string) error {
	if len(patch) == 0 {
		return nil
	}
	return m.rewrite(ctx, task.Repo, cmp.Or(task.Change.GetHead(), task.Commit), dir, func(ix git.Index) (string, error) {
		err := ix.Apply(ctx, bytes.NewReader(patch))
		if git.Refused(err) {
			return "", &EditError{"the patch does not apply: " + proto.Text(err.Error())}
		} else if err != nil {
			return "", err
		}
		return ix.WriteTree(ctx)
	})
}

// Lay makes files and folders of a checkout exactly what they are in another commit: what that commit
// lacks is deleted. It may follow [Manager.Apply], but nothing may have run in the checkout.
// No other contents of that commit reach it.
func (m *Manager) Lay(ctx context.Context, repo *proto.Repo, commit string, paths []string, dir string) error {
	mirror, err := m.Mirror(ctx, repo, commit)
	if err != nil {
		return err
	}
	entries, err := mirror.Tree(ctx, commit)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e git.Entry) bool { return !within(e.Path, paths) })
	if err := mirror.PackContents(ctx, entries, filepath.Join(dir, ".git", "objects", "pack")); err != nil {
		return err
	}
	return m.rewrite(ctx, repo, commit, dir, func(ix git.Index) (string, error) {
		present, err := ix.Do(ctx, nil, "ls-files", "-z")
		if err != nil {
			return "", err
		}
		replaced := slices.DeleteFunc(git.Fields(present), func(name string) bool { return !within(name, paths) })
		if err := ix.Update(ctx, replaced, entries); err != nil {
			return "", err
		}
		return ix.WriteTree(ctx)
	})
}

// within reports whether a file is one of the paths, or lies under one. Both are compared as
// [Patch] lists them, so that a name which is not UTF-8 is found too.
func within(name string, paths []string) bool {
	name = proto.Text(name)
	return slices.ContainsFunc(paths, func(p string) bool {
		p = path.Clean(proto.Text(p))
		return p == "." || name == p || strings.HasPrefix(name, p+"/")
	})
}

// rewrite moves a trusted checkout to the tree that change makes from a copy of its index.
// Only git's checkout touches the files, and it replaces a link where it would have to write through one.
// A submodule that the change moves is filled if the commit given pins it there too.
func (m *Manager) rewrite(ctx context.Context, repo *proto.Repo, commit, dir string, change func(git.Index) (string, error)) error {
	draft, err := filepath.Abs(filepath.Join(dir, ".git", "draft"))
	if err != nil {
		return err
	}
	current, err := os.ReadFile(filepath.Join(dir, ".git", "index"))
	if err == nil {
		err = os.WriteFile(draft, current, 0o600)
	}
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	tree, err := change(git.Index{Repo: git.Repo(dir), File: draft})
	if err != nil {
		return err
	}
	pins, err := clearMovedSubmodules(ctx, dir, tree)
	if err != nil {
		return err
	}
	if _, err := git.Repo(dir).Output(ctx, "read-tree", "--reset", "-u", tree); err != nil || len(pins) == 0 {
		return err
	}
	mirror, err := m.Mirror(ctx, repo, commit)
	if err != nil {
		return err
	}
	return m.fillSubmodules(ctx, repo, mirror, commit, dir, pins)
}

package workspace

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"assay/proto"
)

// Redo makes an edit again that was captured in another workspace with this baseline. An arm's index
// commands have run here, so git applies the patch in a checkout of its own and the files are copied.
// The error is an [EditError] if the workspace then does not show that same edit.
func (b *Baseline) Redo(ctx context.Context, task *proto.Task, patch *Patch) error {
	if len(patch.Diff) == 0 {
		return nil
	}
	clean, err := b.manager.Scratch(ctx)
	if err != nil {
		return err
	}
	defer clean.Close()
	if err := b.manager.Checkout(ctx, task.Repo, task.Commit, clean.Work()); err != nil {
		return err
	}
	if err := b.manager.Apply(ctx, task, patch.Diff, clean.Work()); err != nil {
		return err
	}
	if err := copyFiles(clean.Work(), b.dir, patch.Files); err != nil {
		return err
	}
	again, err := b.Capture(ctx)
	if err == nil && !bytes.Equal(again.Diff, patch.Diff) {
		return &EditError{"the edit comes out differently in this workspace"}
	}
	return err
}

// copyFiles makes the named files of one folder what they are in another, where some may be absent.
func copyFiles(from, to string, names []string) error {
	root, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer root.Close()
	// All go first, since a file may take a folder's place. One that stays shows in the capture.
	for _, name := range names {
		_ = root.RemoveAll(name)
	}
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !wanted[name] {
			return err
		}
		info, err := entry.Info()
		if err = errors.Join(err, root.MkdirAll(path.Dir(name), 0o755)); err != nil {
			return err
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			target, err := os.Readlink(filepath.Join(from, name))
			return errors.Join(err, root.Symlink(target, name))
		}
		data, err := os.ReadFile(filepath.Join(from, name))
		return errors.Join(err, root.WriteFile(name, data, info.Mode().Perm()))
	})
}

package workspace

import (
	"bytes"
	"context"
	"errors"
	"path"
	"strings"

	"assay/internal/git"
	"assay/proto"
)

// redone is an edit that was made again. Its files stay part of the edit whatever the ignore rules say, since
// the index to which the subject may have added them is not brought back.
type redone struct {
	diff    []byte
	files   map[string]redoneFile
	folders map[string]bool
}

// redoneFile is a file as it was written, and as the patch has it. Attributes may not lead from the one back to the other.
type redoneFile struct {
	file
	git.Entry
}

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
	changed, err := stagedChanges(ctx, git.Repo(clean.Work()))
	if err != nil {
		return err
	}
	b.redone = redone{patch.Diff, map[string]redoneFile{}, map[string]bool{}}
	if err := b.copyFrom(clean.Work(), changed); err != nil {
		return err
	}
	again, err := b.Capture(ctx)
	if err == nil && !bytes.Equal(again.Diff, patch.Diff) {
		return &EditError{"the edit comes out differently in this workspace"}
	}
	return err
}

const modeAbsent = "000000"

// stagedChanges lists how a trusted checkout's index differs from its commit, with the exact names.
func stagedChanges(ctx context.Context, repo git.Repo) (changed []git.Entry, err error) {
	out, err := repo.Output(ctx, "diff-index", "--cached", "--raw", "-z", "HEAD")
	for fields := git.Fields(out); len(fields) >= 2 && err == nil; fields = fields[2:] {
		meta := strings.Fields(fields[0]) // the modes before and after, then the ids
		changed = append(changed, git.Entry{Mode: meta[1], ID: meta[3], Path: fields[1]})
	}
	return changed, err
}

// copyFrom makes the changed files of the workspace what they are in another folder.
func (b *Baseline) copyFrom(dir string, changed []git.Entry) error {
	from, err := openUntrusted(dir)
	if err != nil {
		return errors.New(err.Error()) // no subject has had either folder, so none is to blame
	}
	defer from.root.Close()
	to, err := openUntrusted(b.dir)
	if err != nil {
		return errors.New(err.Error())
	}
	defer to.root.Close()
	// All go first, since a file may take a folder's place.
	for _, e := range changed {
		info, err := to.find(e.Path)
		if info != nil {
			err = to.root.RemoveAll(e.Path)
		}
		if err != nil {
			return err
		}
	}
	for _, e := range changed {
		if e.Mode == modeAbsent || e.IsSubmodule() {
			continue
		}
		f, err := copyFile(from, to, e.Path)
		if err != nil {
			return err
		}
		b.redone.files[e.Path] = redoneFile{f, e}
		addFolders(b.redone.folders, e.Path)
	}
	return nil
}

func copyFile(from, to *untrusted, name string) (file, error) {
	f, err := from.stat(name)
	if err != nil {
		return f, err
	}
	data, err := from.contents(name, f)
	err = errors.Join(err, to.root.MkdirAll(path.Dir(name), 0o755))
	if err != nil {
		return f, err
	}
	if f.mode == git.ModeLink {
		err = to.root.Symlink(string(data), name)
	} else {
		err = to.root.WriteFile(name, data, git.Permissions(f.mode))
	}
	if err != nil {
		return f, err
	}
	return to.summed(name, f)
}

package git

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"assay/internal/files"
)

// applyWithFuzz makes the index what GNU patch makes of a commit, even if that then fails. The program works in a
// folder of regular files that is no repository, and is told the format, so that it takes nothing for a script of ed.
func (ix Index) applyWithFuzz(ctx context.Context, commit, patch string) error {
	dir, format := filepath.Join(filepath.Dir(ix.File), "files"), "--unified"
	if strings.Contains(patch, "\n***************") && !strings.Contains(patch, "\n@@ ") {
		format = "--context"
	}
	before, err := ix.Repo.writeNamed(ctx, commit, patch, dir)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "patch", format, "--batch", "--forward", "--fuzz=5", "--strip=1", "--get=0",
		"--no-backup-if-mismatch", "--reject-file=-")
	cmd.Dir, cmd.Stdin, cmd.Env = dir, strings.NewReader(patch), []string{"LC_ALL=C", "TMPDIR=" + filepath.Dir(dir)}
	said, patchErr := cmd.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(patchErr, exec.ErrNotFound):
		return errors.New("git cannot apply the patch, and GNU patch, which is tried next, is not installed; install it, or put it on PATH")
	case patchErr != nil:
		patchErr = failure("patch", patchErr, strings.TrimSpace(string(said)))
	}
	if err := ix.Reset(ctx, commit); err != nil {
		return err
	}
	if err := ix.takeChanges(ctx, dir, before); err != nil {
		return err
	}
	return patchErr
}

// contents are a file's or a link's.
type contents struct{ mode, data string }

// writeNamed fills a new folder with the files of a commit that a patch may name, and returns them.
func (r Repo) writeNamed(ctx context.Context, commit, patch, dir string) (map[string]contents, error) {
	entries, err := r.Tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool {
		name := path.Base(e.Path)
		mayBeQuoted := strconv.QuoteToASCII(name) != `"`+name+`"`
		return !e.IsFile() || !filepath.IsLocal(e.Path) || !(mayBeQuoted || strings.Contains(patch, name))
	})
	written, failed := map[string]contents{}, os.Mkdir(dir, 0o700)
	err = r.Read(ctx, entries, func(e Entry, data []byte) {
		file := filepath.Join(dir, e.Path)
		written[e.Path] = contents{e.Mode, string(data)}
		failed = errors.Join(failed, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, data, Permissions(e.Mode)))
	})
	return written, errors.Join(err, failed)
}

// takeChanges puts into the index how a folder differs from what it contained before.
func (ix Index) takeChanges(ctx context.Context, dir string, before map[string]contents) error {
	var changed []Entry
	gone := maps.Clone(before)
	err := files.Walk(dir, func(file, name string, info fs.FileInfo) error {
		if info.IsDir() {
			return nil
		}
		delete(gone, name)
		mode, data, err := ReadEntry(file, info)
		if err != nil || before[name] == (contents{mode, string(data)}) {
			return err
		}
		id, err := ix.Repo.Store(ctx, bytes.NewReader(data))
		changed = append(changed, Entry{mode, id, name})
		return err
	})
	if err != nil {
		return err
	}
	return ix.Update(ctx, slices.Collect(maps.Keys(gone)), changed)
}

// ReadEntry returns a file's or a link's mode and contents, as git would store them.
func ReadEntry(file string, info fs.FileInfo) (mode string, data []byte, err error) {
	mode = ModeOf(info.Mode())
	if mode == ModeLink {
		target, err := os.Readlink(file)
		return mode, []byte(target), err
	}
	data, err = os.ReadFile(file)
	return mode, data, err
}

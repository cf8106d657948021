// Package workspace gives jobs their checkouts: a commit and its ancestors, and no other git object.
package workspace

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"assay/internal/files"
	"assay/internal/git"
	"assay/proto"
	"assay/worker/cache"
)

// Blobs is where bundles and arms' files come from.
type Blobs interface {
	CopyBlob(ctx context.Context, id string, w io.Writer) error
}

// Manager makes workspaces from a worker's mirrors.
type Manager struct {
	Mirrors    git.Mirrors
	Cache      *cache.Cache
	Blobs      Blobs
	ScratchDir string

	sealed sync.Map // the histories whose objects have been checked
}

// Mirror returns the worker's copy of a repository, with these commits in it. No subject can reach it.
func (m *Manager) Mirror(ctx context.Context, repo *proto.Repo, commits ...string) (mirror git.Repo, err error) {
	if repo.Bundle != "" {
		mirror, err = m.Mirrors.Unpacked(ctx, repo.Id, repo.Bundle, func(w io.Writer) error { return m.Blobs.CopyBlob(ctx, repo.Bundle, w) })
	} else {
		mirror, err = m.Mirrors.Fetched(ctx, repo.Id, repo.Url, commits)
	}
	if err != nil {
		return "", fmt.Errorf("mirror %s: %w", repo.Name, err)
	}
	return mirror, nil
}

// Checkout fills an empty folder with a commit, as a repository of its own that has no remote.
// Its submodules are checked out in the same way.
func (m *Manager) Checkout(ctx context.Context, repo *proto.Repo, commit, dir string) error {
	history, err := m.Cache.Get(ctx, "history-"+commit, func(gitDir string) error { return m.packHistory(ctx, repo, commit, gitDir) })
	if err == nil {
		defer history.Release()
		if history.Built { // each is as large as its repository, and quick to pack again
			m.Cache.Keep("history-", max(8, 2*runtime.NumCPU()))
		}
		// A copy, because a subject could write through a hard link.
		err = files.Copy(history.Dir, filepath.Join(dir, ".git"))
	}
	if err == nil {
		err = m.checkSealed(ctx, filepath.Join(dir, ".git"), commit)
		if err != nil {
			err = fmt.Errorf("the workspace could show more than its commit: %w; remove %s and its .done file", err, history.Dir)
		}
	}
	if err == nil {
		_, err = git.Repo(dir).Output(ctx, "read-tree", "--reset", "-u", "HEAD")
	}
	if _, absent := os.Lstat(filepath.Join(dir, ".gitmodules")); err == nil && absent == nil {
		err = m.fillSubmodules(ctx, repo, git.Repo(dir), commit, dir, nil)
	}
	if err != nil {
		return fmt.Errorf("check out %s at %.10s: %w", repo.Name, commit, err)
	}
	return nil
}

func (m *Manager) packHistory(ctx context.Context, repo *proto.Repo, commit, gitDir string) error {
	mirror, err := m.Mirror(ctx, repo, commit)
	if err != nil {
		return err
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--bare", "--template=", "--initial-branch=main"},
		{"config", "core.quotePath", "false"},
		{"config", "user.name", "Assay"},
		{"config", "user.email", "assay@localhost"},
		{"config", "core.bare", "false"},
	} {
		if _, err := git.Repo(gitDir).Output(ctx, args...); err != nil {
			return err
		}
	}
	if err := mirror.PackInto(ctx, []string{commit}, filepath.Join(gitDir, "objects", "pack")); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(gitDir, "refs", "heads", "main"), []byte(commit+"\n"), 0o644)
}

package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"assay/internal/git"
)

// A new checkout's repository has these files, one pack, and nothing else:
// no other ref, no alternate, no loose object, no hook.
var sealedFile = regexp.MustCompile(`^(HEAD|config|refs/heads/main|objects/pack/pack-[0-9a-f]+\.(pack|idx|rev))$`)

var sealedSection = regexp.MustCompile(`^\[(core|user)\]$`)

// checkSealed makes sure that a repository, which no subject has had yet, contains its commit and that
// commit's ancestors and nothing that leads anywhere else.
func (m *Manager) checkSealed(ctx context.Context, gitDir, commit string) error {
	packs := sha256.New()
	err := fs.WalkDir(os.DirFS(gitDir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !entry.Type().IsRegular() || !sealedFile.MatchString(name) {
			return fmt.Errorf("it contains .git/%s", name)
		}
		if strings.HasSuffix(name, ".pack") {
			name = strings.TrimSuffix(name, "pack") + "idx" // which lists its objects, and must be there
		} else if strings.HasPrefix(name, "objects/") {
			return nil
		}
		data, err := os.ReadFile(filepath.Join(gitDir, name))
		if err != nil {
			return err
		}
		if strings.HasSuffix(name, ".idx") {
			packs.Write(data)
		} else if !plainText(name, string(data), commit) {
			return fmt.Errorf(".git/%s points elsewhere", name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	// Walking a long history is the slow part, and the same packs give the same answer.
	key := commit + string(packs.Sum(nil))
	if _, known := m.sealed.Load(key); known {
		return nil
	}
	if err := checkObjects(ctx, git.Repo(gitDir), commit); err != nil {
		return err
	}
	m.sealed.Store(key, true)
	return nil
}

func plainText(name, text, commit string) bool {
	switch name {
	case "HEAD":
		return text == "ref: refs/heads/main\n"
	case "config":
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if strings.HasPrefix(line, "[") && !sealedSection.MatchString(line) {
				return false
			}
		}
		return true
	}
	return text == commit+"\n"
}

// checkObjects counts: the commit's objects are among all, so equal numbers mean equal sets.
func checkObjects(ctx context.Context, repo git.Repo, commit string) error {
	reachable, err := repo.Output(ctx, "rev-list", "--objects", "--no-object-names", "--missing=allow-any", commit)
	if err != nil {
		return err
	}
	all, err := repo.Output(ctx, "cat-file", "--batch-all-objects", "--unordered", "--buffer", "--batch-check=%(objectname)")
	if extra := strings.Count(all, "\n") - strings.Count(reachable, "\n"); err == nil && extra != 0 {
		return fmt.Errorf("it contains %d objects from outside the commit's history", extra)
	}
	return err
}

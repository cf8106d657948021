package corpus

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/git"
	"assay/internal/testenv"
)

// snapshotOf opens the one repo of a manifest, and lists its pinned tree.
func snapshotOf(t *testing.T, entry string, truth ...TruthFile) (*Source, string, error) {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{"corpus.yaml": "repos: [{name: r, " + entry + "}]"})
	c, err := Load(filepath.Join(dir, "corpus.yaml"))
	if err != nil {
		return nil, "", err
	}
	repo := c.Repos[0]
	if truth != nil {
		repo = repo.Without(truth...)
	}
	source, err := Locator{Mirrors: git.MirrorsIn(dir)}.Open(t.Context(), repo)
	if err != nil {
		return nil, "", err
	}
	entries, err := source.Git.Tree(t.Context(), source.Pinned)
	var names []string
	for _, e := range entries {
		names = append(names, e.Path)
	}
	return source, strings.Join(names, "|"), err
}

func TestASnapshotDependsOnItsFilesAlone(t *testing.T) {
	t.Parallel()
	own := map[string]string{"A.csproj": "<Project/>", "é \"x\".cs": "a\r\n", "tools/bin/run": "#!/bin/sh\n", ".gitignore": "*.log\n"}
	plain, repo := t.TempDir(), testenv.NewRepo(t)
	testenv.Write(t, plain, own)
	testenv.Write(t, plain, map[string]string{"obj/assets.json": plain, "x.log": "", ".fuse/fuse.db": ""})
	testenv.Write(t, filepath.Join(repo.Dir, "app"), own)
	testenv.Write(t, filepath.Join(repo.Dir, "ignored"), own)
	commit := repo.Commit("Add", map[string]string{".gitignore": ".env\nignored/\n", "app/.env": "secret", "apple/B.cs": ""})
	ids := map[string]bool{}
	for _, entry := range []string{
		fmt.Sprintf("url: %q", plain), fmt.Sprintf("url: %q", repo.Dir+"/app"), fmt.Sprintf("url: %q", repo.Dir+"/ignored"),
		fmt.Sprintf("url: %q, subfolder: ./app/", repo.Dir), fmt.Sprintf("url: %q, commit: %q", repo.Dir+"/app", commit),
	} {
		source, names, err := snapshotOf(t, entry)
		testenv.Check(t, err)
		ids[source.Pinned] = true
		if names != ".gitignore|A.csproj|tools/bin/run|é \"x\".cs" || len(ids) != 1 || source.Public {
			t.Errorf("%s: files %s, commits %v", entry, names, ids)
		}
	}
}

func TestASnapshotHasNoObjectOfTheTruth(t *testing.T) {
	t.Parallel()
	repo, text := testenv.NewRepo(t), "{\"answer\":\n\"SECRET\"}\n"
	repo.Commit("Draft", map[string]string{"draft.json": "an early SECRET"})
	testenv.Check(t, os.Remove(filepath.Join(repo.Dir, "draft.json")))
	repo.Commit("Add SECRET", map[string]string{
		"A.cs": "class A { }", "old/truth.json": "another SECRET", "copy.txt": strings.ReplaceAll(text, "\n", "\r\n"), "notes/a/b.md": "SECRET",
	})
	source, names, err := snapshotOf(t, fmt.Sprintf("url: %q, hide: no*", repo.Dir), TruthFile{"/elsewhere/truth.json", []byte(text)})
	testenv.Check(t, err)
	objects, err := source.Git.Output(t.Context(), "cat-file", "--batch-all-objects", "--batch")
	if names != "A.cs" || err != nil || strings.Contains(objects, "SECRET") || !strings.Contains(objects, "class A") {
		t.Errorf("files %s, objects %q, %v", names, objects, err)
	}
}

func TestSnapshotRefusals(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{"a.py": ""})
	for settings, want := range map[string]string{
		"subfolder: ../x": "not inside it", "subfolder: x": "there is no folder", "hide: ['**/a']": "hide takes paths",
		"hide: '*'":       "has no files",
		"commit: abc1234": "in no git repository", "changes: [abc1234]": "not the root of a git repository",
		"hide: a, changes: [abc1234]": "list the repo twice",
	} {
		if _, _, err := snapshotOf(t, fmt.Sprintf("url: %q, %s", dir, settings)); err == nil || !strings.Contains(err.Error(), want) ||
			!strings.Contains(err.Error(), "corpus.yaml:1:") {
			t.Errorf("%s: %v, want %q", settings, err, want)
		}
	}
}

package workspace

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"assay/internal/git"
	"assay/internal/testenv"
	"assay/proto"
)

// packs serves, as a blob, the history of the commit that its id names.
type packs struct{ git.Repo }

func (p packs) CopyBlob(ctx context.Context, id string, w io.Writer) error {
	return p.Pack(ctx, []string{id}, w)
}

func TestSubmodulesFollowTheRealChangeAndNotTheSubject(t *testing.T) {
	testenv.Slow(t)
	lib, source := testenv.NewRepo(t), testenv.NewRepo(t)
	older, newer := lib.Commit("One", map[string]string{"L": "1"}), lib.Commit("Two", map[string]string{"L": "2"})
	modules := map[string]string{".gitmodules": "[submodule \"a.b\"]\npath = ext/lib\nurl = ../lib\n"}
	testenv.Check(t, os.MkdirAll(filepath.Join(source.Dir, "ext", "lib"), 0o755))
	pin := func(commit string) string {
		source.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+",ext/lib")
		return source.Commit("Pin", modules)
	}
	base, head := pin(older), pin(newer)
	b := newBench(t, source, base, head)
	b.Blobs, b.task.Repo.Submodules = packs{git.Repo(lib.Dir)}, map[string]*proto.Repo{"ext/lib": {Bundle: newer}}
	holding := func(text string) map[string]string {
		return map[string]string{".gitmodules": modules[".gitmodules"], "ext/lib/L": text}
	}

	wantContents(t, b.applied(b.RealPatch(t.Context(), b.task)), holding("2"))
	inside, err := b.edit(nil, func(dir string) { testenv.Write(t, dir, holding("mine")) })
	wantContents(t, b.applied(inside, err), holding("1"))
	if len(inside.LeftOut) != 1 || inside.LeftOut[0].Name != "ext/lib/L" {
		t.Errorf("left out: %v", inside.LeftOut)
	}

	outside := t.TempDir()
	dir := b.applied(b.edit(nil, func(dir string) {
		testenv.Check(t, errors.Join(os.RemoveAll(filepath.Join(dir, "ext")), os.Symlink(outside, filepath.Join(dir, "ext"))))
	}))
	testenv.Check(t, b.Lay(t.Context(), b.task.Repo, head, []string{"ext/lib"}, dir))
	wantContents(t, dir, holding("2"))
	wantContents(t, outside, map[string]string{})

	b.task.Repo.Submodules["ext/lib"].Bundle = "unreadable"
	if err := b.Checkout(t.Context(), b.task.Repo, base, t.TempDir()); err == nil {
		t.Error("a bundle that could not be read left its submodule empty")
	}
}

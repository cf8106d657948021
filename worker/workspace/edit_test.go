package workspace

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"assay/internal/git"
	"assay/internal/testenv"
	"assay/proto"
	"assay/worker/cache"
)

// bench is a task on a repository that a test wrote.
type bench struct {
	*Manager
	t    *testing.T
	task *proto.Task
}

func newBench(t *testing.T, source *testenv.Repo, base, head string) *bench {
	m := &Manager{Mirrors: git.MirrorsIn(t.TempDir()), Cache: &cache.Cache{Dir: t.TempDir(), MaxBytes: 1 << 30}, ScratchDir: t.TempDir()}
	return &bench{
		m, t, &proto.Task{Repo: &proto.Repo{Name: "r", Id: "r", Url: source.Dir}, Commit: base, Change: &proto.Change{Base: base, Head: head}},
	}
}

func (b *bench) checkout(commit string) string {
	dir := testenv.TempDir(b.t)
	testenv.Check(b.t, b.Checkout(b.t.Context(), b.task.Repo, commit, dir))
	return dir
}

// edit prepares a checkout with some files, lets a subject loose in it, and captures what it did.
func (b *bench) edit(prepared map[string]string, subject func(dir string)) (*Patch, error) {
	dir := b.checkout(b.task.Commit)
	testenv.Write(b.t, dir, prepared)
	baseline, err := b.Baseline(b.t.Context(), b.task.Repo, b.task.Commit, dir, "named")
	testenv.Check(b.t, err)
	subject(dir)
	return baseline.Capture(b.t.Context())
}

func (b *bench) applied(patch *Patch, err error) string {
	testenv.Check(b.t, err)
	dir := b.checkout(b.task.Commit)
	testenv.Check(b.t, b.Apply(b.t.Context(), b.task, patch.Diff, dir))
	return dir
}

// contents reads a folder but for its repositories. A link is "-> target".
func contents(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	testenv.Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == ".git" {
			return fs.SkipDir
		}
		if target, err := os.Readlink(filepath.Join(dir, name)); err == nil {
			all[name] = "-> " + target
		} else if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			all[name] = string(data)
		}
		return nil
	}))
	return all
}

func wantContents(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	if got := contents(t, dir); !maps.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestAnEditTravelsWithoutItsNoise(t *testing.T) {
	source := testenv.NewRepo(t)
	source.Commit("Before the rules", map[string]string{"kept.log": "old", "mixed.txt": "a\r\nb\r\n", "same.txt": "a\r\n"})
	tree := map[string]string{".gitignore": "*.log\nout/\n", "src/.gitignore": "local\n",
		".gitattributes": "* text=auto\n*.cs eol=crlf filter=lfs\n",
		"src/A.csproj":   "", "src/A.cs": "one\ntwo\n", "src/B.cs": "b\n", "gone": "x", "was-file": "x", "was/folder": "x",
		"global.json": "pinned", "run": "x"}
	b := newBench(t, source, source.Commit("Base", tree), "")
	prepared := map[string]string{"global.json": "unpinned", ".index/db": "1", "generated": "1"}
	if patch, err := b.edit(prepared, func(dir string) { testenv.Write(t, dir, prepared) }); err != nil ||
		len(patch.Diff)+len(patch.Files) > 0 {
		t.Fatalf("no edit gave %+v, %v", patch, err)
	}
	edit := map[string]string{"src/A.cs": "one\r\nthree\r\n", "mixed.txt": "a\r\nc\r\n", "kept.log": "new", ":(top) é\n[x]": "\x00\xff",
		"tools/bin/x": "x",
		"was-file/x":  "x", "was": "x", ".gitignore": "*.log\nout/\n*.tmp\n", "new/N.csproj": ""}
	patch, err := b.edit(prepared, func(dir string) {
		for _, name := range []string{"gone", "was-file", "was", "generated"} {
			testenv.Check(t, os.RemoveAll(filepath.Join(dir, name)))
		}
		testenv.Write(t, dir, edit)
		testenv.Write(t, dir, map[string]string{
			"new.log": "", "a/out/x": "", "src/local": "", "src/obj/x": "", "new/bin/x": "", ".index/db": "2", ".index/wal": "",
			"named/x": "", "a/.git/HEAD": "",
		})
		testenv.Check(t, errors.Join(os.Chmod(filepath.Join(dir, "run"), 0o755), syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600),
			os.Chmod(filepath.Join(dir, "src", "A.cs"), 0), os.Chmod(filepath.Join(dir, "src"), 0)))
	})
	dir := b.applied(patch, err)
	wantFiles := slices.Sorted(slices.Values(append(slices.Collect(maps.Keys(edit)), "gone", "was-file", "was/folder", "run")))
	if !slices.Equal(slices.Sorted(slices.Values(patch.Files)), wantFiles) {
		t.Errorf("files %q, want %q", patch.Files, wantFiles)
	}
	if !strings.Contains(string(patch.Diff), " one\n-two\n+three\n") || !strings.Contains(string(patch.Diff), " a\r\n-b\r\n+c\r\n") {
		t.Errorf("line endings changed:\n%s", patch.Diff)
	}
	want := contents(t, b.checkout(b.task.Commit))
	maps.DeleteFunc(want, func(name, _ string) bool { return name == "gone" || strings.HasPrefix(name, "was") })
	maps.Copy(want, edit)
	wantContents(t, dir, want)
}

func TestLinksAndTheSubjectsRepositoryReachNothing(t *testing.T) {
	source, outside := testenv.NewRepo(t), t.TempDir()
	canary := map[string]string{"T.cs": "canary"}
	testenv.Write(t, outside, canary)
	base := source.Commit("Base", map[string]string{
		"A.cs": "bug", "a/tests/T.cs": "old", "b/Old.cs": "old", "b.cs": "old", "x.runsettings": "old",
	})
	source.Git("rm", "--quiet", "b/Old.cs")
	head := source.Commit("Fix", map[string]string{"A.cs": "fixed", "a/tests/T.cs": "new", "b/New.cs": "new", "b.cs": "new"})
	b := newBench(t, source, base, head)
	dir := b.applied(b.edit(nil, func(dir string) {
		touch := "touch " + filepath.Join(outside, "ran")
		testenv.Write(t, dir, map[string]string{".git/config": "[core]\nfsmonitor=" + touch + "\n[filter \"x\"]\nclean=" + touch + "\n",
			".git/hooks/post-index-change": "#!/bin/sh\n" + touch, ".gitattributes": "* filter=x\n", "b/Mine.cs": "mine", "y.runsettings": "mine"})
		for name, target := range map[string]string{"a": outside, "x.runsettings": filepath.Join(outside, "T.cs"), "link": outside} {
			testenv.Check(t, errors.Join(os.RemoveAll(filepath.Join(dir, name)), os.Symlink(target, filepath.Join(dir, name))))
		}
	}))
	testenv.Check(t, b.Lay(t.Context(), b.task.Repo, head, []string{"a/tests", "b/", "x.runsettings", "y.runsettings"}, dir))
	wantContents(t, dir, map[string]string{".gitattributes": "* filter=x\n", "A.cs": "bug", "a/tests/T.cs": "new", "b/New.cs": "new",
		"b.cs":          "old",
		"x.runsettings": "old", "link": "-> " + outside})
	wantContents(t, outside, canary)
	if _, err := git.Repo(dir).Output(t.Context(), "cat-file", "-e", source.Git("rev-parse", head+":A.cs")); err == nil {
		t.Error("the fix came along with the tests")
	}
	wantContents(t, b.applied(b.RealPatch(t.Context(), b.task)), contents(t, source.Dir))
}

func TestBadEditsAreTheSubjects(t *testing.T) {
	source := testenv.NewRepo(t)
	b := newBench(t, source, source.Commit("Base", map[string]string{"A.cs": "one\n"}), "")
	for name, subject := range map[string]func(string){
		"huge":     func(dir string) { testenv.Check(t, os.Truncate(filepath.Join(dir, "A.cs"), 1<<36)) },
		"replaced": func(dir string) { testenv.Check(t, errors.Join(os.RemoveAll(dir), os.Symlink(source.Dir, dir))) },
	} {
		if _, err := b.edit(nil, subject); !errors.As(err, new(*EditError)) {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, name := range []string{"A.cs", "../outside", ".git/hooks/post-checkout"} {
		patch := strings.ReplaceAll("diff --git a/F b/F\nnew file mode 100755\n--- /dev/null\n+++ b/F\n@@ -0,0 +1 @@\n+x\n", "F", name)
		if err := b.Apply(t.Context(), b.task, []byte(patch), b.checkout(b.task.Commit)); !errors.As(err, new(*EditError)) {
			t.Errorf("creating %s: %v", name, err)
		}
	}
}

func TestCheckoutRefusesAHistoryThatShowsMore(t *testing.T) {
	source := testenv.NewRepo(t)
	base, head := source.Commit("Base", map[string]string{"A.cs": "bug"}), source.Commit("Fix", map[string]string{"A.cs": "fixed"})
	b := newBench(t, source, base, head)
	history := filepath.Join(b.Cache.Dir, "history-"+base)
	refused := func(why string) {
		if err := b.Checkout(t.Context(), b.task.Repo, base, t.TempDir()); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%s: %v", why, err)
		}
		b.Cache.Trim(0)
		b.checkout(base)
	}
	b.checkout(base)
	for name, text := range map[string]string{"objects/info/alternates": source.Dir + "/.git/objects", "refs/tags/v2": head,
		"refs/heads/main": head, "config": "[remote \"origin\"]"} {
		testenv.Write(t, history, map[string]string{name: text + "\n"})
		refused(name)
	}
	testenv.Check(t, git.Repo(source.Dir).PackInto(t.Context(), []string{head}, filepath.Join(history, "objects", "pack")))
	refused("3 objects from outside")
}

package workspace

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	protobuf "google.golang.org/protobuf/proto"

	"assay/internal/files"
	"assay/internal/testenv"
	"assay/proto"
)

// script is a subject that runs a shell.
func script(t *testing.T, text string) func(dir string) {
	return func(dir string) {
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", text)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		if said, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", text, err, said)
		}
	}
}

// resumed returns a new workspace in which an edit has been made again.
func (b *bench) resumed(prepared map[string]string, patch *Patch) *Baseline {
	dir := b.checkout(b.task.Commit)
	testenv.Write(b.t, dir, prepared)
	baseline, err := b.Baseline(b.t.Context(), b.task.Repo, b.task.Commit, dir)
	testenv.Check(b.t, err)
	testenv.Check(b.t, baseline.Redo(b.t.Context(), b.task, &Patch{Diff: patch.Diff}))
	return baseline
}

func TestTheEditIsWhatGitStatusShows(t *testing.T) {
	testenv.Slow(t)
	source := testenv.NewRepo(t)
	source.Commit("Before the rules", map[string]string{"old.json": "1"})
	base := source.Commit("Base", map[string]string{".gitignore": "*.json\nout/\n", "A.cs": "a\n", "app/App.csproj": ""})
	b := newBench(t, source, base, "")
	prepared := map[string]string{".git/info/exclude": "TestResults/\n", "made.json": "1"}
	const build = "mkdir -p app/bin/Debug app/obj; truncate -s 1G app/bin/Debug/App.dll; touch app/obj/x; "
	for name, c := range map[string]struct{ script, files, leftOut string }{
		"ignored":    {"touch a.json; mkdir out; touch out/x", "", "a.json out/"},
		"a negation": {"echo '!a.json' >> .gitignore; touch a.json b.json", ".gitignore a.json", "b.json"},
		"a nested rule": {"printf '!*.json\\n*.tmp\\n' > app/.gitignore; touch app/a.json app/a.tmp a.tmp",
			"a.tmp app/.gitignore app/a.json", "app/a.tmp"},
		"all but a file": {"printf 'd/*\\n!d/keep\\n' > .git/info/exclude; mkdir d; touch d/keep d/x", "d/keep", "d/x"},
		"forced": {"mkdir -p out/d app/bin; touch out/d/x out/y app/bin/run; git add -f out/d/x app/bin/run",
			"app/bin/run out/d/x", "out/y"},
		"committed":         {"touch a.json; git add -f a.json; git commit -qm a; git update-index --split-index", "a.json", ""},
		"untracked":         {"git rm -q --cached old.json A.cs", "old.json", "old.json"},
		"no rules":          {build + "rm .gitignore; git add A.cs", ".gitignore", "app/bin/ app/obj/"},
		"a build added":     {"mkdir -p app/obj/Debug; touch app/obj/Debug/App.dll; git add -A", "", "app/obj/Debug/"},
		"no rules, too big": {"rm .gitignore; mkdir out; truncate -s 1G out/x; touch a.json", ".gitignore a.json", "out/x"},
		"no repository":     {"rm -rf .git; mkdir TestResults; touch B.cs a.json", "B.cs", "TestResults/ a.json"},
		"a new repository":  {"rm -rf .git; git init -q; touch B.cs; git add -A", "B.cs", ""},
		"a damaged index":   {"echo DIRC > .git/index; touch B.cs", "B.cs", ""},
		"a stash":           {"echo b > A.cs; git stash -q", "", "refs/stash"},
		"another branch":    {"git checkout -qb try/a; echo b > A.cs; git commit -qam b; git checkout -q main", "", "refs/heads/try/a"},
		"on a branch":       {"git checkout -qb try; echo b > A.cs; git commit -qam b", "A.cs", ""},
		"a nested one":      {"git init -q lib; touch lib/L.cs lib/a.json", "lib/L.cs", "lib/.git/ lib/a.json"},
		"a linked rule":     {"echo '*.cs' > rules; ln -s ../rules app/.gitignore; touch app/B.cs", "app/.gitignore app/B.cs rules", ""},
		"a refused name":    {"touch git~1", "", "git~1"},
	} {
		patch, err := b.edit(prepared, script(t, c.script))
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		var leftOut []string
		for _, o := range patch.LeftOut {
			leftOut = append(leftOut, o.Name)
		}
		if strings.Join(patch.Files, " ") != c.files || strings.Join(leftOut, " ") != c.leftOut {
			t.Errorf("%s: files %q, left out %v", name, patch.Files, patch.LeftOut)
		}
		if !slices.Contains([]string{"forced", "untracked", "no rules, too big"}, name) {
			continue
		}
		resumed := b.resumed(prepared, patch)
		script(t, "for f in "+c.files+"; do test ! -e $f || echo more >> $f; done")(resumed.dir)
		if again, err := resumed.Capture(t.Context()); err != nil || !slices.Equal(again.Files, patch.Files) {
			t.Errorf("%s, resumed: %+v, %v", name, again, err)
		}
	}
}

func TestAnyNameAndAnyBytesSurvive(t *testing.T) {
	source := testenv.NewRepo(t)
	const attributes = "* text=auto\n*.cs eol=crlf\n*.bin filter=lfs\n*.u16 working-tree-encoding=UTF-16LE\n"
	base := source.Commit("Base", map[string]string{".gitattributes": attributes, "latin": "caf\xe9\n1\n", "gone\xff": "x"})
	b := newBench(t, source, base, "")
	edit := map[string]string{".gitattributes": attributes + "*.raw -text\n", "latin": "caf\xe9\n2\n", "d\xe9/\xff": "1", "d\xe9/\xfe": "2",
		"-a \"b\"\n\\": "no end", "crlf": "a\r\nb\n", "A.cs": "a\r\n", "a.raw": "a\r\n", "a.bin": "\x00\xff\r\n", "empty": "",
		"good.u16": "a\x00\n\x00", "bad.u16": "\xff", "wide": "\xff\xfea\x00\r\x00\n\x00", "plain": "text\n"}
	patch, err := b.edit(nil, func(dir string) {
		testenv.Write(t, dir, edit)
		testenv.Check(t, os.Remove(filepath.Join(dir, "gone\xff")))
	})
	testenv.Check(t, err)
	_, err = protobuf.Marshal(&proto.Edit{Files: patch.Files, LeftOut: patch.LeftOut})
	testenv.Check(t, err)
	portable, err := b.PortablePatch(t.Context(), b.task, patch.Diff)
	if err != nil || !utf8.Valid(portable) || !strings.Contains(string(portable), "\n+text\n") {
		t.Fatalf("%v:\n%s", err, portable)
	}
	regraded := b.applied(b.ForeignPatch(t.Context(), b.task, string(portable)))
	for _, dir := range []string{b.resumed(nil, patch).dir, b.applied(patch, nil), regraded} {
		for name, want := range edit {
			if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || string(got) != want {
				t.Errorf("%q is %q, %v", name, got, err)
			}
		}
		if _, err := os.Lstat(filepath.Join(dir, "gone\xff")); err == nil {
			t.Error("a deleted file is back")
		}
	}
	// Git cannot come back to these bytes, but the edit must stay the same.
	patch, err = b.edit(nil, func(dir string) { testenv.Write(t, dir, map[string]string{"B.cs": "a\n\r\r\n", "bad.u16": "odd"}) })
	testenv.Check(t, err)
	if got := slices.Sorted(maps.Keys(b.resumed(nil, patch).redone.files)); !slices.Equal(got, []string{"B.cs", "bad.u16"}) {
		t.Errorf("made again: %q", got)
	}
}

func TestTheMachinesFaultsAreNotTheSubjects(t *testing.T) {
	source := testenv.NewRepo(t)
	base := source.Commit("Base", map[string]string{"A.cs": "one\n"})
	for name, lost := range map[string]func(*Baseline) string{
		"the box's folder": func(b *Baseline) string { return filepath.Dir(b.dir) },
		"the mirror":       func(b *Baseline) string { return string(b.mirror) },
	} {
		b, dir := newBench(t, source, base, ""), filepath.Join(t.TempDir(), "box", "work")
		testenv.Check(t, errors.Join(os.MkdirAll(dir, 0o755), b.Checkout(t.Context(), b.task.Repo, base, dir)))
		baseline, err := b.Baseline(t.Context(), b.task.Repo, base, dir)
		testenv.Check(t, err)
		testenv.Write(t, dir, map[string]string{"A.cs": "two\n"})
		testenv.Check(t, files.Remove(lost(baseline)))
		if _, err := baseline.Capture(t.Context()); err == nil || errors.As(err, new(*EditError)) {
			t.Errorf("without %s: %v", name, err)
		}
	}
}

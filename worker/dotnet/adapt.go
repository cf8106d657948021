package dotnet

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"assay/internal/git"
	"assay/worker/sandbox"
	"assay/worker/trx"
)

// File is a file to lay into a checkout.
type File struct {
	Data []byte
	Mode fs.FileMode
}

// Lay writes files into a checkout, in place of whatever is at their paths or in the way of them.
// It follows no link.
func Lay(dir string, files map[string]File) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, f := range files {
		if blocker := firstNonFolder(root, name); blocker != "" {
			err = root.Remove(blocker)
		}
		err = errors.Join(err, root.MkdirAll(path.Dir(name), 0o755), root.RemoveAll(name))
		if err != nil {
			return err
		}
		if err := root.WriteFile(name, f.Data, f.Mode); err != nil {
			return err
		}
	}
	return nil
}

// Take makes some files of the bench what they are on another, on which nothing has run.
func (b *Bench) Take(from *Bench, names []string) error {
	root, err := os.OpenRoot(b.Work())
	if err != nil {
		return err
	}
	defer root.Close()
	files := map[string]File{}
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(from.Work(), name))
		if errors.Is(err, fs.ErrNotExist) {
			err = root.RemoveAll(name)
		} else {
			files[name] = File{data, 0o644}
		}
		if err != nil {
			return err
		}
	}
	return Lay(b.Work(), files)
}

// firstNonFolder returns the file or link that stands where one of a path's folders should, or "".
func firstNonFolder(root *os.Root, name string) string {
	for i, c := range name {
		if c != '/' {
			continue
		}
		if info, err := root.Lstat(name[:i]); err == nil && !info.IsDir() {
			return name[:i]
		}
	}
	return ""
}

// Unpinned returns each global.json of the tree that pins an SDK, without the pin.
func (t *Tree) Unpinned() map[string]File {
	files := map[string]File{}
	for name, text := range t.build {
		if !isGlobalJSON(name) {
			continue
		}
		var keys map[string]json.RawMessage
		if json.Unmarshal(plainJSON([]byte(text)), &keys) == nil && keys["sdk"] != nil {
			delete(keys, "sdk")
			data, _ := json.MarshalIndent(keys, "", "  ")
			files[name] = File{append(data, '\n'), 0o644}
		}
	}
	return files
}

var jsonComma = regexp.MustCompile(`("(?:[^"\\]|\\.)*")|,\s*([}\]])`)

// plainJSON takes out what a global.json may have and JSON may not.
func plainJSON(text []byte) []byte {
	return jsonComma.ReplaceAll(trx.WithoutComments(text), []byte("$1$2"))
}

// Prepare readies a checkout that nobody has touched for a subject's own builds, and hides from
// git what that changes and what builds leave behind.
func (p *Packages) Prepare(ctx context.Context, dir sandbox.Dir) error {
	var tracked []string
	exclude := "TestResults/\n"
	if slices.ContainsFunc(p.Tree.Files, func(e git.Entry) bool { return strings.Contains("/"+e.Path, "/TestResults/") }) {
		exclude = "*.trx\n" // new sources in such a folder are part of an edit
	}
	for _, dir := range slices.Sorted(maps.Keys(p.Tree.projects)) {
		exclude += path.Join("/", dir, "bin") + "/\n" + path.Join("/", dir, "obj") + "/\n"
	}
	for _, e := range p.Tree.Files {
		if _, laid := p.Adapted[e.Path]; laid {
			tracked = append(tracked, e.Path)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Adapted)) {
		exclude += "/" + name + "\n"
	}
	if len(tracked) > 0 {
		if _, err := git.Repo(dir.Work()).Output(ctx, append([]string{"update-index", "--skip-worktree", "--"}, tracked...)...); err != nil {
			return err
		}
	}
	return errors.Join(p.sdk.writeTargets(dir), Lay(dir.Work(), p.Adapted),
		Lay(filepath.Join(dir.Work(), ".git"), map[string]File{"info/exclude": {[]byte(exclude), 0o644}}))
}

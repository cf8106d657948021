package arm

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"assay/internal/git"
	"assay/internal/tokens"
	"assay/proto"
)

// tree is a task's commit as the mirror has it. Reading there, never in a workspace, keeps the
// worker out of reach of what a subject leaves behind.
type tree struct {
	mirror     git.Repo
	extensions []string
	files      []git.Entry
	// sources counts the files that have one of the extensions.
	sources int32
	// byPath has each file under its path, and under its [proto.PathKey] unless that is another's path.
	byPath map[string]git.Entry
}

func readTree(ctx context.Context, mirror git.Repo, task *proto.Task) (*tree, error) {
	entries, err := mirror.Tree(ctx, task.Commit)
	t := &tree{mirror: mirror, extensions: task.Repo.Extensions, byPath: make(map[string]git.Entry, 2*len(entries))}
	for _, e := range entries {
		e.Path = proto.Text(e.Path)
		if !e.IsSubmodule() {
			t.files = append(t.files, e)
			// Colours are taken out of a tool's output, and so out of a name that contains their codes.
			t.byPath[proto.PathKey(colours.ReplaceAllString(e.Path, ""))] = e
		}
	}
	for _, e := range t.files {
		t.byPath[e.Path] = e
		if proto.HasExtension(e.Path, t.extensions) {
			t.sources++
		}
	}
	return t, err
}

// find returns the file that a path names, however it is cased.
func (t *tree) find(p string) (git.Entry, bool) {
	if e, ok := t.byPath[p]; ok {
		return e, true
	}
	e, ok := t.byPath[proto.PathKey(p)]
	return e, ok
}

// outside counts the paths that name no file, such as folders and paths with a wrong prefix.
func (t *tree) outside(paths []string) (n int32) {
	for _, p := range paths {
		if _, ok := t.find(p); !ok {
			n++
		}
	}
	return n
}

// eachSource calls fn with each source file, in the order of their paths. In C#, bin and obj hold only what a build made.
func (t *tree) eachSource(ctx context.Context, fn func(path, text string)) error {
	var sources []git.Entry
	dotnet := slices.Contains(t.extensions, ".cs")
	for _, e := range t.files {
		dir := "/" + strings.ToLower(path.Dir(e.Path)) + "/"
		built := dotnet && (strings.Contains(dir, "/bin/") || strings.Contains(dir, "/obj/"))
		if e.IsFile() && proto.HasExtension(e.Path, t.extensions) && !built {
			sources = append(sources, e)
		}
	}
	return t.mirror.Read(ctx, sources, func(e git.Entry, data []byte) { fn(e.Path, decode(data)) })
}

// decode returns a file's text. Older .NET sources are sometimes UTF-16.
func decode(data []byte) string {
	if text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
		return string(text)
	}
	return string(data)
}

// counted remembers files' token counts by their git ids: the trees of a repository share most files.
var counted = struct {
	sync.Mutex
	byID map[string]int64
}{byID: map[string]int64{}}

const maxCounted = 200_000

// tokens returns the size of each named file, 0 for one that is not in the tree.
func (t *tree) tokens(ctx context.Context, paths []string) ([]int64, error) {
	sizes, at := make([]int64, len(paths)), map[string][]int{}
	var unknown []git.Entry
	counted.Lock()
	for i, p := range paths {
		e, inTree := t.find(p)
		size, known := counted.byID[e.ID]
		sizes[i] = size
		if inTree && !known {
			unknown, at[e.ID] = append(unknown, e), append(at[e.ID], i)
		}
	}
	counted.Unlock()
	if len(unknown) == 0 {
		return sizes, nil
	}
	return sizes, t.mirror.Read(ctx, unknown, func(e git.Entry, data []byte) {
		size := tokens.Count(decode(data))
		for _, i := range at[e.ID] {
			sizes[i] = size
		}
		counted.Lock()
		defer counted.Unlock()
		if len(counted.byID) == maxCounted {
			clear(counted.byID)
		}
		counted.byID[e.ID] = size
	})
}

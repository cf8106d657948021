package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
)

// Resolve returns the full id of the commit that each revision names, or "" where there is none.
func (r Repo) Resolve(ctx context.Context, revisions ...string) ([]string, error) {
	asked := make([]string, len(revisions))
	for i, rev := range revisions {
		asked[i] = strings.NewReplacer("\n", " ", "\r", " ").Replace(rev) + "^{commit}"
	}
	out, err := r.Filter(ctx, asked, "cat-file", "--batch-check=%(objectname)")
	if err != nil || len(revisions) == 0 {
		return nil, err
	}
	ids := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	if len(ids) != len(revisions) {
		return nil, fmt.Errorf("git cat-file answered %d of %d revisions", len(ids), len(revisions))
	}
	for i, id := range ids {
		if strings.Contains(id, " ") { // "<revision> missing" or "ambiguous"
			ids[i] = ""
		}
	}
	return ids, nil
}

// Has reports whether the repository can be read and contains a commit.
func (r Repo) Has(ctx context.Context, commit string) bool {
	ids, err := r.Resolve(ctx, commit)
	return err == nil && ids[0] != ""
}

// Entry is a file, link or submodule in a commit's tree.
type Entry struct {
	Mode, ID, Path string
}

// IsFile reports whether the entry is a regular file.
func (e Entry) IsFile() bool { return strings.HasPrefix(e.Mode, "100") }

// The modes of entries. A submodule's pins a commit.
const (
	ModeFile       = "100644"
	ModeExecutable = "100755"
	ModeLink       = "120000"
	ModeSubmodule  = "160000"
)

// ModeOf returns the mode that git gives a file, or "" for what is neither a regular file nor a link.
func ModeOf(mode fs.FileMode) string {
	switch {
	case mode&fs.ModeSymlink != 0:
		return ModeLink
	case !mode.IsRegular():
		return ""
	case mode&0o100 != 0:
		return ModeExecutable
	}
	return ModeFile
}

// Permissions returns those that a checkout gives a file of this mode.
func Permissions(mode string) fs.FileMode {
	if mode == ModeExecutable {
		return 0o755
	}
	return 0o644
}

// IsSubmodule reports whether the entry pins a commit of another repository.
func (e Entry) IsSubmodule() bool { return e.Mode == ModeSubmodule }

// Tree lists all of a commit's entries.
func (r Repo) Tree(ctx context.Context, commit string) ([]Entry, error) {
	out, err := r.Output(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
	var entries []Entry
	for _, field := range Fields(out) {
		meta, path, _ := strings.Cut(field, "\t")
		if parts := strings.Fields(meta); len(parts) == 3 {
			entries = append(entries, Entry{Mode: parts[0], ID: parts[2], Path: path})
		}
	}
	return entries, err
}

// Missing returns the entries whose contents the repository lacks, as a partial copy may.
func (r Repo) Missing(ctx context.Context, entries []Entry) ([]Entry, error) {
	out, err := r.Filter(ctx, contentIDs(entries), "cat-file", "--buffer", "--batch-check=%(objectname)")
	absent := map[string]bool{}
	for line := range strings.Lines(out) {
		if id, ok := strings.CutSuffix(line, " missing\n"); ok {
			absent[id] = true
		}
	}
	var missing []Entry
	for _, e := range entries {
		if absent[e.ID] {
			missing = append(missing, e)
		}
	}
	return missing, err
}

// Read calls fn with the contents of each entry, in order.
func (r Repo) Read(ctx context.Context, entries []Entry, fn func(Entry, []byte)) error {
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = e.ID
	}
	from, to := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		to.CloseWithError(r.Run(ctx, Cmd{Args: []string{"cat-file", "--buffer", "--batch"}, Stdin: input(ids, "\n"), Stdout: to}))
	}()
	defer func() { _ = from.Close(); <-done }()
	in := bufio.NewReaderSize(from, 1<<16)
	for _, e := range entries {
		header, err := in.ReadString('\n')
		if err != nil {
			return fmt.Errorf("read %s: %w", e.Path, err)
		}
		size, err := strconv.Atoi(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]))
		if err != nil {
			return fmt.Errorf("the repository lacks the contents of %s", e.Path)
		}
		data := make([]byte, size+1)
		if _, err := io.ReadFull(in, data); err != nil {
			return fmt.Errorf("read %s: %w", e.Path, err)
		}
		fn(e, data[:size])
	}
	return nil
}

// Pack writes a pack of the commits and their ancestors, and of nothing else.
// Old contents that a partial copy lacks are left out.
func (r Repo) Pack(ctx context.Context, commits []string, w io.Writer) error {
	return r.Run(ctx, Cmd{Args: packArgs("--stdout"), Stdin: input(commits, "\n"), Stdout: w})
}

// PackInto is [Repo.Pack] into another repository's pack folder, with the pack's index.
func (r Repo) PackInto(ctx context.Context, commits []string, packDir string) error {
	return r.packTo(ctx, commits, packDir, packArgs(packDir+"/pack"))
}

// packTo runs pack-objects with the other repository's objects as its own, and this one's as borrowed.
// Git writes a pack among its own objects and then renames it, which it cannot do to another disk.
func (r Repo) packTo(ctx context.Context, ids []string, packDir string, args []string) error {
	objects, err := r.Output(ctx, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return err
	}
	// Unquoted, a colon in the path would split it.
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(strings.TrimSuffix(objects, "\n")) + `"`
	env := []string{"GIT_OBJECT_DIRECTORY=" + filepath.Dir(packDir), "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + quoted}
	return r.Run(ctx, Cmd{Args: args, Stdin: input(ids, "\n"), Env: env})
}

// packArgs reuses the deltas that exist and searches for no new ones, which would take most of the time.
func packArgs(target string) []string {
	return []string{"pack-objects", "--revs", "--quiet", "--delta-base-offset", "--window=0", "--missing=allow-any", target}
}

// PackContents copies the contents of entries into another repository's pack folder.
func (r Repo) PackContents(ctx context.Context, entries []Entry, packDir string) error {
	return r.packTo(ctx, contentIDs(entries), packDir, []string{"pack-objects", "--quiet", "--window=0", packDir + "/pack"})
}

func contentIDs(entries []Entry) (ids []string) {
	for _, e := range entries {
		if !e.IsSubmodule() {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

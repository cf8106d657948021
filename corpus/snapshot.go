package corpus

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/files"
	"assay/internal/git"
	"assay/internal/strict"
	"assay/proto"
)

// TruthFile is a file that contains answers, with its text as it was read.
type TruthFile struct {
	Path string
	Text []byte
}

// Without returns the repository as a snapshot that lacks the files: one commit with no history, since
// an ancestor may contain them too. A file is left out wherever it stands under its name or with its text.
func (r *Repo) Without(truth ...TruthFile) *Repo {
	sealed := *r
	sealed.withheld, sealed.Changes = slices.Concat(r.withheld, truth), []Change{}
	return &sealed
}

// snapshot gathers the files of a commit whose id depends on their paths, modes and contents alone.
type snapshot struct {
	repo *Repo
	// files are the lines that add each to a fast-import stream, by path.
	files map[string][]byte
	size  int
}

func (s *snapshot) add(mode, name string, data []byte) {
	if s.isAnswerFile(name, data) {
		return
	}
	s.size += len(data)
	if s.size > strict.MaxInput {
		return
	}
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(name) + `"`
	if mode == git.ModeSubmodule {
		s.files[name] = fmt.Appendf(nil, "M %s %s %s\n", mode, data, quoted)
	} else {
		s.files[name] = fmt.Appendf(nil, "M %s inline %s\ndata %d\n%s\n", mode, quoted, len(data), data)
	}
}

func (s *snapshot) isAnswerFile(name string, data []byte) bool {
	return files.Matches(s.repo.Hide, name) ||
		slices.ContainsFunc(s.repo.withheld, func(t TruthFile) bool {
			return strings.EqualFold(path.Base(name), filepath.Base(t.Path)) || sameText(data, t.Text)
		})
}

// sameText allows for what a checkout may change. A text as short as {} gives nothing away, and may be any file's.
func sameText(data, truth []byte) bool {
	plain := func(text []byte) []byte {
		return bytes.TrimSpace(bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("\r"), nil))
	}
	return len(truth) > 8 && len(data) <= 2*len(truth) && len(truth) <= 2*len(data) && bytes.Equal(plain(data), plain(truth))
}

// addCommit adds a commit's files, or those under a subfolder.
func (s *snapshot) addCommit(ctx context.Context, from git.Repo, commit, subfolder string) error {
	entries, err := from.Tree(ctx, commit)
	if err != nil {
		return err
	}
	var blobs []git.Entry
	for _, e := range entries {
		name, inside := strings.CutPrefix(e.Path, strings.TrimPrefix(subfolder+"/", "/"))
		e.Path = name
		if inside && e.IsSubmodule() {
			s.add(e.Mode, name, []byte(e.ID))
		} else if inside {
			blobs = append(blobs, e)
		}
	}
	return from.Read(ctx, blobs, func(e git.Entry, data []byte) { s.add(e.Mode, e.Path, data) })
}

// addFolder adds a folder's files as they are on disk, under a prefix.
func (s *snapshot) addFolder(ctx context.Context, mirrors git.Mirrors, dir, prefix string) error {
	names, err := unignored(ctx, mirrors, dir)
	if err != nil {
		return err
	}
	for _, name := range withoutLeftovers(names) {
		file, name := filepath.Join(dir, name), path.Join(prefix, name)
		info, err := os.Lstat(file)
		switch {
		case errors.Is(err, fs.ErrNotExist): // tracked, and deleted since
			continue
		case err != nil:
		case info.IsDir(): // a repository of its own
			if isRepository(file) {
				err = s.addFolder(ctx, mirrors, file, name)
			}
		case info.Size() > strict.MaxInput:
			s.size += int(info.Size())
		case git.ModeOf(info.Mode()) != "":
			mode, data, err := git.ReadEntry(file, info)
			if err != nil {
				return err
			}
			s.add(mode, name, data)
		}
		if err != nil || s.size > strict.MaxInput {
			return err
		}
	}
	return nil
}

// unignored lists a folder's files by the rules of the repository around it. Where there is none, or
// that ignores the whole folder, the folder's own .gitignore files rule.
func unignored(ctx context.Context, mirrors git.Mirrors, dir string) ([]string, error) {
	args := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}
	if _, err := rootOf(dir); err == nil {
		if out, err := git.Repo(dir).Output(ctx, args...); err == nil && out != "" && out != "./\x00" {
			return git.Fields(out), nil
		}
	}
	empty, err := mirrors.Imported(ctx, "empty", strings.NewReader(""))
	if err != nil {
		return nil, err
	}
	out, err := git.Repo(dir).Capture(ctx, git.Cmd{Args: args, Env: []string{"GIT_DIR=" + string(empty), "GIT_WORK_TREE=."}})
	return git.Fields(out), err
}

// withoutLeftovers drops what builds and indexers leave in a folder, which differs from machine to machine.
func withoutLeftovers(names []string) []string {
	built := map[string]bool{}
	for _, name := range names {
		if strings.HasSuffix(path.Ext(name), "proj") {
			built[path.Join(path.Dir(name), "bin")], built[path.Join(path.Dir(name), "obj")] = true, true
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		for ; name != "."; name = path.Dir(name) {
			if built[name] || slices.Contains([]string{"__pycache__", ".fuse", ".codegraph", ".DS_Store"}, path.Base(name)) {
				return true
			}
		}
		return false
	})
}

// commit stores the snapshot among the mirrors.
func (s *snapshot) commit(ctx context.Context, mirrors git.Mirrors) (*Source, error) {
	r := s.repo
	if s.size > strict.MaxInput {
		return nil, r.errorf("repo %q: its snapshot exceeds the limit of 256 MB; name a subfolder:, or leave large files out with hide:", r.Name)
	} else if len(s.files) == 0 {
		return nil, r.errorf("repo %q has no files to show; check its url:, subfolder: and hide:", r.Name)
	}
	stream := fmt.Appendf(nil, "commit %s\ncommitter Assay <assay@localhost> 1704110400 +0000\ndata 9\nSnapshot\n", git.DefaultBranch)
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		stream = append(stream, s.files[name]...)
	}
	mirror, err := mirrors.Imported(ctx, "snapshot-"+proto.Hash(stream)[:20], bytes.NewReader(stream))
	if err != nil {
		return nil, fmt.Errorf("snapshot %s: %w", r.Name, err)
	}
	ids, err := mirror.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	return &Source{Repo: r, Git: mirror, Pinned: ids[0]}, nil
}

// Open finds a local copy of the repository, mirroring it if there is none. A plain folder, a
// subfolder and a repository with files to keep from the subject become snapshots.
func (l Locator) Open(ctx context.Context, r *Repo) (*Source, error) {
	s, subfolder := &snapshot{repo: r, files: map[string][]byte{}}, r.Subfolder
	if dir := l.plainFolder(r); dir != "" && r.Commit == "" {
		dir = filepath.Join(dir, subfolder)
		if !isFolder(dir) {
			return nil, r.errorf("repo %q: there is no folder %s; check its subfolder:", r.Name, dir)
		}
		if err := s.addFolder(ctx, l.Mirrors, dir, ""); err != nil {
			return nil, r.errorf("repo %q: cannot read %s: %w", r.Name, dir, err)
		}
		return s.commit(ctx, l.Mirrors)
	} else if dir != "" {
		root, err := rootOf(dir)
		if err != nil {
			return nil, r.errorf("repo %q: %s is in no git repository, so it has no commit; remove commit: to take the folder as it is", r.Name, dir)
		}
		inside, _ := filepath.Rel(root, dir)
		subfolder, l = path.Join(filepath.ToSlash(inside), subfolder), Locator{Mirrors: l.Mirrors, Clones: map[string]string{r.Name: root}}
	}
	source, err := l.openHistory(ctx, r)
	if err != nil || source.Pinned == "" || (subfolder == "" && len(r.Hide)+len(r.withheld) == 0) {
		return source, err
	}
	if err := s.addCommit(ctx, source.Git, source.Pinned, subfolder); err != nil {
		return nil, fmt.Errorf("snapshot %s: %w", r.Name, err)
	}
	return s.commit(ctx, l.Mirrors)
}

// plainFolder returns the repository's folder, if that is not the root of a git repository and no change of it is listed.
func (l Locator) plainFolder(r *Repo) string {
	dir := cmp.Or(l.Clones[r.Name], r.URL)
	if len(r.Changes) > 0 || isRemote(dir) || !isFolder(dir) || isRepository(dir) {
		return ""
	}
	dir, _ = filepath.Abs(dir)
	return dir
}

// checkSnapshot tidies the settings that make a snapshot, and refuses those that are invalid.
func (r *Repo) checkSnapshot() error {
	r.Subfolder = proto.CleanPath(strings.TrimSpace(r.Subfolder))
	if !filepath.IsLocal(r.Subfolder) {
		return r.errorf("repo %q: subfolder %s is not inside it; give a path from its root, such as src/shop", r.Name, r.Subfolder)
	} else if r.Subfolder == "." {
		r.Subfolder = ""
	}
	for i, pattern := range r.Hide {
		r.Hide[i] = strings.TrimPrefix(proto.CleanPath(strings.TrimSpace(pattern)), "/")
		if _, err := path.Match(r.Hide[i], ""); err != nil || strings.Contains(pattern, "**") {
			return r.errorf("repo %q: hide takes paths from the root, with * for any part of one name, as in docs/*.md; %q is none", r.Name, pattern)
		}
	}
	if len(r.Changes) > 0 && (r.Subfolder != "" || len(r.Hide) > 0) {
		return r.errorf("repo %q: subfolder and hide make a snapshot, which has no history and so no changes; "+
			"list the repo twice, under two names", r.Name)
	}
	return nil
}

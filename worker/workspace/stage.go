package workspace

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"

	"assay/internal/git"
	"assay/proto"
)

// stage is a temporary repository that no subject can reach, where an edit becomes a tree.
// It borrows the mirror's objects. Its folder only ever contains regular files, and it has no filter that an attribute could start.
type stage struct {
	git.Repo
	index git.Index
	close func()
}

func (m *Manager) stageFor(ctx context.Context, task *proto.Task) (*stage, error) {
	mirror, err := m.Mirror(ctx, task.Repo, task.Commit)
	if err != nil {
		return nil, err
	}
	return m.newStage(ctx, mirror)
}

func (m *Manager) newStage(ctx context.Context, mirror git.Repo) (*stage, error) {
	scratch, err := m.Scratch(ctx)
	if err != nil {
		return nil, err
	}
	repo := git.Repo(scratch.Work())
	s := &stage{repo, git.Index{Repo: repo}, scratch.Close}
	objects, err := filepath.Abs(filepath.Join(string(mirror), "objects"))
	if err == nil {
		_, err = s.Output(ctx, "init", "--quiet", "--template=")
	}
	if err == nil {
		err = s.write(".git/objects/info/alternates", []byte(objects+"\n"), 0o644)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *stage) write(name string, data []byte, mode os.FileMode) error {
	name = filepath.Join(string(s.Repo), name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, data, mode)
}

// tree returns the commit's tree with the changes. Files go through the attributes as they stand, as in a commit by the subject.
func (s *stage) tree(ctx context.Context, from *scan, c changes) (string, error) {
	if err := s.start(ctx, from.Baseline, c); err != nil {
		return "", err
	}
	var plain, verbatim []string
	withReturns := map[string][]byte{}
	for _, name := range c.written {
		f := from.found[name]
		if f.mode == git.ModeLink {
			verbatim = append(verbatim, name)
			continue
		}
		data, err := from.contents(name, f)
		if err == nil {
			err = s.write(name, data, git.Permissions(f.mode))
		}
		if err != nil {
			return "", err
		}
		plain = append(plain, name)
		if bytes.Contains(data, []byte("\r\n")) {
			withReturns[name] = data
		}
	}
	refused, err := s.add(ctx, plain)
	if err != nil {
		return "", err
	}
	stripped, err := s.stripped(ctx, withReturns)
	if err != nil {
		return "", err
	}
	if err := s.addVerbatim(ctx, from, slices.Concat(verbatim, refused, stripped)); err != nil {
		return "", err
	}
	return s.index.WriteTree(ctx)
}

// start fills the index with all but the files that are written.
func (s *stage) start(ctx context.Context, b *Baseline, c changes) error {
	if len(c.redone) > 0 { // applying their patch stores their contents
		if _, err := s.Patched(ctx, b.commit, string(b.redone.diff)); err != nil {
			return err
		}
	}
	if err := s.index.Reset(ctx, b.commit); err != nil {
		return err
	}
	return s.index.Update(ctx, c.removed, c.redone)
}

// add adds files, and returns those that git refuses, as it does one that is not in the encoding that its attributes name.
func (s *stage) add(ctx context.Context, names []string) (refused []string, err error) {
	_, err = s.index.Do(ctx, git.Records(names), "update-index", "--add", "--replace", "-z", "--stdin")
	switch {
	case !git.Refused(err):
		return nil, err
	case len(names) <= 1:
		return names, nil
	}
	first, err := s.add(ctx, names[:len(names)/2])
	if err != nil {
		return nil, err
	}
	second, err := s.add(ctx, names[len(names)/2:])
	return slices.Concat(first, second), err
}

// stripped returns the files that have lost carriage returns which no checkout would give back.
func (s *stage) stripped(ctx context.Context, files map[string][]byte) (names []string, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	listed, err := s.index.Do(ctx, nil, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	added := slices.DeleteFunc(git.Fields(listed), func(name string) bool { return files[name] == nil })
	const back = ".git/back/"
	if _, err := s.index.Do(ctx, git.Records(added), "checkout-index", "--prefix="+back, "-z", "--stdin"); err != nil {
		return nil, err
	}
	for _, name := range added {
		data, err := os.ReadFile(filepath.Join(string(s.Repo), back, name))
		if err != nil {
			return nil, err
		}
		if bytes.Equal(data, bytes.ReplaceAll(files[name], []byte("\r\n"), []byte("\n"))) {
			names = append(names, name)
		}
	}
	return names, nil
}

func (s *stage) addVerbatim(ctx context.Context, from *scan, names []string) error {
	entries := make([]git.Entry, len(names))
	for i, name := range names {
		data, err := from.contents(name, from.found[name])
		if err != nil {
			return err
		}
		id, err := s.Store(ctx, bytes.NewReader(data))
		if err != nil {
			return err
		}
		entries[i] = git.Entry{Mode: from.found[name].mode, ID: id, Path: name}
	}
	return s.index.Update(ctx, nil, entries)
}

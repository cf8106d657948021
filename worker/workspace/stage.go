package workspace

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"assay/internal/git"
)

// stage is a temporary repository that no subject can reach, where an edit becomes a tree.
// It borrows the mirror's objects. Its folder only ever holds regular files.
type stage struct{ git.Repo }

func newStage(ctx context.Context, dir string, mirror git.Repo) (*stage, error) {
	s := &stage{git.Repo(dir)}
	objects, err := filepath.Abs(filepath.Join(string(mirror), "objects"))
	if err == nil {
		_, err = s.Output(ctx, "init", "--quiet", "--template=")
	}
	if err == nil {
		err = s.write(".git/objects/info/alternates", []byte(objects+"\n"), 0o644)
	}
	return s, err
}

func (s *stage) write(name string, data []byte, mode os.FileMode) error {
	name = filepath.Join(string(s.Repo), name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, data, mode)
}

// dropIgnored removes the new files that the commit's own rules ignore. The subject's rules do not count.
func (s *stage) dropIgnored(ctx context.Context, found map[string]file, tracked map[string]git.Entry) error {
	var added []string
	for name := range found {
		if _, ok := tracked[name]; !ok {
			added = append(added, "./"+name) // or a leading colon would be read as pathspec magic
		}
	}
	var rules []git.Entry
	for name, e := range tracked {
		if path.Base(name) == ".gitignore" && e.IsFile() && filepath.IsLocal(name) {
			rules = append(rules, e)
		}
	}
	if len(added) == 0 || len(rules) == 0 {
		return nil
	}
	var failed error
	err := s.Read(ctx, rules, func(e git.Entry, data []byte) {
		failed = errors.Join(failed, s.write(".git/rules/"+e.Path, data, 0o644))
	})
	if err := errors.Join(err, failed); err != nil {
		return err
	}
	var out strings.Builder
	err = git.Repo(filepath.Join(string(s.Repo), ".git", "rules")).Run(ctx, git.Cmd{
		Args: []string{"check-ignore", "--no-index", "-z", "--stdin"}, Stdin: git.Records(added), Stdout: &out,
		Env: []string{"GIT_DIR=..", "GIT_WORK_TREE=.", "GIT_LITERAL_PATHSPECS=0"}})
	if exit := new(exec.ExitError); errors.As(err, &exit) && exit.ExitCode() == 1 { // none is ignored
		return nil
	}
	for _, name := range git.Fields(out.String()) {
		delete(found, strings.TrimPrefix(name, "./"))
	}
	return err
}

// tree returns the commit's tree with the scan's changes. Files go through the commit's attributes, so that
// their line endings are stored as a commit would store them.
func (s *stage) tree(ctx context.Context, from *scan, written, removed []string) (string, error) {
	var plain []string
	var verbatim []git.Entry
	for _, name := range written {
		var data strings.Builder
		if err := from.copy(&data, name); err != nil {
			return "", err
		}
		mode, perm := from.files[name].mode, os.FileMode(0o644)
		if mode == modeLink || path.Base(name) == ".gitattributes" { // neither may act on the stage
			var id strings.Builder
			if err := s.Run(ctx, git.Cmd{Args: []string{"hash-object", "-w", "--stdin"}, Stdin: strings.NewReader(data.String()), Stdout: &id}); err != nil {
				return "", err
			}
			verbatim = append(verbatim, git.Entry{Mode: mode, ID: strings.TrimSpace(id.String()), Path: name})
			continue
		}
		if mode == modeExecutable {
			perm = 0o755
		}
		if err := s.write(name, []byte(data.String()), perm); err != nil {
			return "", err
		}
		plain = append(plain, name)
	}
	if _, err := s.Output(ctx, "read-tree", from.commit); err != nil {
		return "", err
	}
	if err := s.add(ctx, plain); err != nil {
		return "", err
	}
	return index{Repo: s.Repo}.write(ctx, removed, verbatim)
}

func (s *stage) add(ctx context.Context, names []string) error {
	add := func() error {
		return s.Run(ctx, git.Cmd{Args: []string{"update-index", "--add", "--replace", "-z", "--stdin"}, Stdin: git.Records(names)})
	}
	if add() == nil {
		return nil
	}
	// Git refuses a file that is not in the encoding that its attributes name.
	if err := s.write(".git/info/attributes", []byte("* !working-tree-encoding\n"), 0o644); err != nil {
		return err
	}
	return add()
}

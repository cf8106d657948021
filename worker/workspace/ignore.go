package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"assay/internal/git"
)

// rulesTimeout bounds git's matching, which some patterns make endless.
const rulesTimeout = 5 * time.Minute

// rules is a folder of the stage with copies of ignore files, where git says which names they ignore.
type rules struct {
	stage *stage
	dir   string
}

// newRules returns rules that have only what .git/info/exclude contains. Earlier ones of the stage must not be used again.
func (s *stage) newRules(name string, exclude []byte) (*rules, error) {
	r := &rules{s, path.Join(".git", name)}
	return r, errors.Join(r.addFolder("."), s.write(excludeFile, exclude, 0o644))
}

func (r *rules) addFile(name string, data []byte) error {
	return r.stage.write(path.Join(r.dir, name), data, 0o644)
}

// addFolder tells git that a name is a folder's, which a pattern that ends in a slash needs.
func (r *rules) addFolder(name string) error {
	return os.MkdirAll(filepath.Join(string(r.stage.Repo), r.dir, name), 0o755)
}

// match returns the names that are ignored, each with the rule that does it.
func (r *rules) match(ctx context.Context, names []string) (map[string]string, error) {
	ignored := map[string]string{}
	if len(names) == 0 {
		return ignored, nil
	}
	asked := make([]string, len(names))
	for i, name := range names {
		asked[i] = "./" + name // or a leading colon would be read as pathspec magic
	}
	ctx, cancel := context.WithTimeoutCause(ctx, rulesTimeout, errors.New("git did not get through the ignore rules in time"))
	defer cancel()
	out, err := git.Repo(filepath.Join(string(r.stage.Repo), r.dir)).Capture(ctx, git.Cmd{
		Args: []string{"check-ignore", "--no-index", "--verbose", "-z", "--stdin"}, Stdin: git.Records(asked),
		Env: []string{"GIT_DIR=..", "GIT_WORK_TREE=.", "GIT_LITERAL_PATHSPECS=0"}})
	if exit := new(exec.ExitError); errors.As(err, &exit) && exit.ExitCode() == 1 { // none matches
		return ignored, nil
	}
	for fields := git.Fields(out); len(fields) >= 4; fields = fields[4:] {
		source, pattern, name := fields[0], fields[2], strings.TrimPrefix(fields[3], "./")
		if path.Base(source) != ".gitignore" {
			source = excludeFile
		}
		if !strings.HasPrefix(pattern, "!") {
			ignored[name] = fmt.Sprintf("%.200s in %s", pattern, source)
		}
	}
	return ignored, err
}

// firstRules returns the rules that the subject was given.
func (b *Baseline) firstRules(ctx context.Context, stage *stage) (*rules, error) {
	r, err := stage.newRules("first-rules", b.exclude)
	if err != nil {
		return nil, err
	}
	var files []git.Entry
	for name, e := range b.tracked {
		if path.Base(name) == ".gitignore" && e.IsFile() && filepath.IsLocal(name) {
			files = append(files, e)
		}
	}
	var failed error
	err = stage.Read(ctx, files, func(e git.Entry, data []byte) { failed = errors.Join(failed, r.addFile(e.Path, data)) })
	return r, errors.Join(err, failed)
}

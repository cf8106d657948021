package testenv

import (
	"strings"
	"testing"

	"assay/internal/git"
)

// Repo is a git repository that a test writes.
type Repo struct {
	Dir string
	t   testing.TB
}

// NewRepo returns an empty repository on branch main.
func NewRepo(t testing.TB) *Repo {
	r := &Repo{t.TempDir(), t}
	r.Git("init", "--quiet", "--initial-branch=main")
	return r
}

// Git runs a command and returns what it prints. Equal commands make equal commits.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	var env []string
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env = append(env, role+"_NAME=Test", role+"_EMAIL=test@localhost", role+"_DATE=2020-01-01T00:00:00Z")
	}
	out, err := git.Repo(r.Dir).Capture(r.t.Context(), git.Cmd{Args: args, Env: env})
	Check(r.t, err)
	return strings.TrimSpace(out)
}

// Commit writes files, commits all that has changed, and returns the commit's id.
func (r *Repo) Commit(message string, files map[string]string) string {
	r.t.Helper()
	Write(r.t, r.Dir, files)
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--allow-empty-message", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

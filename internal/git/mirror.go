package git

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/flock"
)

// Mirrors is the folder that contains one bare copy of each repository, for all jobs and commands to share.
type Mirrors string

// MirrorsIn returns the mirrors of a home.
func MirrorsIn(home string) Mirrors { return Mirrors(filepath.Join(home, "mirrors")) }

// Fetched returns the mirror of a URL, fetching if it lacks one of the revisions or if one is a name,
// which can move. Revisions that the server does not have stay absent.
func (m Mirrors) Fetched(ctx context.Context, id, url string, revisions []string) (Repo, error) {
	return m.update(ctx, id, func(r Repo) error {
		absent, err := r.absent(ctx, revisions)
		moving := slices.ContainsFunc(revisions, func(rev string) bool { return !IsID(rev) })
		if err != nil || (len(absent) == 0 && !moving) {
			return err
		}
		// The URL is an argument each time, so that a credential in it is never stored.
		fetch := func(refs ...string) error {
			args := append([]string{"fetch", "--quiet", "--force", "--no-write-fetch-head", "--no-recurse-submodules", "--", url}, refs...)
			return r.Run(ctx, Cmd{Args: args, AsUser: true})
		}
		if err := fetch("refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*", "HEAD:"+DefaultBranch); err != nil {
			if len(absent) < len(revisions) && ctx.Err() == nil {
				return nil // offline: use what is here, and let the caller report the rest
			}
			return err
		}
		absent, err = r.absent(ctx, revisions)
		if err != nil {
			return err
		}
		for _, rev := range absent {
			if IsID(rev) {
				_ = fetch(rev + ":refs/kept/" + rev) // on no branch, such as a pull request's head
			}
		}
		return nil
	})
}

// Unpacked returns a mirror that contains a pack, which write supplies unless the mirror has it already.
func (m Mirrors) Unpacked(ctx context.Context, id, pack string, write func(io.Writer) error) (Repo, error) {
	return m.update(ctx, id, func(r Repo) error {
		mark := filepath.Join(string(r), "unpacked-"+pack)
		if _, err := os.Stat(mark); err == nil {
			return nil
		}
		from, to := io.Pipe()
		written := make(chan error, 1)
		go func() {
			err := write(to)
			to.CloseWithError(err)
			written <- err
		}()
		err := r.Run(ctx, Cmd{Args: []string{"index-pack", "--stdin"}, Stdin: from})
		_ = from.Close()
		if writeErr := <-written; err != nil && writeErr != nil {
			return fmt.Errorf("%w (%w)", writeErr, err)
		} else if err != nil {
			return err
		}
		return os.WriteFile(mark, nil, 0o600)
	})
}

// Imported returns a mirror that is made once, from a fast-import stream onto [DefaultBranch].
func (m Mirrors) Imported(ctx context.Context, id string, stream io.Reader) (Repo, error) {
	return m.update(ctx, id, func(r Repo) error {
		if absent, err := r.absent(ctx, []string{"HEAD"}); err != nil || len(absent) == 0 {
			return err
		}
		return r.Run(ctx, Cmd{Args: []string{"fast-import", "--quiet"}, Stdin: stream})
	})
}

// DefaultBranch is where a mirror keeps what its origin calls HEAD.
const DefaultBranch = "refs/heads/assay-default"

func (m Mirrors) update(ctx context.Context, id string, fn func(Repo) error) (Repo, error) {
	dir := filepath.Join(string(m), id+".git")
	lock, err := flock.Take(ctx, dir+".lock", flock.Exclusive)
	if err != nil {
		return "", err
	}
	defer lock.Release()
	if _, err := os.Stat(dir); err != nil {
		fresh := dir + ".new"
		if err := os.RemoveAll(fresh); err != nil {
			return "", err
		}
		branch := strings.TrimPrefix(DefaultBranch, "refs/heads/")
		if _, err := Repo(m).Output(ctx, "init", "--quiet", "--bare", "--template=", "--initial-branch="+branch, fresh); err != nil {
			return "", err
		}
		if err := os.Rename(fresh, dir); err != nil {
			return "", err
		}
	}
	return Repo(dir), fn(Repo(dir))
}

func (r Repo) absent(ctx context.Context, revisions []string) ([]string, error) {
	ids, err := r.Resolve(ctx, revisions...)
	var absent []string
	for i, id := range ids {
		if id == "" {
			absent = append(absent, revisions[i])
		}
	}
	return absent, err
}

// IsID reports whether a revision is a commit's id, or the start of one, and not a name.
func IsID(rev string) bool {
	return len(rev) >= 7 && strings.Trim(strings.ToLower(rev), "0123456789abcdef") == ""
}

package plan

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"assay/internal/git"
	"assay/proto"
	"assay/suites"
)

// ship stores the needed commits and their submodules, unless workers can clone them.
func ship(ctx context.Context, r *suites.Repository, store Store, mirrors git.Mirrors) error {
	if len(r.Needed) == 0 {
		return nil
	}
	top := superproject{r.Git, r.Spec, r.Needed, []string{r.Repo.URL}, r.Public}
	clone := cmp.Or(r.Lender, r.Git)
	if dir, err := filepath.Abs(string(clone)); err == nil && filepath.Dir(string(clone)) != string(mirrors) {
		top.places = []string{dir, r.Repo.URL}
		origin, err := clone.Output(ctx, "config", "remote.origin.url")
		origin = strings.TrimSpace(origin)
		if err == nil {
			top.places = append(top.places, origin)
		}
		if r.Lender == "" && !r.Repo.Private {
			noteRemote(ctx, r, origin)
		}
	}
	return top.ship(ctx, store, mirrors)
}

// noteRemote records where else the commits of a clone can be had, so that an archive need not contain them. It contacts no server.
func noteRemote(ctx context.Context, r *suites.Repository, origin string) {
	tracking, err := r.Git.Output(ctx, "for-each-ref", "--count=1", "refs/remotes")
	if err != nil {
		return
	} else if tracking != "" { // a bare clone has no record of what was pushed
		own, err := r.Git.Output(ctx, "rev-list", "--branches", "--not", "--remotes")
		if err != nil || slices.ContainsFunc(r.Needed, func(commit string) bool { return strings.Contains(own, commit) }) {
			return
		}
	}
	if git.PlainHTTP(r.Repo.URL) {
		r.Spec.Url = r.Repo.URL
	} else if git.PlainHTTP(origin) {
		r.Spec.Origin = proto.Text(origin)
	}
}

// ShipClone stores commits of a clone, and their submodules, as those of a repository.
func ShipClone(ctx context.Context, store Store, mirrors git.Mirrors, repo *proto.Repo, clone string, commits []string) error {
	return superproject{git: git.Repo(clone), proto: repo, commits: commits, places: []string{clone}}.ship(ctx, store, mirrors)
}

// OpenOrigins asks the origins of repositories and of their submodules, and returns those that answer without a password.
func OpenOrigins(ctx context.Context, repos []*proto.Repo) (open []string) {
	for _, r := range repos {
		asking, cancel := context.WithTimeout(ctx, 10*time.Second)
		if git.PlainHTTP(r.GetOrigin()) && readableByAnyone(asking, "/", r.Origin) {
			open = append(open, r.Origin)
		}
		cancel()
		open = append(open, OpenOrigins(ctx, slices.Collect(maps.Values(r.GetSubmodules())))...)
	}
	return open
}

// ShipPatches gives an arm of the kind predictions its patches, by task.
func ShipPatches(ctx context.Context, store Store, arm *proto.Arm, patches map[string]string) (err error) {
	arm.Files, err = put(ctx, store, func(w io.Writer) error { return packPatches(w, patches) })
	return err
}

// bundle returns a stored pack that contains the commits, storing one if there is none.
func (p superproject) bundle(ctx context.Context, store Store) (string, error) {
	blob, err := store.FindBundle(ctx, p.proto.Id, p.commits)
	if err != nil || blob != "" {
		return blob, err
	}
	blob, err = put(ctx, store, func(w io.Writer) error { return p.git.Pack(ctx, p.commits, w) })
	if err != nil {
		return "", fmt.Errorf("ship %s (a shallow clone needs `git fetch --unshallow` first): %w", p.proto.Name, err)
	}
	return blob, store.AddBundle(ctx, p.proto.Id, blob, p.commits)
}

// put stores what write produces, by way of a file, since it may be larger than memory.
func put(ctx context.Context, store Store, write func(io.Writer) error) (string, error) {
	file, err := os.CreateTemp("", "assay-blob-")
	if err != nil {
		return "", err
	}
	defer file.Close()
	if err := os.Remove(file.Name()); err != nil { // now, so that a kill leaves nothing
		return "", err
	}
	if err := write(file); err != nil {
		return "", err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	return store.PutBlob(ctx, file)
}

// ShipArms stores the arms' files, which is enough to probe the arms and compute keys.
func (d *Draft) ShipArms(ctx context.Context, store Store) (err error) {
	for _, f := range d.armFiles {
		f.arm.Files, err = put(ctx, store, f.pack)
		if err != nil {
			return fmt.Errorf("ship the files of arm %s: %w", f.arm.Name, err)
		}
	}
	return nil
}

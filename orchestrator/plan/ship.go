package plan

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"assay/internal/git"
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
		if origin, err := clone.Output(ctx, "config", "remote.origin.url"); err == nil {
			top.places = append(top.places, strings.TrimSpace(origin))
		}
	}
	return top.ship(ctx, store, mirrors)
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

package plan

import (
	"context"
	"fmt"
	"io"
	"os"

	"assay/internal/git"
	"assay/proto"
	"assay/suites"
)

// ship stores the needed commits and their submodules, unless workers can clone them.
func ship(ctx context.Context, r *suites.Repository, store Store, mirrors git.Mirrors) (err error) {
	if len(r.Needed) == 0 {
		return nil
	}
	if !r.Public {
		r.Spec.Bundle, err = bundle(ctx, store, r.Git, r.Spec, r.Needed)
		if err != nil {
			return err
		}
	}
	return shipSubmodules(ctx, r, store, mirrors)
}

// bundle returns a stored pack that contains the commits, storing one if there is none.
func bundle(ctx context.Context, store Store, from git.Repo, repo *proto.Repo, commits []string) (string, error) {
	blob, err := store.FindBundle(ctx, repo.Id, commits)
	if err != nil || blob != "" {
		return blob, err
	}
	blob, err = put(ctx, store, func(w io.Writer) error { return from.Pack(ctx, commits, w) })
	if err != nil {
		return "", fmt.Errorf("ship %s (a shallow clone needs `git fetch --unshallow` first): %w", repo.Name, err)
	}
	return blob, store.AddBundle(ctx, repo.Id, blob, commits)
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

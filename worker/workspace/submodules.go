package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/git"
	"assay/proto"
)

type logKey struct{}

// WithLog returns a context under which checkouts tell logf of the submodules that they leave empty.
func WithLog(ctx context.Context, logf func(format string, args ...any)) context.Context {
	return context.WithValue(ctx, logKey{}, logf)
}

// fillSubmodules checks out the submodules of a commit into a trusted checkout. With only, it keeps to those pins.
// Their URLs come from the commit, never from the checkout's files, which a patch may have written.
func (m *Manager) fillSubmodules(ctx context.Context, repo *proto.Repo, from git.Repo, commit, dir string, only []git.Entry) error {
	pins, err := from.Submodules(ctx, commit)
	if err != nil {
		return err
	}
	for _, pin := range pins {
		if only != nil && !slices.Contains(only, git.Entry{Mode: git.ModeSubmodule, ID: pin.Commit, Path: pin.Path}) {
			continue
		}
		sub := submoduleRepo(repo, pin)
		switch err := m.reach(ctx, sub, pin.Commit); {
		case err == nil:
			if err := m.Checkout(ctx, sub, pin.Commit, filepath.Join(dir, pin.Path)); err != nil {
				return err
			}
		case ctx.Err() != nil || (sub.Bundle != "" && !errors.Is(err, errNoCommit)):
			return err // it can be had, so another attempt is better than another tree
		default:
			if logf, ok := ctx.Value(logKey{}).(func(string, ...any)); ok {
				logf("submodule %s is left empty: %v", sub.Name, err)
			}
		}
	}
	return nil
}

func submoduleRepo(parent *proto.Repo, pin git.Submodule) *proto.Repo {
	shipped := parent.Submodules[proto.Text(pin.Path)]
	sub := &proto.Repo{
		Name: parent.Name + "/" + pin.Path, Id: pin.MirrorID(parent.Id), Bundle: shipped.GetBundle(), Submodules: shipped.GetSubmodules(),
	}
	if pin.PlainHTTP() {
		sub.Url = pin.URL
	}
	return sub
}

var errNoCommit = errors.New("its repository lacks the pinned commit")

func (m *Manager) reach(ctx context.Context, sub *proto.Repo, commit string) error {
	if sub.Bundle == "" && sub.Url == "" {
		return errors.New("it was not found when the run was submitted, and workers clone only plain HTTP URLs")
	}
	mirror, err := m.Mirror(ctx, sub, commit)
	if err != nil {
		return err
	}
	ids, err := mirror.Resolve(ctx, commit)
	if err == nil && ids[0] == "" {
		return errNoCommit
	}
	return err
}

// clearMovedSubmodules removes the submodules of a checkout that a tree drops or pins elsewhere,
// and returns the tree's new pins. Git's own checkout would leave their files as they are.
func clearMovedSubmodules(ctx context.Context, dir, tree string) (pins []git.Entry, err error) {
	out, err := git.Repo(dir).Output(ctx, "diff-index", "--cached", "--raw", "-z", "--ignore-submodules=none", tree)
	for fields := git.Fields(out); len(fields) >= 2 && err == nil; fields = fields[2:] {
		meta, name := strings.Fields(fields[0][1:]), fields[1] // the tree's mode, the index's, the tree's id, ...
		if meta[0] == git.ModeSubmodule {
			pins = append(pins, git.Entry{Mode: meta[0], ID: meta[2], Path: name})
		}
		if meta[1] == git.ModeSubmodule {
			err = os.RemoveAll(filepath.Join(dir, name))
		}
	}
	return pins, err
}

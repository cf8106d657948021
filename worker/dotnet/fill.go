package dotnet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"assay/internal/files"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/feed"
	"assay/worker/sandbox"
)

// outOfTime begins what is said of a command that was stopped at its time limit.
const outOfTime = "no end after"

// fill restores a tree into an empty folder, without the extra feeds that do not answer.
// The error wraps [ErrNoRestore] only if the failure is the commit's own.
func (s *SDK) fill(ctx context.Context, tree *Tree, packages string, r request, config *feed.Config) (restoreRecord, error) {
	b, err := s.Bench(ctx, tree.Commit)
	if err != nil {
		return restoreRecord{}, err
	}
	defer b.Close()
	f := b.findFeeds(tree, config, r.targets)
	if err := cmp.Or(f.try(ctx), os.Mkdir(packages, 0o755)); err != nil {
		return restoreRecord{}, err
	}
	// This box is the only one with the network and the worker's feeds.
	b.filling, b.secrets = packages, config.Passwords
	b.spec.Network, b.spec.Mounts = true, []sandbox.Mount{{Host: packages, Name: "packages", Writable: true}}
	b.mountFeeds(f)
	if err := cmp.Or(b.open(ctx), b.Stop()); err != nil { // only a box can say how it names the host's folders
		return restoreRecord{}, err
	}
	var record restoreRecord
	for err = errLeftOut; errors.Is(err, errLeftOut); { // each round has one feed less
		record, err = b.restoreWith(ctx, tree, f, r)
	}
	err = cmp.Or(err, b.Stop(), record.failure(r.needed))
	switch {
	case errors.Is(err, ErrNoRestore) && len(f.out) > 0:
		return record, f.lost("; and without it, " + err.Error())
	case errors.Is(err, ErrNoRestore) && strings.Contains(err.Error(), ": "+outOfTime):
		return record, attempt.Lost(proto.ReasonRestore, "%s", err.Error())
	case err != nil:
		return record, err
	}
	for _, silent := range f.silent() {
		s.Attempt.Logf("warning: %s; it is left out", silent)
		s.Feeds.WarnOnce(fmt.Sprintf("restoring %s: %s; it is left out where the other feeds have every package", s.repo().Name, silent))
	}
	return record, nil
}

// restoreWith runs the recipe's setup and the restores, with the feeds as they stand.
func (b *Bench) restoreWith(ctx context.Context, tree *Tree, f *feeds, r request) (record restoreRecord, err error) {
	// A blank project fetches the targeting packs that the tree's own downloads displace.
	const blank = "assay-blank/blank.csproj"
	frameworks := tree.displacedFrameworks(b.sdk.Attempt.Job.Probe.Dotnet)
	project := `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFrameworks>` + strings.Join(frameworks, ";") +
		`</TargetFrameworks></PropertyGroup></Project>`
	err = errors.Join(Lay(b.Work(), tree.Unpinned()), b.layFeeds(tree, f), Lay(b.Home(), map[string]File{blank: {[]byte(project), 0o644}}))
	if err != nil {
		return record, err
	}
	record.FeedsLeftOut = len(f.out) > 0
	record.Setup, err = b.setUp(ctx, f)
	if err != nil {
		return record, err
	}
	record.Failed, err = b.restoreAll(ctx, tree, f, r)
	if err == nil && len(frameworks) > 0 && record.failure(r.needed) == nil {
		_, err = b.restoreOne(ctx, f, b.hostToBox(filepath.Join(b.Home(), blank)))
	}
	return record, err
}

// restoreTargets are the solution, which a subject may build, and then the test projects.
func (t *Tree) restoreTargets(recipe *proto.Recipe) []string {
	targets := t.TestProjects(recipe)
	if solution := t.Solution(recipe); solution != "" {
		return slices.Insert(targets, 0, solution)
	} else if len(targets) == 0 { // nothing else leads to its projects
		return t.csharpProjects(recipe)
	}
	return targets
}

// restoreAll returns why each target failed that did. It stops at the first that is needed.
func (b *Bench) restoreAll(ctx context.Context, tree *Tree, f *feeds, r request) (map[string]string, error) {
	failed := map[string]string{}
	for _, target := range r.targets {
		if first := r.targets[0]; failed[first] == "" && proto.HasExtension(first, solutionEndings) && tree.lists(first, target) {
			continue
		}
		why, err := b.restoreOne(ctx, f, "./"+target)
		if err != nil {
			return nil, err
		} else if why == "" {
			continue
		}
		failed[target] = why
		if slices.Contains(r.needed, target) {
			break
		}
	}
	return failed, nil
}

// restoreOne returns why a project or solution does not restore, or "".
func (b *Bench) restoreOne(ctx context.Context, f *feeds, target string) (string, error) {
	r, err := b.run(ctx, ".", "dotnet", "restore", target, oneProcess)
	switch {
	case err != nil:
		return "", err
	case r.Code != 0 || r.TimedOut:
		return explain(r), f.blame(b, r)
	case len(f.out) > 0 && bytes.Contains(r.Stdout, []byte("NU1603")):
		return "NuGet took another version of a package than the one that is asked for (NU1603)", nil
	}
	return "", nil
}

// setUp runs the recipe's commands, and returns the files that they wrote in the checkout.
func (b *Bench) setUp(ctx context.Context, f *feeds) (map[string]File, error) {
	commands := b.sdk.repo().Recipe.GetSetup()
	if len(commands) == 0 {
		return nil, nil
	}
	before, err := changeTimes(b.Work())
	if err != nil {
		return nil, err
	}
	for _, command := range commands {
		r, err := b.run(ctx, ".", command.Argv...)
		switch {
		case errors.Is(err, sandbox.ErrNoProgram):
			return nil, fmt.Errorf("the commit %w: its setup: %w", ErrNoRestore, err)
		case err != nil:
			return nil, err
		case r.Code != 0 || r.TimedOut:
			return nil, cmp.Or(f.blame(b, r), fmt.Errorf("the commit %w: its setup command %s: %s", ErrNoRestore, command.Argv[0], r.Describe()))
		}
	}
	if err := b.Stop(); err != nil {
		return nil, err
	}
	after, err := changeTimes(b.Work())
	written := map[string]File{}
	for name, at := range after {
		if at.Equal(before[name]) {
			continue
		}
		file := filepath.Join(b.Work(), name)
		info, statErr := os.Lstat(file)
		data, readErr := os.ReadFile(file)
		err = errors.Join(err, statErr, readErr)
		if err == nil {
			written[name] = File{data, info.Mode().Perm() | 0o644}
		}
	}
	return written, err
}

// changeTimes lists a checkout's regular files, but for git's and the restore's own, which name the feeds.
func changeTimes(dir string) (map[string]time.Time, error) {
	times := map[string]time.Time{}
	return times, files.Walk(dir, func(_, name string, info fs.FileInfo) error {
		switch {
		case info.IsDir() && slices.Contains([]string{".git", "obj"}, info.Name()):
			return filepath.SkipDir
		case info.Mode().IsRegular():
			times[name] = info.ModTime()
		}
		return nil
	})
}

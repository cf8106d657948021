package dotnet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"assay/internal/files"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/cache"
	"assay/worker/sandbox"
)

// Packages is a commit's restore, which every job on that commit reads and none can change.
type Packages struct {
	Tree *Tree
	// Key identifies the restore.
	Key string
	// Adapted is what a checkout needs laid over it: global.json without its pin, and what the recipe's setup wrote.
	Adapted map[string]File
	// Failed says why, for each project or solution that did not restore.
	Failed map[string]string

	recipe *proto.Recipe
	entry  *cache.Entry
}

// ErrNoRestore is wrapped by the error for a commit that did not restore. The feeds of the moment
// have a say in that, so it is never remembered.
var ErrNoRestore = errors.New("does not restore")

// restoreRecord is kept beside the packages.
type restoreRecord struct {
	Failed map[string]string
	Setup  map[string]File
}

// Tree reads a commit of the job's repository.
func (s *SDK) Tree(ctx context.Context, commit string) (*Tree, error) {
	mirror, err := s.Workspaces.Mirror(ctx, s.repo(), commit)
	if err != nil {
		return nil, attempt.Classify(err, "checkout-failed")
	}
	if !s.repo().Recipe.UsesSDK() { // whatever projects it has are none of ours
		files, err := mirror.Tree(ctx, commit)
		return &Tree{Commit: commit, Files: files}, err
	}
	return ReadTree(ctx, mirror, commit)
}

// Restore returns a commit's packages, restoring its solution and all its test projects with the
// network unless that was done before. Only the needed projects must succeed; if the commit has
// none of them, the feeds must at least have answered. Release the result.
func (s *SDK) Restore(ctx context.Context, tree *Tree, needed []string) (*Packages, error) {
	job := s.Attempt.Job
	needed = slices.DeleteFunc(slices.Clone(needed), func(project string) bool { return !tree.Has(project) })
	key := proto.Hash(settingsVersion, s.repo().Id, tree.Commit, job.Probe.Sandbox, job.Probe.Image, job.Probe.Dotnet, string(proto.Encode(s.repo().Recipe)))
	p, err := s.cached(ctx, key[:20], tree, needed)
	if err == nil && failure(p.Failed, needed) != nil { // for another task, which could do without them
		p.Release()
		return s.cached(ctx, proto.Hash(append([]string{key}, needed...)...)[:20], tree, needed)
	}
	return p, err
}

// unanswered matches the failures that say nothing of the commit: a feed out of reach, or a time limit.
var unanswered = regexp.MustCompile(`NU1301|^no end after`)

func failure(failed map[string]string, needed []string) error {
	for _, project := range slices.Sorted(maps.Keys(failed)) {
		if why := failed[project]; slices.Contains(needed, project) || (len(needed) == 0 && unanswered.MatchString(why)) {
			return fmt.Errorf("%s %w: %s", project, ErrNoRestore, why)
		}
	}
	return nil
}

func (s *SDK) cached(ctx context.Context, key string, tree *Tree, needed []string) (*Packages, error) {
	const recordFile = "restore.json"
	entry, err := s.Workspaces.Cache.Get(ctx, "restore-"+key, func(dir string) error {
		s.Attempt.Logf("restoring %s at %s with the network", s.repo().Name, tree.Commit)
		packages := packagesIn(dir)
		record, err := s.fill(ctx, tree, packages)
		if err == nil {
			err = failure(record.Failed, needed)
		}
		if err != nil {
			return err
		}
		data, _ := json.Marshal(record)
		return errors.Join(forgetFeeds(packages), files.WriteProtect(packages), os.WriteFile(filepath.Join(dir, recordFile), data, 0o600))
	})
	if err != nil {
		return nil, err
	}
	var record restoreRecord
	data, err := os.ReadFile(filepath.Join(entry.Dir, recordFile))
	if err = errors.Join(err, json.Unmarshal(data, &record)); err != nil {
		entry.Release()
		return nil, err
	}
	p := &Packages{Tree: tree, Key: key, Adapted: tree.Unpinned(), Failed: record.Failed, recipe: s.repo().Recipe, entry: entry}
	maps.Copy(p.Adapted, record.Setup)
	return p, nil
}

func packagesIn(entry string) string { return filepath.Join(entry, "packages") }

// fill restores a tree into an empty folder. Its box is the only one with the network and the worker's feeds.
func (s *SDK) fill(ctx context.Context, tree *Tree, packages string) (record restoreRecord, err error) {
	b, err := s.Bench(ctx, tree.Commit)
	if err != nil {
		return record, err
	}
	defer b.Close()
	b.filling, b.spec.Network, b.spec.Mounts = packages, true, []sandbox.Mount{{Host: packages, Name: "packages", Writable: true}}
	err = errors.Join(os.Mkdir(packages, 0o755), Lay(b.Work(), tree.Unpinned()))
	if err == nil && s.NuGetConfig != "" {
		err = b.useFeeds(s.NuGetConfig)
	}
	// A blank project fetches the targeting packs that the tree's own downloads displace.
	const blank = "assay-blank/blank.csproj"
	frameworks := tree.displacedFrameworks(s.Attempt.Job.Probe.Dotnet)
	if err == nil && len(frameworks) > 0 {
		project := `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFrameworks>` + strings.Join(frameworks, ";") + `</TargetFrameworks></PropertyGroup></Project>`
		err = Lay(b.Home(), map[string]File{blank: {[]byte(project), 0o644}})
	}
	if err == nil {
		record.Setup, err = b.setUp(ctx)
	}
	if err == nil {
		record.Failed, err = b.restoreAll(ctx, tree)
	}
	if err == nil && len(frameworks) > 0 {
		if err = b.open(ctx); err == nil {
			_, err = b.run(ctx, ".", "dotnet", "restore", b.box.Path(filepath.Join(b.Home(), blank)))
		}
	}
	return record, errors.Join(err, b.Stop())
}

// restoreAll restores the solution, which a subject may build, and then the test projects that this did not cover.
func (b *Bench) restoreAll(ctx context.Context, tree *Tree) (map[string]string, error) {
	recipe, failed := b.sdk.repo().Recipe, map[string]string{}
	solution := tree.Solution(recipe)
	targets := append([]string{solution}, tree.TestProjects(recipe)...)
	if solution == "" && len(targets) == 1 { // nothing else leads to its projects
		targets = tree.csharpProjects(recipe)
	}
	for _, target := range targets {
		if _, broken := failed[solution]; target == "" || (!broken && tree.lists(solution, target)) {
			continue
		}
		r, err := b.run(ctx, ".", "dotnet", "restore", "./"+target, oneProcess)
		if err != nil {
			return nil, err
		}
		if r.Code != 0 || r.TimedOut {
			failed[target] = explain(r)
		}
	}
	return failed, nil
}

// setUp runs the recipe's commands, and returns the files that they wrote in the checkout.
func (b *Bench) setUp(ctx context.Context) (map[string]File, error) {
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
			return nil, fmt.Errorf("the commit %w: its setup command %s: %s", ErrNoRestore, command.Argv[0], r.Describe())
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
		if err = errors.Join(err, statErr, readErr); err == nil {
			written[name] = File{data, info.Mode().Perm() | 0o644}
		}
	}
	return written, err
}

// changeTimes lists a checkout's regular files, but for git's and the restore's own, which name the feeds.
func changeTimes(dir string) (map[string]time.Time, error) {
	times := map[string]time.Time{}
	return times, filepath.Walk(dir, func(file string, info fs.FileInfo, err error) error {
		switch {
		case err != nil:
			return err
		case info.IsDir() && slices.Contains([]string{".git", "obj"}, info.Name()):
			return filepath.SkipDir
		case info.Mode().IsRegular():
			times[strings.TrimPrefix(file, dir+"/")] = info.ModTime()
		}
		return nil
	})
}

// Release lets the cache remove the packages.
func (p *Packages) Release() { p.entry.Release() }

// Mount shows the packages in a box, read-only.
func (p *Packages) Mount() sandbox.Mount {
	return sandbox.Mount{Host: packagesIn(p.entry.Dir), Name: "packages"}
}

// Env returns the variables with which a subject's plain `dotnet build` and `dotnet test` work offline.
func (p *Packages) Env(box sandbox.Box, dir sandbox.Dir) map[string]string {
	return environment(box, dir, p.recipe, []sandbox.Mount{p.Mount()})
}

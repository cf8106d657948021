package dotnet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/git"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/cache"
	"assay/worker/feed"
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

	sdk    *SDK
	record restoreRecord
	entry  *cache.Entry
}

// ErrNoRestore is wrapped by the error for a commit that did not restore, though its feeds answered.
// What they have can change, so it is never remembered.
var ErrNoRestore = errors.New("does not restore")

// restoreRecord is kept beside the packages.
type restoreRecord struct {
	Failed map[string]string
	Setup  map[string]File
	// FeedsLeftOut says that some feed did not answer.
	FeedsLeftOut bool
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

// Read calls fn with the text of each of a tree's regular files that is wanted, as git stores it.
func (s *SDK) Read(ctx context.Context, tree *Tree, wanted func(file string) bool, fn func(file, text string)) error {
	entries := slices.DeleteFunc(slices.Clone(tree.Files), func(e git.Entry) bool { return !e.IsFile() || !wanted(e.Path) })
	if len(entries) == 0 {
		return nil
	}
	mirror, err := s.Workspaces.Mirror(ctx, s.repo(), tree.Commit)
	if err != nil {
		return err
	}
	return mirror.Read(ctx, entries, func(e git.Entry, data []byte) { fn(e.Path, string(data)) })
}

// Restore returns a commit's packages, restoring its solution and all its test projects with the
// network unless that was done before. Only the needed projects must succeed; if the commit has
// none of them, the feeds must at least have answered. Release the result.
func (s *SDK) Restore(ctx context.Context, tree *Tree, needed []string) (*Packages, error) {
	return s.restore(ctx, tree, request{tree.restoreTargets(s.repo().Recipe), tree.present(needed)})
}

// RestoreOnly is [SDK.Restore] for a job that builds nothing but the needed projects.
func (s *SDK) RestoreOnly(ctx context.Context, tree *Tree, needed []string) (*Packages, error) {
	present := tree.present(needed)
	if len(present) == 0 || len(present) < len(needed) { // what an absent one refers to is not known
		return s.Restore(ctx, tree, needed)
	}
	return s.restore(ctx, tree, request{present, present})
}

// request says which solutions and projects to restore, and which of them must succeed.
type request struct{ targets, needed []string }

func (t *Tree) present(projects []string) []string {
	return slices.DeleteFunc(slices.Clone(projects), func(project string) bool { return !t.Has(project) })
}

func (s *SDK) restore(ctx context.Context, tree *Tree, r request) (*Packages, error) {
	job := s.Attempt.Job
	config, err := feed.Load(s.NuGetConfig)
	if err != nil {
		return nil, attempt.Classify(err, proto.ReasonFeed)
	}
	recipe := s.repo().Recipe
	key := proto.Hash(settingsVersion, s.repo().Id, tree.restoreInputs(recipe), job.Probe.Sandbox, job.Probe.Image, job.Probe.Dotnet,
		string(proto.Encode(recipe)), fmt.Sprint(config.Feeds(), s.ReplaceFeeds, r.targets))
	p, err := s.cached(ctx, key[:20], tree, r, config)
	if err == nil && p.record.failure(r.needed) != nil { // for another task, which could do without them
		p.Release()
		return s.cached(ctx, proto.Hash(append([]string{key}, r.needed...)...)[:20], tree, r, config)
	}
	return p, err
}

// restoreInputs identifies all that a restore could read. Commits that differ only in code and prose share one.
func (t *Tree) restoreInputs(recipe *proto.Recipe) string {
	if len(recipe.GetSetup()) > 0 {
		return t.Commit
	}
	var inputs []string
	for _, e := range t.Files {
		if !e.IsFile() || !t.OnlyCompiled(e.Path) {
			inputs = append(inputs, fmt.Sprint(e))
		}
	}
	return proto.Hash(inputs...)
}

// failure returns why the restore does not serve a job. One that needs no project in particular can do without
// those that are broken, but not without those that a feed or a time limit may have failed.
func (r restoreRecord) failure(needed []string) error {
	for _, project := range slices.Sorted(maps.Keys(r.Failed)) {
		why := r.Failed[project]
		if slices.Contains(needed, project) || (len(needed) == 0 && (r.FeedsLeftOut || strings.HasPrefix(why, outOfTime))) {
			return fmt.Errorf("%s %w: %s", project, ErrNoRestore, why)
		}
	}
	return nil
}

func (s *SDK) cached(ctx context.Context, key string, tree *Tree, r request, config *feed.Config) (*Packages, error) {
	const recordFile = "restore.json"
	entry, err := s.Workspaces.Cache.GetShared(ctx, "restore-"+key, func(dir string) error {
		s.Attempt.Logf("restoring %s at %s with the network", s.repo().Name, tree.Commit)
		packages := packagesIn(dir)
		record, err := s.fill(ctx, tree, packages, r, config)
		if err != nil {
			return err
		}
		data, _ := json.Marshal(record)
		return errors.Join(forgetFeeds(packages), os.WriteFile(filepath.Join(dir, recordFile), data, 0o600))
	})
	if err != nil {
		return nil, err
	}
	var record restoreRecord
	data, err := os.ReadFile(filepath.Join(entry.Dir, recordFile))
	err = errors.Join(err, json.Unmarshal(data, &record))
	if err != nil {
		entry.Release()
		return nil, err
	}
	p := &Packages{Tree: tree, Key: key, Adapted: tree.Unpinned(), Failed: record.Failed, sdk: s, record: record, entry: entry}
	maps.Copy(p.Adapted, record.Setup)
	return p, nil
}

func packagesIn(entry string) string { return filepath.Join(entry, "packages") }

// Release lets the cache remove the packages.
func (p *Packages) Release() { p.entry.Release() }

// Mount shows the packages in a box, read-only.
func (p *Packages) Mount() sandbox.Mount {
	return sandbox.Mount{Host: packagesIn(p.entry.Dir), Name: "packages"}
}

// Env returns the variables with which a subject's plain `dotnet build` and `dotnet test` work offline.
func (p *Packages) Env(box sandbox.Box, dir sandbox.Dir) map[string]string {
	return environment(box, dir, p.sdk.repo().Recipe, []sandbox.Mount{p.Mount()})
}

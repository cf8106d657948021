package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"assay/corpus"
	"assay/internal/git"
	"assay/orchestrator/plan"
	"assay/proto"
)

var commitID = regexp.MustCompile(`^(?:[0-9a-f]{40}|[0-9a-f]{64})$`)

// commitsOf returns the commits that verifying or asking a task checks out.
func commitsOf(t *proto.Task) []string {
	all := []string{t.Commit, t.Change.GetBase(), t.Change.GetHead(), t.Change.GetInstance().GetFix()}
	return slices.DeleteFunc(all, func(commit string) bool { return !commitID.MatchString(commit) })
}

// vet refuses a task whose commits or files could be taken for something else on this machine.
func vet(t *proto.Task) error {
	instance, commits := t.Change.GetInstance(), 3
	if instance != nil {
		commits++
	}
	switch {
	case t.Repo == nil || len(commitsOf(t)) != commits:
		return errors.New("it does not name its repository, or its commits by their ids")
	case slices.ContainsFunc(instance.GetTestFiles(), func(file string) bool { return !filepath.IsLocal(file) }):
		return errors.New("one of its test files lies outside the repository")
	}
	return nil
}

// urlOf returns where anyone may fetch a repository, or "". By any other scheme, git could read this machine's files or run a program.
func urlOf(r *proto.Repo) string {
	if url := cmp.Or(r.Url, r.Origin); git.PlainHTTP(url) {
		return url
	}
	return ""
}

// obtain returns a repository as workers can have it here: from the archive's pack, from a clone, or from its URL.
func (a *Audit) obtain(ctx context.Context, stored *proto.Repo, commits []string) (*proto.Repo, error) {
	recipe, err := corpus.CheckRecipe(stored.Recipe)
	if err != nil {
		return nil, fmt.Errorf("the recipe of %s is not valid: %w", stored.Name, err)
	}
	r, url := a.withPacks(ctx, stored), urlOf(stored)
	// The id names a folder, so the archive has no say in it.
	r.Id, r.Name, r.Extensions, r.Image, r.Recipe = proto.Hash(proto.Encode(stored))[:20], stored.Name, stored.Extensions, stored.Image, recipe
	advice := fmt.Sprintf("pass --clone %s=PATH or --clones DIR with a clone that has them", r.Name)
	switch clone := a.locator.CloneOf(r.Name, url); {
	case r.Bundle != "":
		return r, nil
	case clone != "":
		if err := requireCommits(ctx, git.Repo(clone), commits); err != nil {
			return nil, fmt.Errorf("the clone %s of %s cannot be used: %w; fetch its commits there", clone, r.Name, err)
		}
		packed := maps.Clone(r.Submodules)
		err = plan.ShipClone(ctx, a.ledger, a.locator.Mirrors, r, clone, commits)
		if err == nil {
			maps.DeleteFunc(packed, func(_ string, sub *proto.Repo) bool { return sub.Bundle == "" })
			maps.Copy(r.Submodules, packed)
		}
		return r, err
	case url == "":
		return nil, fmt.Errorf("the archive has neither the commits of %s nor an HTTP URL for them; %s", r.Name, advice)
	}
	mirror, err := a.locator.Mirrors.Fetched(ctx, r.Id, url, commits)
	if err == nil {
		err = requireCommits(ctx, mirror, commits)
	}
	if err != nil {
		return nil, fmt.Errorf("the commits of %s cannot be fetched from %s (%w); %s", r.Name, url, err, advice)
	}
	r.Url = url
	return r, nil
}

// withPacks returns nothing of a repository and its submodules but the packs that the archive contains.
func (a *Audit) withPacks(ctx context.Context, stored *proto.Repo) *proto.Repo {
	r := &proto.Repo{Submodules: map[string]*proto.Repo{}}
	if a.has(ctx, stored.GetBundle()) {
		r.Bundle = stored.Bundle
	}
	for path, sub := range stored.GetSubmodules() {
		r.Submodules[path] = a.withPacks(ctx, sub)
	}
	return r
}

func requireCommits(ctx context.Context, r git.Repo, commits []string) error {
	ids, err := r.Resolve(ctx, commits...)
	if at := slices.Index(ids, ""); err == nil && at >= 0 {
		return fmt.Errorf("it lacks commit %.12s", commits[at])
	}
	return err
}

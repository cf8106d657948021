package audit

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"assay/corpus"
	"assay/corpus/swebench"
	"assay/internal/git"
	"assay/proto"
)

// writeCorpus writes the files that list a suite's tasks, unless written has them by their contents, and returns their names.
func (u *unpacking) writeCorpus(ctx context.Context, tasks []*proto.Task, issues bool, written map[string][]string) ([]string, error) {
	tasks = slices.SortedFunc(slices.Values(tasks), func(a, b *proto.Task) int { return cmp.Compare(a.Id, b.Id) })
	var manifest, instances bytes.Buffer
	for _, t := range tasks {
		if t.Repo == nil {
			return nil, fmt.Errorf("task %s has no repository", t.Id)
		}
		if err := u.placeRepo(ctx, t.Repo); err != nil {
			return nil, err
		}
		if t.Change.GetInstance() != nil {
			if err := u.writeInstance(ctx, &instances, t); err != nil {
				u.gap("The instance %s is left out: %v", t.Id, err)
			}
		}
	}
	if err := corpus.WriteTasks(&manifest, tasks, issues, func(r *proto.Repo) string { return u.urls[repoKey(r)] }); err != nil {
		return nil, err
	}
	key, suffix := manifest.String()+instances.String(), ""
	if written[key] != nil {
		return written[key], nil
	} else if len(written) > 0 {
		suffix = fmt.Sprint("-", len(written)+1)
	}
	written[key] = []string{"corpus" + suffix + ".yaml"}
	err := u.create(written[key][0], 0o644, &manifest)
	if err == nil && instances.Len() > 0 {
		written[key] = append(written[key], "instances"+suffix+".jsonl")
		err = u.create(written[key][1], 0o644, &instances)
	}
	return written[key], err
}

// writeInstance writes a SWE-bench instance, whose patches are the commits that Assay made of them.
func (u *unpacking) writeInstance(ctx context.Context, w io.Writer, t *proto.Task) error {
	if err := vet(t); err != nil || !u.has(ctx, t.Repo.Bundle) {
		return errors.New("the archive lacks its patches")
	}
	repo, instance := git.Repo(filepath.Join(u.dir, u.urls[repoKey(t.Repo)])), t.Change.Instance
	fix, errFix := repo.Output(ctx, "diff-tree", "-p", "--binary", t.Change.Base, instance.Fix)
	tests, errTests := repo.Output(ctx, "diff-tree", "-p", "--binary", instance.Fix, t.Change.Head)
	if err := cmp.Or(errFix, errTests); err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(map[string]any{
		"instance_id": t.Id, "repo": t.Repo.Name, "base_commit": t.Change.Base, "problem_statement": t.Query, "patch": swebench.Text(fix),
		"test_patch": swebench.Text(tests), "FAIL_TO_PASS": instance.FailToPass, "PASS_TO_PASS": append([]string{}, instance.PassToPass...),
	})
}

func repoKey(r *proto.Repo) string { return proto.Hash(r.GetName(), r.GetBundle(), urlOf(r)) }

var notInFileName = regexp.MustCompile(`^\.|[^\w.-]`)

// placeRepo decides where the corpus finds a repository, and makes it there if the archive has its history.
func (u *unpacking) placeRepo(ctx context.Context, r *proto.Repo) error {
	key := repoKey(r)
	if u.urls[key] != "" {
		return nil
	}
	folder := reposFolder + "/" + notInFileName.ReplaceAllString(cmp.Or(r.Name, "_"), "_")
	if slices.Contains(slices.Collect(maps.Values(u.urls)), folder) {
		folder += "-" + key[:8]
	}
	if !u.has(ctx, r.Bundle) {
		u.urls[key] = cmp.Or(urlOf(r), folder)
		if urlOf(r) == "" {
			u.gap("The archive has neither the history of %s nor a URL for it; pass --clone %[1]s=PATH to `assay run`.", r.Name)
		}
		return nil
	}
	u.urls[key] = folder
	var commits []string
	for n := range u.plan.Suites {
		for _, t := range u.tasksOf(n) {
			if t.Repo.GetBundle() == r.Bundle {
				commits = append(commits, commitsOf(t)...)
			}
		}
	}
	return u.writeRepo(ctx, folder, r, commits)
}

// writeRepo makes a repository of a pack, with a branch at each of the commits that it has, and with nothing checked out.
func (u *unpacking) writeRepo(ctx context.Context, folder string, r *proto.Repo, commits []string) error {
	repo := git.Repo(filepath.Join(u.dir, folder))
	if err := u.makeFolder(folder); err != nil {
		return err
	}
	if _, err := repo.Output(ctx, "init", "--quiet", "--template=", "--initial-branch=main"); err != nil {
		return err
	}
	pack, packing := io.Pipe()
	defer func() { _ = pack.Close() }()
	go func() { packing.CloseWithError(u.ledger.CopyBlob(ctx, r.Bundle, packing)) }()
	if err := repo.Run(ctx, git.Cmd{Args: []string{"index-pack", "--stdin"}, Stdin: pack}); err != nil {
		return err
	}
	commits, err := repo.Resolve(ctx, slices.Compact(slices.Sorted(slices.Values(commits)))...)
	commits = slices.DeleteFunc(commits, func(id string) bool { return id == "" })
	if err != nil || len(commits) == 0 {
		return err
	}
	refs := []string{"update refs/heads/main " + commits[0]}
	for _, id := range commits {
		refs = append(refs, fmt.Sprintf("update refs/heads/at-%s %[1]s", id))
	}
	if _, err := repo.Filter(ctx, refs, "update-ref", "--stdin"); err != nil {
		return err
	}
	pins, err := repo.Submodules(ctx, commits...)
	for _, at := range slices.Sorted(maps.Keys(r.Submodules)) {
		var pinned []string
		for _, pin := range pins {
			if pin.Path == at {
				pinned = append(pinned, pin.Commit)
			}
		}
		if sub := r.Submodules[at]; err == nil && u.has(ctx, sub.GetBundle()) && filepath.IsLocal(at) && path.Clean(at) != "." {
			err = u.writeRepo(ctx, path.Join(folder, at), sub, pinned)
		}
	}
	return err
}

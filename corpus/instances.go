package corpus

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"assay/corpus/swebench"
	"assay/internal/git"
	"assay/proto"
)

// addInstances reads SWE-bench instances as changes whose commits are yet to be made.
func (c *Corpus) addInstances(in *input) error {
	instances, err := swebench.Instances(in.path, in.text)
	if err != nil {
		return err
	}
	places := map[string]swebench.Place{}
	for _, r := range c.Repos {
		if r.Changes == nil {
			r.Changes = []Change{} // the instances are the selection: nothing is mined beside them
		}
		for _, earlier := range r.instances {
			places[earlier.ID] = earlier.Place
		}
	}
	for _, instance := range instances {
		if first, twice := places[instance.ID]; twice {
			return instance.Errorf("instance %s stands at %s too, which would count it twice; remove one", instance.ID, first)
		}
		places[instance.ID] = instance.Place
		r, err := c.repoOf(instance)
		if err != nil {
			return err
		}
		r.instances = append(r.instances, instance)
		r.Changes = append(r.Changes,
			Change{ID: instance.ID, Head: instance.Base, Base: instance.Base, Title: instance.Statement, errorf: instance.Errorf,
				Instance: &proto.Instance{FailToPass: instance.FailToPass, PassToPass: instance.PassToPass}})
	}
	return nil
}

var ownerAndName = regexp.MustCompile(`^[\w.-]+/[\w.-]+$`)

// repoOf finds an instance's repository in the manifests, or adds the one on GitHub.
func (c *Corpus) repoOf(instance *swebench.Instance) (*Repo, error) {
	given := strings.ToLower(instance.Repo)
	for _, matches := range []func(name, url string) bool{
		func(name, _ string) bool { return name == given },
		func(_, url string) bool {
			return strings.HasSuffix(url, "/"+given) || strings.HasSuffix(url, ":"+given)
		},
		func(name, _ string) bool { return name == path.Base(given) },
	} {
		for _, r := range c.Repos {
			if !matches(strings.ToLower(r.Name), strings.TrimSuffix(strings.ToLower(strings.TrimRight(r.URL, "/")), ".git")) {
				continue
			} else if r.Subfolder != "" || len(r.Hide) > 0 {
				return nil, r.errorf("repo %q: subfolder and hide make a snapshot, which has no base_commit for instance %s; remove them",
					r.Name, instance.ID)
			}
			return r, nil
		}
	}
	if !ownerAndName.MatchString(given) {
		return nil, instance.Errorf("the repo %q is not GitHub's owner/name, and no manifest has it; "+
			"list one with its name: and url: beside this file", instance.Repo)
	}
	r := &Repo{
		Name: instance.Repo, URL: "https://github.com/" + instance.Repo + ".git", Extensions: DefaultExtensions, errorf: instance.Errorf,
	}
	c.Repos = append(c.Repos, r)
	return r, nil
}

// madeChange is an instance as commits: its patch on its base, and its test patch on that.
type madeChange struct {
	fix, head string
	// fault says why there are none, although the base is there.
	fault string
}

// commitInstances moves the source to a mirror that has its instances' commits. Only that mirror is
// written to, and no server has those commits, so they must be shipped.
func (s *Source) commitInstances(ctx context.Context, mirrors git.Mirrors) error {
	var revisions []string
	for _, instance := range s.Repo.instances {
		revisions = append(revisions, instance.Base)
	}
	bases, err := s.Git.Resolve(ctx, revisions...)
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(string(s.Git))
	if err != nil {
		return err
	}
	s.made, s.Public, s.Lender = map[string]madeChange{}, false, s.Git
	s.Git, err = mirrors.Borrowing(ctx, "instances-"+proto.Hash(dir)[:20], s.Lender, func(mirror git.Repo) (err error) {
		for i, instance := range s.Repo.instances {
			if bases[i] == "" {
				continue
			}
			s.made[instance.ID], err = commitInstance(ctx, mirror, bases[i], instance)
			if err != nil {
				return fmt.Errorf("commit instance %s: %w", instance.ID, err)
			}
		}
		return nil
	})
	return err
}

func commitInstance(ctx context.Context, mirror git.Repo, base string, instance *swebench.Instance) (madeChange, error) {
	ref := "refs/instances/" + proto.Hash(base, instance.Patch, instance.TestPatch)
	ids, err := mirror.Resolve(ctx, ref+"^", ref)
	if err != nil {
		return madeChange{}, err
	} else if !slices.Contains(ids, "") {
		return madeChange{fix: ids[0], head: ids[1]}, nil
	}
	parent := base
	for i, step := range []struct{ key, patch string }{{"patch", instance.Patch}, {"test_patch", instance.TestPatch}} {
		tree, err := mirror.Patched(ctx, parent, step.patch)
		if errors.Is(err, git.ErrNotApplied) {
			return madeChange{fault: proto.Text(fmt.Sprintf("the instance's %s %v", step.key, err))}, nil
		} else if err == nil {
			parent, err = mirror.Child(ctx, parent, tree, step.key)
		}
		ids[i] = parent
		if err != nil {
			return madeChange{}, err
		}
	}
	_, err = mirror.Output(ctx, "update-ref", ref, ids[1])
	return madeChange{fix: ids[0], head: ids[1]}, err
}

// completeInstance gives an instance's change its commits and files. base is "" if the copy lacks it.
func (s *Source) completeInstance(ctx context.Context, c *Change, base string) error {
	made := s.made[c.ID]
	switch {
	case base == "":
		c.Absent = fmt.Sprintf("the copy of %s lacks commit %s", s.Repo.Name, c.Base)
		return nil
	case made.fault != "":
		c.Absent, c.Faulty = made.fault, true
		return nil
	}
	tests, err := s.Git.Output(ctx, "diff-tree", "-r", "-z", "--name-only", made.fix, made.head)
	if err != nil {
		return err
	}
	c.Base, c.Head, c.Instance = base, made.head, proto.Clone(c.Instance)
	c.Instance.Fix = made.fix
	for _, file := range git.Fields(tests) {
		c.Instance.TestFiles = append(c.Instance.TestFiles, proto.Text(file))
	}
	c.Files, err = s.sourceFiles(ctx, c.Base, c.Head)
	return err
}

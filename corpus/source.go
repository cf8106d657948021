package corpus

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/corpus/sample"
	"assay/internal/fault"
	"assay/internal/git"
	"assay/internal/strict"
	"assay/proto"
)

// samplePrefix starts the URL of a repository of the bundled sample.
const samplePrefix = "sample://"

// Locator finds a copy of each repository on this machine.
type Locator struct {
	Mirrors git.Mirrors
	// Clones maps a repository's name to a local clone that is used in place of its URL.
	Clones map[string]string
	// CloneDirs are searched for a clone named as the repository, or as the end of its URL.
	CloneDirs []string
}

// Check refuses a clone for a repository that the corpus does not have, and a folder that is not there.
func (l Locator) Check(c *Corpus) error {
	for name := range l.Clones {
		if !slices.Contains(c.Names(), name) {
			return fault.Inputf("a clone is given for %q, but the corpus has no such repo; %s", name, strict.Suggest(name, c.Names()))
		}
	}
	for _, dir := range l.CloneDirs {
		if !isFolder(dir) {
			return fault.Inputf("the folder of clones %s does not exist", dir)
		}
	}
	return nil
}

// Source is a repository with a copy to read.
type Source struct {
	Repo *Repo
	Git  git.Repo
	// Pinned is the full id of the pinned commit, or "" if the copy lacks it.
	Pinned string
	// Public says that workers can clone the URL themselves. Otherwise the commits must be shipped.
	Public bool
	// Lender is the copy whose objects Git borrows, where Git adds the commits of instances to them.
	Lender git.Repo

	made map[string]madeChange
}

// openHistory finds a local copy of the whole repository, mirroring it if there is none.
func (l Locator) openHistory(ctx context.Context, r *Repo) (*Source, error) {
	s := &Source{Repo: r, Git: git.Repo(l.clone(r))}
	pinned := cmp.Or(r.Commit, "HEAD")
	var err error
	if name, bundled := strings.CutPrefix(r.URL, samplePrefix); bundled && s.Git == "" {
		s.Git, err = sample.Open(ctx, l.Mirrors, name)
		if err != nil {
			return nil, r.errorf("repo %q: %w", r.Name, err)
		}
	} else if s.Git == "" {
		wanted := []string{pinned}
		for _, c := range r.Changes {
			wanted = append(wanted, c.Head, cmp.Or(c.Base, c.Head))
		}
		s.Git, err = l.Mirrors.Fetched(ctx, r.id(), r.URL, wanted)
		if err != nil {
			return nil, fmt.Errorf("mirror %s from %s: %w\nIf you have a clone, pass --clone %s=PATH or --clones DIR",
				r.Name, withoutCredential(r.URL), err, r.Name)
		}
		s.Public = strings.HasPrefix(r.URL, "http") && withoutCredential(r.URL) == r.URL && !r.Private
	} else if !isRepository(string(s.Git)) {
		return nil, r.errorf("repo %q: %s is not the root of a git repository; paths are relative to the file that names them", r.Name, s.Git)
	}
	ids, err := s.Git.Resolve(ctx, pinned)
	if err != nil {
		return nil, r.errorf("repo %q: cannot read %s: %w", r.Name, s.Git, err)
	}
	s.Pinned = ids[0]
	if len(r.instances) > 0 {
		err = s.commitInstances(ctx, l.Mirrors)
	}
	return s, err
}

func (l Locator) clone(r *Repo) string {
	if dir, ok := l.Clones[r.Name]; ok {
		return dir
	}
	if strings.HasPrefix(r.URL, samplePrefix) {
		return ""
	}
	last := strings.TrimSuffix(path.Base(r.URL), ".git")
	for _, dir := range l.CloneDirs {
		for _, name := range []string{r.Name, r.Name + ".git", last, last + ".git"} {
			if candidate := filepath.Join(dir, name); isRepository(candidate) {
				return candidate
			}
		}
	}
	if !isRemote(r.URL) {
		return r.URL
	}
	return ""
}

// isRepository does not ask git, which would also accept any folder inside a repository.
func isRepository(dir string) bool {
	return hasFile(dir, ".git") || (hasFile(dir, "HEAD") && hasFile(dir, "objects"))
}

// Proto describes the repository to workers. The caller adds the bundle unless the source is public.
func (s *Source) Proto() *proto.Repo {
	repo := &proto.Repo{Name: s.Repo.Name, Id: s.Repo.id(), Extensions: s.Repo.Extensions, Image: s.Repo.Image, Recipe: s.Repo.Recipe.proto()}
	if s.Public {
		repo.Url = s.Repo.URL
	}
	return repo
}

const notACommit = "%q is not a commit of repo %q; give a commit's id, as `git log --first-parent` or `assay corpus mine` prints it"

// Changes returns the repository's changes, complete: those listed, or else those that mining finds.
// A listed change that the copy lacks is returned too, marked as absent.
func (s *Source) Changes(ctx context.Context) ([]Change, error) {
	if s.Repo.Changes == nil {
		return s.Mine(ctx, DefaultRules)
	}
	changes := slices.Clone(s.Repo.Changes)
	var revisions []string
	for _, c := range changes {
		revisions = append(revisions, c.Head, cmp.Or(c.Base, c.Head+"^"))
	}
	ids, err := s.Git.Resolve(ctx, revisions...)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	var present []*Change
	for i := range changes {
		c, head, base := &changes[i], ids[2*i], ids[2*i+1]
		c.ID = cmp.Or(c.ID, s.changeID(cmp.Or(head, c.Head)))
		if seen[c.ID] {
			return nil, s.Repo.errorf("repo %q lists change %s twice, which would count it twice; remove one", s.Repo.Name, c.ID)
		}
		seen[c.ID] = true
		switch {
		case c.Instance != nil:
			if err := s.completeInstance(ctx, c, base); err != nil {
				return nil, fmt.Errorf("read instance %s: %w", c.ID, err)
			}
		case head == "" && !git.IsID(c.Head):
			return nil, c.errorf(notACommit, c.Head, s.Repo.Name)
		case base == "" && c.Base != "" && !git.IsID(c.Base):
			return nil, c.errorf(notACommit, c.Base, s.Repo.Name)
		case head == "":
			c.Absent = fmt.Sprintf("the copy of %s lacks commit %s", s.Repo.Name, c.Head)
		case base == "":
			c.Absent = fmt.Sprintf("the copy of %s lacks the base of commit %.12s", s.Repo.Name, head)
		default:
			c.Head, c.Base = head, base
			present = append(present, c)
		}
	}
	if err := s.complete(ctx, present); err != nil {
		return nil, fmt.Errorf("read the changes of %s: %w", s.Repo.Name, err)
	}
	return changes, nil
}

func (s *Source) changeID(head string) string { return fmt.Sprintf("%s@%.10s", s.Repo.Name, head) }

// complete reads the changes' files from git, and their titles unless the manifest gave them.
func (s *Source) complete(ctx context.Context, changes []*Change) error {
	var pairs [][2]string
	var untitled []string
	for _, c := range changes {
		pairs = append(pairs, [2]string{c.Base, c.Head})
		if c.Title == "" || isMergeSubject(c.Title) {
			untitled = append(untitled, c.Head)
		}
	}
	diffs, errDiffs := s.Git.Diffs(ctx, pairs)
	commits, errCommits := s.Git.Commits(ctx, untitled...)
	if err := cmp.Or(errDiffs, errCommits); err != nil {
		return err
	}
	byID := map[string]git.Commit{}
	for _, commit := range commits {
		byID[commit.ID] = commit
	}
	for i, c := range changes {
		c.Files = s.sourcesAmong(diffs[i])
		if c.paths != nil {
			c.Files = listed(c.paths, c.Files)
		}
		if c.Title != "" && !isMergeSubject(c.Title) {
			continue
		}
		var err error
		c.Title, err = s.title(ctx, byID[c.Head])
		if err != nil {
			return err
		}
	}
	return nil
}

// listed returns the files that another program named, with what git knows of their earlier names.
func listed(paths []string, known []git.FileChange) []git.FileChange {
	files := make([]git.FileChange, len(paths))
	for i, p := range paths {
		p = proto.CleanPath(p)
		files[i] = git.FileChange{Old: p, New: p}
		if at := slices.IndexFunc(known, func(f git.FileChange) bool { return f.Path() == p }); at >= 0 {
			files[i] = known[at]
		}
	}
	return files
}

func (s *Source) sourceFiles(ctx context.Context, base, head string) ([]git.FileChange, error) {
	files, err := s.Git.Diff(ctx, base, head)
	return s.sourcesAmong(files), err
}

func (s *Source) sourcesAmong(files []git.FileChange) []git.FileChange {
	return slices.DeleteFunc(files, func(f git.FileChange) bool { return !proto.HasExtension(f.Path(), s.Repo.Extensions) })
}

package suites

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/corpus"
	"assay/internal/term"
	"assay/orchestrator/sweep"
	"assay/proto"
)

// AskedRepos keeps the repositories of which a file asks the suite's questions. They are copies,
// since their endings and their tree may come to differ from those that other suites see.
func AskedRepos(format string) func(*sweep.Suite, []*corpus.Repo) ([]*corpus.Repo, error) {
	return func(e *sweep.Suite, selected []*corpus.Repo) (asked []*corpus.Repo, _ error) {
		for _, r := range selected {
			if q := r.Questions[e.Suite]; q != nil && len(q.Tasks) > 0 {
				asked = append(asked, new(*r))
			} else if q == nil && slices.Contains(e.Repos, r.Name) {
				return nil, fmt.Errorf("nothing is asked of repo %q; list its %s under corpus:", r.Name, format)
			}
		}
		if len(asked) == 0 {
			return nil, fmt.Errorf("suite %s has no tasks; list %s under corpus:, beside the manifest", e.Suite, format)
		}
		return asked, nil
	}
}

// PinnedTasks puts a repository's questions to its pinned tree, which is first rid of the files that answer them.
// The truth lists apart the files that the tree lacks.
func PinnedTasks(ctx context.Context, r *Repository, e *sweep.Suite, _ *proto.Suite) ([]*proto.Task, error) {
	asked := r.Repo.Questions[e.Suite]
	pinned := new(Tree)
	if r.Pinned != "" {
		var err error
		pinned, err = r.concealing(ctx, asked)
		if err != nil {
			return nil, err
		}
	}
	present := make(map[string]bool, len(pinned.Entries))
	for _, file := range pinned.Entries {
		present[proto.PathKey(proto.Text(file.Path))] = true
	}
	tasks := make([]*proto.Task, len(asked.Tasks))
	for i, given := range asked.Tasks {
		t := proto.Clone(given)
		tasks[i], t.Repo, t.Commit = t, r.Spec, r.Pinned
		if r.Pinned == "" {
			t.Skip = r.lacksPin()
		} else if t.Truth != nil {
			t.Truth.Files = slices.DeleteFunc(t.Truth.Files, func(p string) bool {
				if !present[proto.PathKey(p)] {
					t.Truth.Absent = append(t.Truth.Absent, p)
				}
				return !present[proto.PathKey(p)]
			})
		}
	}
	r.Spec.Extensions = r.Repo.SourceExtensions(pinned.Entries, tasks)
	return tasks, nil
}

// concealing returns the pinned tree, after making a snapshot of the repository if that tree has the answers in it.
func (r *Repository) concealing(ctx context.Context, asked *corpus.Asked) (*Tree, error) {
	pinned, err := r.Tree(ctx, r.Pinned)
	if err != nil || !asked.Reveals(pinned.Entries) {
		return pinned, err
	}
	r.Source, err = r.Locator.Open(ctx, r.Repo.Without(asked.Files...))
	if err != nil {
		return nil, err
	}
	r.Spec = r.Proto()
	return r.Tree(ctx, r.Pinned)
}

// absentNamed is how many absent paths a note names.
const absentNamed = 10

// ReportAbsent names the truth's paths that are not in the tree, and puts them back if the entry keeps them.
func ReportAbsent(e *sweep.Suite, s *proto.Suite) {
	absent := map[string]bool{}
	for _, t := range s.Tasks {
		for _, p := range t.Truth.GetAbsent() {
			absent[t.Repo.Name+": "+p] = true
		}
		if e.KeepAbsent {
			t.Truth.Files, t.Truth.Absent = append(t.Truth.Files, t.Truth.Absent...), nil
		}
	}
	if len(absent) == 0 {
		return
	}
	names, fate := slices.Sorted(maps.Keys(absent)), "left out"
	if len(names) > absentNamed {
		names = append(names[:absentNamed], fmt.Sprintf("and %d more", len(names)-absentNamed))
	}
	if e.KeepAbsent {
		fate = "kept, though no arm can find them"
	}
	s.Notes = append(s.Notes, fmt.Sprintf("The truth has %s not in the tree (%s): %s.",
		term.Count(len(absent), "path"), fate, strings.Join(names, ", ")))
}

package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"assay/corpus"
	"assay/orchestrator/sweep"
	"assay/proto"
)

// retrieval defines a suite that asks for the files of a change, given its title.
func retrieval(truth func([]string) []string) definition {
	return definition{
		question: "retrieval",
		kinds:    []string{proto.KindCommand, proto.KindMCP, proto.KindGrep, proto.KindBM25, proto.KindClaude},
		agent:    searchAgent,
		keys:     []string{"tree", "candidates", "token_budget", "keep_absent", "query", "model", "prompt", "restore"},
		settings: func(e *sweep.Suite, s *proto.Suite) {
			s.Tree = cmp.Or(e.Tree, sweep.TreeBase)
			retrievalSettings(e, s)
			if s.Tree != sweep.TreeBase {
				s.Notes = append(s.Notes, fmt.Sprintf("The %s tree already contains the change, which helps every arm.", s.Tree))
			}
			if e.KeepAbsent {
				s.Notes = append(s.Notes, "The truth keeps files that are not in the tree, which no arm can find.")
			}
		},
		resolve:   resolveQuery,
		tasks:     changeTasks,
		perChange: true,
		finish: func(ctx context.Context, r *repository, e *sweep.Suite, t *proto.Task) error {
			return setTruth(ctx, r, e, t, truth)
		},
		jobs: func(d *drafter) {
			for arm, rollout := range d.cells() {
				d.add(job{step: proto.StepRetrieve, arm: arm, rollout: rollout, dotnet: d.restores(arm),
					scope: reuseOf(arm)})
			}
		},
	}
}

// retrievalSettings fills in what does not depend on where the queries come from.
func retrievalSettings(e *sweep.Suite, s *proto.Suite) {
	s.Settings = &proto.Settings{Candidates: cmp.Or(e.Candidates, 20), TokenBudget: e.TokenBudget, Restore: e.Restore}
	if e.Restore {
		s.Notes = append(s.Notes, "Each tree's packages are restored before a tool indexes it, so a tool that builds can do so offline.")
	}
}

// changeTasks makes a task of each change, on the suite's tree.
func changeTasks(ctx context.Context, r *repository, e *sweep.Suite, s *proto.Suite) ([]*proto.Task, error) {
	changes, err := r.changes(ctx)
	tasks := make([]*proto.Task, len(changes))
	for i, c := range changes {
		t := &proto.Task{Id: c.ID, Repo: r.proto, Query: c.Title}
		if c.Absent == "" { // its title is unknown, which is not the same as empty
			t.Labels = map[string]string{"bucket": corpus.Bucket(c.Title)}
		}
		t.Change = &proto.Change{Base: c.Base, Head: c.Head}
		t.Commit = map[string]string{sweep.TreeBase: c.Base, sweep.TreeHead: c.Head, sweep.TreePinned: r.Pinned}[s.Tree]
		if c.Absent != "" {
			t.Skip = &proto.Skip{Reason: proto.ReasonTreeMissing, Detail: c.Absent}
		} else if t.Commit == "" {
			t.Skip = r.lacksPin()
		}
		if e.Query == queryIssue {
			askWithIssue(t, c)
		}
		tasks[i] = t
	}
	return tasks, err
}

func (r *repository) lacksPin() *proto.Skip {
	return &proto.Skip{Reason: proto.ReasonTreeMissing, Detail: fmt.Sprintf("the copy of %s lacks the pinned commit %s", r.Repo.Name, r.Repo.Commit)}
}

// setTruth names each changed file as the task's tree does. A file that is not in the tree cannot be
// found by any arm, so it is counted apart.
func setTruth(ctx context.Context, r *repository, e *sweep.Suite, t *proto.Task, pick func([]string) []string) error {
	tree, err := r.tree(ctx, t.Commit)
	if err != nil {
		return err
	}
	var present, absent, all []string
	for _, f := range r.change(t.Id).Files {
		name := f.New
		if t.Commit == t.Change.Base {
			name = f.Old
		}
		if tree.has(name) {
			present = append(present, proto.Text(name))
		} else {
			name = f.Path()
			absent = append(absent, proto.Text(name))
		}
		all = append(all, proto.Text(name))
	}
	// Which files count is decided over the whole change: one that only creates source files is
	// not a question about the tests that it edits.
	counted := pick(slices.Concat(present, absent))
	uncounted := func(p string) bool { return !slices.Contains(counted, p) }
	t.Truth = &proto.Truth{Files: slices.DeleteFunc(present, uncounted), Absent: slices.DeleteFunc(absent, uncounted)}
	if e.KeepAbsent {
		t.Truth = &proto.Truth{Files: pick(all)}
	}
	if len(t.Truth.Files) == 0 {
		t.Skip = &proto.Skip{Reason: proto.ReasonTaskInvalid, Detail: "the tree has none of the change's source files, so there is nothing to find"}
	}
	return nil
}

func allFiles(paths []string) []string { return paths }

// withoutTests leaves out the tests, unless there is nothing else.
func withoutTests(paths []string) []string {
	if code := slices.DeleteFunc(slices.Clone(paths), proto.IsTestPath); len(code) > 0 {
		return code
	}
	return paths
}

package suites

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"assay/corpus"
	"assay/orchestrator/sweep"
	"assay/proto"
)

// ChangeTasks makes a task of each change, on the suite's tree.
func ChangeTasks(ctx context.Context, r *Repository, e *sweep.Suite, s *proto.Suite) ([]*proto.Task, error) {
	changes, err := r.allChanges(ctx)
	tasks := make([]*proto.Task, len(changes))
	for i, c := range changes {
		t := &proto.Task{Id: c.ID, Repo: r.Spec, Query: c.Title}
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
		if e.Query == proto.QueryIssue {
			askWithIssue(t, c)
		}
		tasks[i] = t
	}
	return tasks, err
}

// PinnedTask makes one task of a repository, on its pinned commit.
func PinnedTask(_ context.Context, r *Repository, _ *sweep.Suite, _ *proto.Suite) ([]*proto.Task, error) {
	return []*proto.Task{r.PinnedTask()}, nil
}

// PinnedTask returns a task on the pinned commit, which is skipped if the repository lacks that.
func (r *Repository) PinnedTask() *proto.Task {
	t := &proto.Task{Id: fmt.Sprintf("%s@%.10s", r.Repo.Name, cmp.Or(r.Pinned, r.Repo.Commit)), Repo: r.Spec, Commit: r.Pinned}
	if r.Pinned == "" {
		t.Skip = r.lacksPin()
	}
	return t
}

func (r *Repository) lacksPin() *proto.Skip {
	return &proto.Skip{
		Reason: proto.ReasonTreeMissing, Detail: fmt.Sprintf("the copy of %s lacks the pinned commit %s", r.Repo.Name, r.Repo.Commit),
	}
}

// Invalid skips a task that cannot be asked as it is.
func Invalid(detail string) *proto.Skip {
	return &proto.Skip{Reason: proto.ReasonTaskInvalid, Detail: detail}
}

// AtMost applies a cap that is 0 where none is set.
func AtMost(n, limit int) int { return min(n, cmp.Or(limit, n)) }

// SamplingOf returns the limits that an entry sets on the number of tasks.
func SamplingOf(e *sweep.Suite) *proto.Sampling {
	s := &proto.Sampling{Sample: int32(min(e.Sample, math.MaxInt32)), PerRepo: int32(min(e.PerRepo, math.MaxInt32)), Arms: map[string]int32{}}
	for _, ref := range e.Arms {
		s.Arms[ref.Arm] = int32(min(ref.Sample, math.MaxInt32))
	}
	return s
}

// Sampled returns the first tasks, and leaves out of each the arms whose own sample ends before it.
func Sampled(suite *proto.Suite, tasks []*proto.Task, by *proto.Sampling, noun string) []*proto.Task {
	tasks = tasks[:AtMost(len(tasks), int(by.Sample))]
	for _, arm := range suite.Arms {
		asked := AtMost(len(tasks), int(by.Arms[arm.Name]))
		if asked < len(tasks) {
			suite.Notes = append(suite.Notes, fmt.Sprintf("%s is asked a sample of %d of the %d %s.", arm.Name, asked, len(tasks), noun))
		}
		for _, t := range tasks[asked:] {
			t.WithoutArms = append(t.WithoutArms, arm.Name)
		}
	}
	return tasks
}

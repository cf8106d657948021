package arm

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/git"
	"assay/internal/placeholder"
	"assay/internal/tokens"
	"assay/proto"
	"assay/worker/attempt"
)

// review asks the arm for the context of the change that led to its tree. The truth has only source
// files of that tree, so a changed README or a deleted file is left out of the answer, not counted as wrong.
func (s *Session) review(ctx context.Context, a *attempt.Attempt) (reply Reply, found *proto.Retrieval, err error) {
	task := a.Job.Task
	changed, err := s.tree.mirror.Diff(ctx, task.Change.Base, task.Commit)
	if err != nil {
		return reply, nil, err
	}
	noSource := func(p string) bool { return !proto.HasExtension(p, s.tree.extensions) }
	changed = slices.DeleteFunc(changed, func(f git.FileChange) bool { return noSource(f.Path()) })
	if isBuiltin(s.arm) {
		reply, found, err = s.reviewBuiltin(ctx, a.Job, changed)
		a.Keep(proto.ArtifactOutput, reply.Text)
	} else {
		reply, found, err = s.reviewByTool(ctx, a, changed)
	}
	if err != nil {
		return reply, nil, err
	}
	found.Paths = slices.DeleteFunc(found.Paths, func(p string) bool {
		_, inTree := s.tree.find(p)
		gone := func(f git.FileChange) bool { return proto.PathKey(f.Old) == proto.PathKey(p) }
		return noSource(p) || (!inTree && slices.ContainsFunc(changed, gone))
	})
	return reply, found, nil
}

func (s *Session) reviewByTool(
	ctx context.Context, a *attempt.Attempt, changed []git.FileChange,
) (reply Reply, found *proto.Retrieval, err error) {
	own := placeholder.Values{"base": a.Job.Task.Change.Base, "budget": strconv.Itoa(int(a.Job.Settings.TokenBudget))}
	if uses(s.arm, "diff") {
		own["diff"], err = s.patch(ctx, a.Job.Task, changed)
		if err != nil {
			return reply, nil, err
		}
	}
	reply, err = s.askAs(ctx, a, withJSON(s.arm, "budget", own["budget"]), own)
	if err == nil {
		found, err = s.filesIn(reply, a.Job)
	}
	return reply, found, err
}

func (s *Session) reviewBuiltin(ctx context.Context, job *proto.Job, changed []git.FileChange) (Reply, *proto.Retrieval, error) {
	began, found := time.Now(), new(proto.Retrieval)
	if s.arm.Kind == proto.KindDiff {
		for _, f := range changed {
			found.Paths = append(found.Paths, proto.Text(f.Path()))
		}
		text, err := s.patch(ctx, job.Task, changed)
		return Reply{Text: []byte(text), Elapsed: time.Since(began)}, found, err
	}
	scores, err := s.ranker(ctx, job.Task.Query)
	if err != nil {
		return Reply{}, nil, err
	}
	reply := Reply{Elapsed: time.Since(began)}
	reply.Text, found.Paths, err = s.tree.within(ctx, best(scores, int(job.Settings.Candidates)), int64(job.Settings.TokenBudget))
	return reply, found, err
}

// patch is the diff of a change's files.
func (s *Session) patch(ctx context.Context, task *proto.Task, files []git.FileChange) (string, error) {
	if len(files) == 0 {
		return "", nil // no path would mean all
	}
	args := []string{"diff-tree", "-r", "-p", "-M", task.Change.Base, task.Commit, "--"}
	for _, f := range files {
		args = append(args, slices.DeleteFunc([]string{f.Old, f.New}, func(p string) bool { return p == "" })...)
	}
	text, err := s.tree.mirror.Output(ctx, args...)
	return proto.Text(text), err
}

// within returns files in full, each under its path, up to the first that would exceed the budget. One always fits.
func (t *tree) within(ctx context.Context, paths []string, budget int64) (text []byte, admitted []string, err error) {
	entries := make([]git.Entry, len(paths))
	for i, p := range paths {
		entries[i], _ = t.find(p)
	}
	err = t.mirror.Read(ctx, entries, func(e git.Entry, data []byte) {
		if budget < 0 {
			return
		}
		piece := fmt.Sprintf("# %s\n%s\n", e.Path, strings.TrimSpace(decode(data)))
		budget -= tokens.Count(piece)
		if budget >= 0 || len(admitted) == 0 {
			text, admitted = append(text, piece...), append(admitted, e.Path)
		}
	})
	return text, admitted, err
}

package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Commit is a commit's place in history and its message.
type Commit struct {
	ID      string
	Parents []string
	Subject string
	Body    string
}

// FirstParents returns up to n commits, from one back along its first parents, and none from before since.
func (r Repo) FirstParents(ctx context.Context, from string, n int, since time.Time) ([]Commit, error) {
	return r.log(ctx, []string{from}, "--first-parent", "--max-count="+strconv.Itoa(n),
		"--max-age="+strconv.FormatInt(max(since.Unix(), 0), 10))
}

// Commits returns the commits with these ids.
func (r Repo) Commits(ctx context.Context, ids ...string) ([]Commit, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return r.log(ctx, ids, "--no-walk=unsorted")
}

// Merged returns the commits, other than merges, that a merge brought in, oldest first.
func (r Repo) Merged(ctx context.Context, merge Commit) ([]Commit, error) {
	return r.log(ctx, []string{merge.ID, "^" + merge.Parents[0]}, "--no-merges", "--topo-order", "--reverse")
}

func (r Repo) log(ctx context.Context, revisions []string, options ...string) ([]Commit, error) {
	args := append([]string{"log", "--stdin", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H%x00%P%x00%s%x00%b"}, options...)
	out, err := r.Filter(ctx, revisions, args...)
	if err != nil {
		return nil, err
	}
	fields := Fields(out)
	if len(fields)%4 != 0 {
		return nil, fmt.Errorf("git log printed %d fields, not four for each commit", len(fields))
	}
	var commits []Commit
	for ; len(fields) > 0; fields = fields[4:] {
		commits = append(commits, Commit{fields[0], strings.Fields(fields[1]), fields[2], fields[3]})
	}
	return commits, nil
}

// FileChange is a file's path before and after a change. Old is empty for a created file, New for a deleted one.
type FileChange struct {
	Old, New string
}

// Path is the file's name after the change, or its last name if it was deleted.
func (f FileChange) Path() string {
	if f.New == "" {
		return f.Old
	}
	return f.New
}

// Diff lists the files that differ between two commits, following renames.
func (r Repo) Diff(ctx context.Context, base, head string) ([]FileChange, error) {
	out, err := r.Output(ctx, "diff-tree", "-r", "-z", "--name-status", "-M", base, head, "--")
	if err != nil { // finding inexact renames needs contents, which a partial copy may lack
		out, err = r.Output(ctx, "diff-tree", "-r", "-z", "--name-status", "-M100%", base, head, "--")
		if err != nil {
			return nil, err
		}
	}
	changes, _ := fileChanges(Fields(out))
	return changes, nil
}

// Diffs is [Repo.Diff] for several pairs of full ids, each a base and a head, with one process where that can read them all.
func (r Repo) Diffs(ctx context.Context, pairs [][2]string) ([][]FileChange, error) {
	lines, diffs := make([]string, len(pairs)), make([][]FileChange, len(pairs))
	for i, pair := range pairs {
		lines[i] = pair[1] + " " + pair[0]
	}
	out, failed := r.Filter(ctx, lines, "diff-tree", "--stdin", "--always", "-r", "-z", "--name-status", "-M")
	fields := Fields(out)
	for i, pair := range pairs {
		if failed == nil && len(fields) > 0 && fields[0] == pair[1] {
			diffs[i], fields = fileChanges(fields[1:])
			continue
		}
		var err error
		diffs[i], err = r.Diff(ctx, pair[0], pair[1])
		if err != nil {
			return nil, fmt.Errorf("compare %.12s with its base: %w", pair[1], err)
		}
	}
	return diffs, nil
}

// fileChanges reads statuses with their paths up to the next commit's id, and returns the fields from there on.
func fileChanges(fields []string) (changes []FileChange, rest []string) {
	for ; len(fields) >= 2 && len(fields[0]) <= len("R100"); fields = fields[2:] {
		change := FileChange{fields[1], fields[1]}
		switch fields[0][0] {
		case 'A':
			change.Old = ""
		case 'D':
			change.New = ""
		case 'R':
			fields = fields[1:]
			change.New = fields[1]
		}
		changes = append(changes, change)
	}
	return changes, fields
}

package workspace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"assay/internal/git"
	"assay/proto"
)

// Limits on a workspace and on an edit, as docs/edits.md states them.
const (
	maxEntries      = 1_000_000
	maxPath         = 900
	maxChangedFiles = 10_000
	maxEditBytes    = 64 << 20
	maxOmissions    = 200
)

// EditError says that an edit is too large to keep, or cannot be read or applied.
// That is the subject's failure, not the machine's.
type EditError struct{ Reason string }

func (e *EditError) Error() string { return e.Reason }

func tooLarge(format string, args ...any) error {
	return &EditError{"the edit is too large: " + fmt.Sprintf(format, args...)}
}

// Capture returns what the subject changed since the baseline, as a patch against the commit: what `git status`
// would show it, and what it added or committed. Nothing may be running in the workspace.
// The error is an [EditError] where the subject is to blame.
func (b *Baseline) Capture(ctx context.Context) (*Patch, error) {
	patch, err := b.capture(ctx)
	if err != nil {
		return nil, fmt.Errorf("capture the edit: %w", err)
	}
	return patch, nil
}

func (b *Baseline) capture(ctx context.Context) (*Patch, error) {
	stage, err := b.manager.newStage(ctx, b.mirror)
	if err != nil {
		return nil, err
	}
	defer stage.close()
	tree, err := openUntrusted(b.dir)
	if err != nil {
		return nil, err
	}
	defer tree.root.Close()
	s, err := b.scan(ctx, tree, stage)
	if err != nil {
		return nil, err
	}
	c, err := s.changes()
	if err != nil {
		return nil, err
	}
	c.written, err = s.fit(ctx, stage, c.written)
	if err != nil {
		return nil, err
	}
	patch := new(Patch)
	if len(c.written)+len(c.removed)+len(c.redone) > 0 {
		id, err := stage.tree(ctx, s, c)
		if err != nil {
			return nil, err
		}
		patch, err = diff(ctx, stage.Repo, b.commit, id)
		if err != nil {
			return nil, err
		}
	}
	for _, name := range c.written {
		if _, committed := b.tracked[name]; !committed && !slices.Contains(patch.Files, proto.Text(name)) {
			s.omitted[name] = whyName
		}
	}
	patch.LeftOut, err = s.omissions()
	return patch, err
}

// changes are how a workspace differs from its baseline.
type changes struct {
	written, removed []string
	// redone are the files that are still as [Baseline.Redo] wrote them.
	redone []git.Entry
}

func (s *scan) changes() (c changes, err error) {
	for _, name := range slices.Sorted(maps.Keys(s.found)) {
		before := s.files[name]
		again, redone := s.redone.files[name]
		if redone {
			before = again.file
		}
		switch same, err := s.same(name, s.found[name], before); {
		case err != nil:
			return c, err
		case !same:
			c.written = append(c.written, name)
		case redone:
			c.redone = append(c.redone, again.Entry)
		}
	}
	for name := range s.files {
		_, committed := s.tracked[name]
		if _, found := s.found[name]; committed && !found {
			c.removed = append(c.removed, name)
		}
	}
	return c, nil
}

func (s *scan) size(names []string) (size int64) {
	for _, name := range names {
		size += min(s.found[name].size, maxEditBytes+1) // sparse files could make the sum overflow
	}
	return size
}

// share is how much of the nearer limit some files use.
func (s *scan) share(names []string) float64 {
	return max(float64(s.size(names))/maxEditBytes, float64(len(names))/maxChangedFiles)
}

// keepAllShare is the share of the limits up to which any file is kept. A patch is larger than its files.
const keepAllShare = 0.5

// fit returns the files that stay within the limits. A subject that deletes a .gitignore, or adds all with force, does not
// fail by what its builds wrote: new files that the first rules ignore are left out, a rule at a time and the largest first.
func (s *scan) fit(ctx context.Context, stage *stage, written []string) ([]string, error) {
	if s.share(written) <= keepAllShare {
		return written, nil
	}
	first, err := s.firstRules(ctx, stage)
	if err != nil {
		return nil, err
	}
	added := slices.DeleteFunc(slices.Clone(written), func(name string) bool { return s.tracked[name].ID != "" })
	ignored, err := first.match(ctx, added)
	if err != nil {
		return nil, err
	}
	byRule := map[string][]string{}
	for _, name := range added {
		if output := s.built[name]; output != "" {
			ignored[name] = output + "/"
		}
		if rule := ignored[name]; rule != "" {
			byRule[rule] = append(byRule[rule], name)
		}
	}
	order := slices.Sorted(maps.Keys(byRule))
	slices.SortStableFunc(order, func(a, b string) int { return cmp.Compare(s.share(byRule[b]), s.share(byRule[a])) })
	for _, rule := range order {
		if s.share(written) > keepAllShare {
			written = slices.DeleteFunc(written, func(name string) bool { return ignored[name] == rule })
			s.omitted[byRule[rule][0]] = fmt.Sprintf("too large to keep, and ignored at the start by %s; %d in all", rule, len(byRule[rule]))
		}
	}
	switch {
	case len(written) > maxChangedFiles:
		return nil, tooLarge("it writes over %d files", maxChangedFiles)
	case s.size(written) > maxEditBytes:
		return nil, tooLarge("its files take over %d MB", maxEditBytes>>20)
	}
	return written, nil
}

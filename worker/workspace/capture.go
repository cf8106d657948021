package workspace

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"assay/internal/git"
	"assay/proto"
)

// Limits on a workspace and on an edit.
const (
	maxEntries      = 1_000_000
	maxPath         = 900
	maxChangedFiles = 10_000
	maxEditBytes    = 64 << 20
)

// EditError says that an edit is too large to keep, or cannot be read or applied.
// That is the subject's failure, not the machine's.
type EditError struct{ Reason string }

func (e *EditError) Error() string { return e.Reason }

func tooLarge(format string, args ...any) error {
	return &EditError{"the edit is too large: " + fmt.Sprintf(format, args...)}
}

// Baseline is a workspace as the subject is given it.
type Baseline struct {
	manager     *Manager
	mirror      git.Repo
	commit, dir string
	tracked     map[string]git.Entry
	// The commit's folders, those of them with a project, and the paths where new files do not count.
	folders, projects, leftOut map[string]bool
	files                      map[string]file
}

// Baseline notes the state of a workspace, once it is prepared and indexed and before the subject starts.
// New files under leaveOut, and under the hidden top folders that preparing added, are never part of the edit:
// a tool goes on writing its index while the subject works.
func (m *Manager) Baseline(ctx context.Context, repo *proto.Repo, commit, dir string, leaveOut ...string) (*Baseline, error) {
	mirror, err := m.Mirror(ctx, repo, commit)
	if err != nil {
		return nil, err
	}
	entries, err := mirror.Tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	b := &Baseline{manager: m, mirror: mirror, commit: commit, dir: dir, tracked: map[string]git.Entry{},
		folders: map[string]bool{}, projects: map[string]bool{}, leftOut: map[string]bool{}, files: map[string]file{}}
	for _, e := range entries {
		b.tracked[e.Path] = e
		if isProject(e.Path) {
			b.projects[path.Dir(e.Path)] = true
		}
		for folder := path.Dir(e.Path); !b.folders[folder]; folder = path.Dir(folder) {
			b.folders[folder] = true
		}
	}
	for _, name := range leaveOut {
		b.leftOut[path.Clean(name)] = true
	}
	return b, b.with(ctx, func(s *scan, _ *stage) error {
		for name := range s.files {
			if top, _, nested := strings.Cut(name, "/"); nested && top[0] == '.' && !b.folders[top] {
				b.leftOut[top] = true
			} else if b.files[name], err = s.summed(name); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *Baseline) with(ctx context.Context, fn func(*scan, *stage) error) error {
	scratch, err := b.manager.Scratch(ctx)
	if err != nil {
		return err
	}
	defer scratch.Close()
	stage, err := newStage(ctx, scratch.Work(), b.mirror)
	if err != nil {
		return err
	}
	s, err := b.read(ctx, stage)
	if err != nil {
		return err
	}
	defer s.root.Close()
	return fn(s, stage)
}

// Capture returns what the subject changed since the baseline, as a patch against the commit.
// Nothing may be running in the workspace. Changes inside submodules are not part of an edit.
// The error is an [EditError] where the subject is to blame.
func (b *Baseline) Capture(ctx context.Context) (*Patch, error) {
	patch := new(Patch)
	err := b.with(ctx, func(s *scan, stage *stage) error {
		written, removed, err := s.changes()
		if err != nil || len(written)+len(removed) == 0 {
			return err
		}
		tree, err := stage.tree(ctx, s, written, removed)
		if err == nil {
			patch, err = diff(ctx, stage.Repo, b.commit, tree)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("capture the edit: %w", err)
	}
	return patch, nil
}

func (s *scan) changes() (written, removed []string, err error) {
	var size int64
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		now := s.files[name]
		if before, ok := s.Baseline.files[name]; ok && before.size == now.size {
			if now, err = s.summed(name); err != nil {
				return nil, nil, err
			} else if now == before {
				continue
			}
		}
		if size += now.size; size > maxEditBytes {
			return nil, nil, tooLarge("its files hold over %d MB", maxEditBytes>>20)
		}
		if written = append(written, name); len(written) > maxChangedFiles {
			return nil, nil, tooLarge("it writes over %d files", maxChangedFiles)
		}
	}
	for name := range s.Baseline.files {
		if _, ok := s.files[name]; !ok {
			removed = append(removed, name)
		}
	}
	return written, removed, nil
}

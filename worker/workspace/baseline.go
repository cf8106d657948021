package workspace

import (
	"context"
	"path"
	"strings"

	"assay/internal/git"
	"assay/proto"
)

// Baseline is a workspace as the subject is given it.
type Baseline struct {
	manager     *Manager
	mirror      git.Repo
	commit, dir string
	tracked     map[string]git.Entry
	// The commit's folders, those of them with a project, and the paths where new files do not count.
	folders, projects, leftOut map[string]bool
	// files has the ignored ones too, so that none becomes the subject's work when a rule goes. Those of submodules are apart.
	files, inSubmodules map[string]file
	// exclude is .git/info/exclude, and packs are the names of the repository's packs.
	exclude []byte
	packs   []string
	redone  redone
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
	b := &Baseline{manager: m, mirror: mirror, commit: commit, dir: dir, tracked: map[string]git.Entry{}, folders: map[string]bool{},
		projects: map[string]bool{}, leftOut: map[string]bool{}, files: map[string]file{}, inSubmodules: map[string]file{}}
	for _, e := range entries {
		b.tracked[e.Path] = e
		if isProject(e.Path) {
			b.projects[path.Dir(e.Path)] = true
		}
		addFolders(b.folders, e.Path)
	}
	for _, name := range leaveOut {
		b.leftOut[path.Clean(name)] = true
	}
	tree, err := openUntrusted(dir)
	if err != nil {
		return nil, err
	}
	defer tree.root.Close()
	b.exclude, err = tree.read(excludeFile, maxRulesBytes)
	if err != nil {
		return nil, err
	}
	b.packs, err = tree.names(".git/objects/pack")
	if err != nil {
		return nil, err
	}
	return b, b.note(ctx, tree, entry{name: ".", folder: true}, b.files)
}

// note sums the files of a folder, but for those of tools and builds.
func (b *Baseline) note(ctx context.Context, tree *untrusted, folder entry, files map[string]file) error {
	entries, err := b.children(tree, folder)
	if err != nil {
		return err
	}
	for _, e := range entries {
		_, committed := b.tracked[e.name]
		committed = committed || b.folders[e.name]
		switch {
		case e.isRepository() || (!committed && (e.tool || e.output != "")):
		case !committed && e.folder && folder.name == "." && strings.HasPrefix(e.name, "."):
			b.leftOut[e.name] = true
		case e.folder && b.tracked[e.name].IsSubmodule():
			err = b.note(ctx, tree, e, b.inSubmodules)
		case e.folder:
			err = b.note(ctx, tree, e, files)
		default:
			err = noteFile(tree, e.name, files)
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func noteFile(tree *untrusted, name string, files map[string]file) error {
	f, err := tree.stat(name)
	if err == nil && f.mode != "" {
		files[name], err = tree.summed(name, f)
	}
	return err
}

package workspace

import (
	"path"
	"slices"
	"strings"

	"assay/internal/git"
)

// The subject's repository is read as data: no git runs in it. What is damaged or beyond these limits counts as absent.
const (
	maxIndexBytes = 128 << 20
	maxRulesBytes = 4 << 20
	maxRefBytes   = 4 << 10
)

const excludeFile = ".git/info/exclude"

// subjectIndex is what the subject's repository tracks.
type subjectIndex struct {
	files, folders map[string]bool
	// whole says that a file of the commit which it lacks is one that the subject took out.
	whole bool
}

func (s *scan) readIndex() (subjectIndex, error) {
	ix := subjectIndex{files: map[string]bool{}, folders: map[string]bool{}}
	main, err := s.indexFile("index")
	if main == nil {
		return ix, err
	}
	paths := main.Paths
	if main.Shared != "" {
		shared, err := s.indexFile(main.Shared)
		if shared == nil {
			return ix, err
		}
		paths = append(paths, shared.Paths...)
	}
	for _, name := range paths {
		if len(name) <= maxPath && len(ix.folders) < maxEntries {
			ix.files[name] = true
			addFolders(ix.folders, name)
		}
	}
	// A repository that the subject made anew never tracked the commit's files.
	packs, err := s.names(".git/objects/pack")
	sparse := slices.ContainsFunc(paths, func(name string) bool { return strings.HasSuffix(name, "/") })
	ix.whole = !sparse && slices.ContainsFunc(packs, func(pack string) bool { return slices.Contains(s.packs, pack) })
	return ix, err
}

func (s *scan) indexFile(name string) (*git.IndexFile, error) {
	data, err := s.read(path.Join(".git", name), maxIndexBytes)
	if err != nil {
		return nil, err
	}
	index, _ := git.ParseIndex(data, maxEntries)
	return index, nil
}

// addFolders adds the folders above a file to a set.
func addFolders(folders map[string]bool, name string) {
	for folder := path.Dir(name); !folders[folder]; folder = path.Dir(folder) {
		folders[folder] = true
	}
}

// names lists a folder, which may be absent.
func (u *untrusted) names(dir string) (names []string, err error) {
	info, err := u.find(dir)
	if info == nil || !info.IsDir() {
		return nil, err
	}
	entries, err := u.list(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// noteOtherWork notes the stash and the branches that may contain work which the files do not.
func (s *scan) noteOtherWork() error {
	ids := map[string]string{}
	for pending := []string{"HEAD", "refs/stash", "refs/heads"}; len(pending) > 0 && len(ids) < maxOmissions; pending = pending[1:] {
		ref := pending[0]
		inner, err := s.names(".git/" + ref)
		if err != nil {
			return err
		}
		for _, name := range inner {
			pending = append(pending, ref+"/"+name)
		}
		id, err := s.read(".git/"+ref, maxRefBytes)
		if err != nil {
			return err
		}
		ids[ref] = strings.TrimSpace(string(id))
	}
	head := ids["HEAD"]
	if branch, ok := strings.CutPrefix(head, "ref: "); ok {
		head = ids[branch]
	}
	for ref, id := range ids {
		switch {
		case !git.IsID(id) || id == head || id == s.commit:
		case ref == "refs/stash":
			s.omitted[ref] = "stashed changes"
		default:
			s.omitted[ref] = "a branch that is not checked out; only what was merged from it counts"
		}
	}
	return nil
}

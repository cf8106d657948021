package verdict

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"assay/internal/git"
	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/suites"
)

// checkEdits refuses a curated edit of a repository that the corpus does not have.
func checkEdits(e *sweep.Suite, names []string) error {
	for _, edit := range e.Edits {
		if !edit.Builtin && !slices.Contains(names, edit.Repo) {
			return edit.Errorf("the corpus has no repo %q; %s", edit.Repo, strict.Suggest(edit.Repo, names))
		}
	}
	return nil
}

// curated finds the places of a repository's edits in its pinned commit.
func curated(ctx context.Context, r *suites.Repository, edits []sweep.Edit) (map[string]*proto.Proposal, error) {
	proposals := map[string]*proto.Proposal{}
	for _, edit := range edits {
		if edit.Repo != r.Repo.Name || (edit.Builtin && r.Repo.URL != "sample://"+edit.Repo) {
			continue
		}
		var splices []*proto.Splice
		for _, replacement := range append([]sweep.Replacement{edit.Replacement}, edit.Given...) {
			splice, err := locate(ctx, r, replacement)
			if err != nil {
				return nil, err
			}
			splices = append(splices, splice)
		}
		proposals[proto.Text(edit.Name)] = &proto.Proposal{Edit: splices[0], Given: splices[1:]}
	}
	return proposals, nil
}

func locate(ctx context.Context, r *suites.Repository, want sweep.Replacement) (*proto.Splice, error) {
	tree, err := r.Tree(ctx, r.Pinned)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(tree.Entries, func(e git.Entry) bool { return e.Path == want.File && e.IsFile() })
	if at < 0 {
		return nil, want.Errorf("%s has no file %s at %.10s; paths start at the repo's root", r.Repo.Name, want.File, r.Pinned)
	}
	var text string
	if err := r.Git.Read(ctx, tree.Entries[at:at+1], func(_ git.Entry, data []byte) { text = proto.WithoutBOM(data) }); err != nil {
		return nil, err
	}
	if !strings.Contains(text, want.Find) { // YAML has no way to keep a file's CRLF in a block of lines
		want.Find, want.Replace = strings.ReplaceAll(want.Find, "\n", "\r\n"), strings.ReplaceAll(want.Replace, "\n", "\r\n")
	}
	switch n := strings.Count(text, want.Find); {
	case !utf8.ValidString(text):
		return nil, want.Errorf("%s is not UTF-8; edit another file", want.File)
	case n != 1:
		return nil, want.Errorf("%.60q stands %d times in %s at %.10s; give find: a text that stands there once",
			want.Find, n, want.File, r.Pinned)
	}
	return &proto.Splice{File: want.File, Start: int32(strings.Index(text, want.Find)), Length: int32(len(want.Find)), Text: want.Replace}, nil
}

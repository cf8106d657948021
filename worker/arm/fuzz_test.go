package arm

import (
	"testing"

	protobuf "google.golang.org/protobuf/proto"

	"assay/internal/git"
	"assay/proto"
)

// Whatever a tool prints is unreadable, or is an answer without repeats that can be stored.
func FuzzOutput(f *testing.F) {
	for _, seed := range []string{
		"src/A.cs\r\n\"src/\\303\\244.cs\"\nfile:///work/src/a.cs\n\x1b[1mB.cs\x1b[0m\n",
		"**Exploration: x**\n\n**Source Code**\n\n**`src/A.cs`** — A(class)\n",
		`{"file": "src/A.cs", "text": "Cart"}` + "\n",
	} {
		f.Add([]byte(seed), false)
	}
	job := &proto.Job{
		Task: &proto.Task{Query: "Cart", Repo: &proto.Repo{Extensions: []string{".cs"}}}, Settings: &proto.Settings{Candidates: 20},
	}
	file := git.Entry{Path: "src/A.cs"}
	files := &tree{files: []git.Entry{file}, byPath: map[string]git.Entry{file.Path: file, proto.PathKey(file.Path): file}}
	arms := []*proto.Arm{
		{}, {Extract: `(\S+\.cs)`}, {Format: proto.FormatAstGrep}, {Format: proto.FormatCodeGraph}, {Format: proto.FormatFuse},
	}
	f.Fuzz(func(t *testing.T, output []byte, cut bool) {
		for _, arm := range arms {
			s := &Session{arm: arm, tree: files, shell: &shell{values: map[string]string{"workspace": "/work"}}}
			found, err := s.read(Reply{Text: output, Truncated: cut}, job)
			if err != nil {
				continue
			}
			seen := map[string]bool{}
			for _, path := range found.Paths {
				if path == "" || seen[proto.PathKey(path)] {
					t.Fatalf("%v read %q", arm, found.Paths)
				}
				seen[proto.PathKey(path)] = true
			}
			if _, err := protobuf.Marshal(found); err != nil {
				t.Fatalf("%v: %v", arm, err)
			}
		}
	})
}

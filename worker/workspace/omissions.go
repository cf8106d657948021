package workspace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"assay/internal/git"
	"assay/proto"
)

// omissions lists what the workspace contains besides the edit, with build output last.
func (s *scan) omissions() ([]*proto.Omission, error) {
	if err := s.noteOtherWork(); err != nil {
		return nil, err
	}
	for name := range s.omitted {
		if _, committed := s.tracked[name]; committed { // the patch deletes it
			continue
		}
		if same, err := s.untouched(name, s.files); err != nil {
			return nil, err
		} else if same {
			delete(s.omitted, name)
		}
	}
	for name := range s.inSubmodules {
		if same, err := s.untouched(name, s.inSubmodules); err != nil {
			return nil, err
		} else if !same {
			s.omitted[name] = whySubmodule
		}
	}
	rank := map[string]int{whyBuilt: 1, whyTool: 1}
	names := slices.SortedFunc(maps.Keys(s.omitted), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank[s.omitted[a]], rank[s.omitted[b]]), cmp.Compare(a, b))
	})
	var all []*proto.Omission
	for _, name := range names[:min(len(names), maxOmissions)] {
		all = append(all, &proto.Omission{Name: proto.Text(name), Reason: proto.Text(s.omitted[name])})
	}
	if more := len(names) - len(all); more > 0 {
		all = append(all, &proto.Omission{Name: "…", Reason: fmt.Sprintf("%d more", more)})
	}
	return all, nil
}

// untouched reports whether a file is among those noted at the start, and still the same.
func (s *scan) untouched(name string, noted map[string]file) (bool, error) {
	before, ok := noted[name]
	if !ok {
		return false, nil
	}
	info, err := s.find(name)
	if info == nil {
		return false, err
	}
	return s.same(name, file{mode: git.ModeOf(info.Mode()), size: info.Size()}, before)
}

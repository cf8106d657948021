package plan

import (
	"archive/tar"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"assay/corpus/swebench"
	"assay/internal/files"
	"assay/internal/strict"
	"assay/internal/term"
	"assay/proto"
)

func (d *Draft) readPredictions(arm string, members []files.Member) (*swebench.Predicted, error) {
	if len(members) == 0 {
		return nil, d.sweep.Doc.Errorf(strict.Place{"arms", arm}, "arm %q needs files: with its predictions, such as [predictions.jsonl]", arm)
	}
	var paths []string
	for _, m := range members {
		paths = append(paths, m.Path)
	}
	return swebench.ReadPredictions(paths...)
}

// packPatches writes a file for each patch, so that a job reads only its own.
func packPatches(w io.Writer, patches map[string]string) error {
	archive := tar.NewWriter(w)
	for _, task := range slices.Sorted(maps.Keys(patches)) {
		if err := archive.WriteHeader(&tar.Header{Name: proto.PredictionFile(task), Mode: 0o644, Size: int64(len(patches[task]))}); err != nil {
			return err
		}
		if _, err := io.WriteString(archive, patches[task]); err != nil {
			return err
		}
	}
	return archive.Close()
}

// notePredictions says where an arm's predictions and its suite's tasks do not meet.
func (d *Draft) notePredictions(s *proto.Suite) {
	for _, f := range d.armFiles {
		if f.predictions == nil || !slices.Contains(s.Arms, f.arm) {
			continue
		}
		missing, empty, unused := 0, 0, maps.Clone(f.predictions.Patches)
		for _, t := range s.Tasks {
			delete(unused, t.Id)
			switch patch, found := f.predictions.Patches[t.Id]; {
			case t.Skip != nil || slices.Contains(t.WithoutArms, f.arm.Name):
			case !found:
				missing++
			case strings.TrimSpace(patch) == "":
				empty++
			}
		}
		if missing+empty > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("%s has no prediction for %s and an empty one for %d; it fails those that hold.",
				f.arm.Name, term.Count(missing, "task"), empty))
		}
		if repeated := slices.Sorted(maps.Keys(f.predictions.Repeated)); len(repeated) > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("%s has several predictions for %s, such as %s; the last of each counts.",
				f.arm.Name, term.Count(len(repeated), "task"), repeated[0]))
		}
		if len(unused) > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("%s has %s for no task of this suite, such as %s.",
				f.arm.Name, term.Count(len(unused), "prediction"), slices.Min(slices.Collect(maps.Keys(unused)))))
		}
	}
}

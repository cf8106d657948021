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

// predictions are an arm's patches, by task.
type predictions map[string]string

func (d *Draft) readPredictions(arm string, members []files.Member) (predictions, error) {
	if len(members) == 0 {
		return nil, d.sweep.Doc.Errorf(strict.Place{"arms", arm}, "arm %q needs files: with its predictions, such as [predictions.jsonl]", arm)
	}
	var paths []string
	for _, m := range members {
		paths = append(paths, m.Path)
	}
	return swebench.Predictions(paths...)
}

// pack writes a file for each patch, so that a job reads only its own.
func (p predictions) pack(w io.Writer) error {
	archive := tar.NewWriter(w)
	for _, task := range slices.Sorted(maps.Keys(p)) {
		if err := archive.WriteHeader(&tar.Header{Name: proto.PredictionFile(task), Mode: 0o644, Size: int64(len(p[task]))}); err != nil {
			return err
		}
		if _, err := io.WriteString(archive, p[task]); err != nil {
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
		missing, empty, unused := 0, 0, maps.Clone(f.predictions)
		for _, t := range s.Tasks {
			delete(unused, t.Id)
			switch patch, found := f.predictions[t.Id]; {
			case t.Skip != nil || slices.Contains(t.WithoutArms, f.arm.Name):
			case !found:
				missing++
			case strings.TrimSpace(patch) == "":
				empty++
			}
		}
		if missing+empty > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("%s has no prediction for %s and an empty one for %d; it fails those that hold.", f.arm.Name, term.Count(missing, "task"), empty))
		}
		if len(unused) > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("%s has %s for no task of this suite, such as %s.", f.arm.Name, term.Count(len(unused), "prediction"), slices.Min(slices.Collect(maps.Keys(unused)))))
		}
	}
}

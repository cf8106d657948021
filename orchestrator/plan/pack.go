package plan

import (
	"archive/tar"
	"errors"
	"io"
	"strings"

	"assay/corpus/swebench"
	"assay/internal/files"
	"assay/orchestrator/treatment"
	"assay/proto"
)

// armFiles are the files that an arm ships.
type armFiles struct {
	arm     *proto.Arm
	members []files.Member
	// texts take the place of some files in the members.
	texts treatment.Texts
	// predictions are what the members say, for an arm of that kind, and are shipped in their place.
	predictions *swebench.Predicted
}

func (f armFiles) pack(w io.Writer) error {
	if f.predictions != nil {
		return packPatches(w, f.predictions.Patches)
	} else if len(f.texts) == 0 {
		return files.Pack(w, f.members)
	}
	byName := map[string]string{}
	for file, text := range f.texts {
		for _, m := range f.members {
			if contains(m.Path, file) {
				byName[inside(m, file).Name] = text
			}
		}
	}
	packed, packing := io.Pipe()
	defer func() { _ = packed.Close() }()
	go func() { packing.CloseWithError(files.Pack(packing, f.members)) }()
	return replaceFiles(tar.NewWriter(w), tar.NewReader(packed), byName)
}

func replaceFiles(to *tar.Writer, from *tar.Reader, texts map[string]string) error {
	for {
		header, err := from.Next()
		if errors.Is(err, io.EOF) {
			return to.Close()
		} else if err != nil {
			return err
		}
		var contents io.Reader = from
		if text, ok := texts[header.Name]; ok {
			header, contents = &tar.Header{Name: header.Name, Size: int64(len(text)), Mode: 0o644}, strings.NewReader(text)
		}
		if err := to.WriteHeader(header); err != nil {
			return err
		}
		if _, err := io.Copy(to, contents); err != nil {
			return err
		}
	}
}

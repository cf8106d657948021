package files_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"assay/internal/files"
	"assay/internal/testenv"
)

func pack(t *testing.T, dir, name string) []byte {
	var archive bytes.Buffer
	testenv.Check(t, files.Pack(&archive, []files.Member{{Path: dir, Name: name}}))
	return archive.Bytes()
}

func TestPackUnpackAndCopyKeepContentsModesAndLinks(t *testing.T) {
	source, unpacked, copied := t.TempDir(), t.TempDir(), t.TempDir()
	testenv.Write(t, source, map[string]string{"run": "#!/bin/sh", "é dir/-a": "text", ".git/HEAD": "x"})
	testenv.Check(t, os.Symlink("../nowhere", filepath.Join(source, "link")))
	archive := pack(t, source, "tool")
	testenv.Check(t, files.Unpack(bytes.NewReader(archive), unpacked))
	old := time.Unix(1000, 0)
	testenv.Check(t, os.Chtimes(filepath.Join(unpacked, "tool", "run"), old, old))
	testenv.Check(t, files.Copy(filepath.Join(unpacked, "tool"), copied))
	info, err := os.Stat(filepath.Join(copied, "run"))
	testenv.Check(t, err)
	held, _ := os.ReadDir(copied)
	if !bytes.Equal(pack(t, copied, "tool"), archive) || info.Mode()&0o100 == 0 || !info.ModTime().Equal(old) || len(held) != 3 {
		t.Errorf("the copy differs: %v, %v, %v", info.Mode(), info.ModTime(), held)
	}
	if err := files.Unpack(bytes.NewReader(pack(t, source, "../out")), filepath.Join(unpacked, "inner")); err == nil {
		t.Error("unpacked outside the folder")
	}
}

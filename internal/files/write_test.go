package files_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"assay/internal/files"
	"assay/internal/testenv"
)

func writing(text string, result error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, result)
	}
}

func TestARegularFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	want := func(text string, perm os.FileMode) {
		t.Helper()
		data, errRead := os.ReadFile(file)
		info, errStat := os.Stat(file)
		entries, errList := os.ReadDir(dir)
		_, errLink := os.Readlink(link)
		testenv.Check(t, errors.Join(errRead, errStat, errList, errLink))
		if string(data) != text || info.Mode().Perm() != perm || len(entries) != 2 {
			t.Errorf("%q with mode %v among %v, want %q with %v", data, info.Mode(), entries, text, perm)
		}
	}
	testenv.Check(t, os.Symlink("file", link))
	testenv.Check(t, files.Write(link, 0o644, writing("first", nil)))
	testenv.Check(t, os.Chmod(file, 0o640))
	for _, path := range []string{file, link, filepath.Join(dir, "new")} {
		if err := files.Write(path, 0o644, writing("half", io.ErrUnexpectedEOF)); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%s: %v", path, err)
		}
		want("first", 0o640)
	}
	testenv.Check(t, files.Write(link, 0o644, writing("second", nil)))
	want("second", 0o640)
	testenv.Check(t, files.Write(file, 0o600, writing("private", nil)))
	want("private", 0o600)
}

func TestAPipeIsWrittenInPlace(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	testenv.Check(t, syscall.Mkfifo(pipe, 0o600))
	reader, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	testenv.Check(t, err)
	defer reader.Close()
	testenv.Check(t, files.Write(pipe, 0o644, writing("text", nil)))
	if got, err := io.ReadAll(reader); err != nil || string(got) != "text" {
		t.Errorf("read %q: %v", got, err)
	}
}

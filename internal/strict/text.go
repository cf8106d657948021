// Package strict reads users' YAML and JSON files. It takes the ordinary variations of a file
// (a byte order mark, UTF-16, CRLF) and refuses the rest with the file, the line and the likely fix.
package strict

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"assay/internal/fault"
)

// MaxInput is the size of the largest input file.
const MaxInput = 256 << 20

// ReadText returns a text file of at most limit bytes as UTF-8, without a byte order mark.
func ReadText(path string, limit int64) ([]byte, error) {
	data, err := readAtMost(path, limit)
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		return nil, fault.Inputf("cannot read %s: %w%s", path, pathErr.Err, fixFor(path, err))
	} else if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF}) {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		if err != nil {
			return nil, fault.Inputf("%s: cannot read it as UTF-16: %w", path, err)
		}
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	for i := 0; i < len(data); {
		r, size := utf8.DecodeRune(data[i:])
		if r == 0 || (r == utf8.RuneError && size == 1) {
			return nil, fault.Inputf("%s:%d: byte 0x%02X is not UTF-8 text; save the file as UTF-8", path, lineAt(data, i), data[i])
		}
		i += size
	}
	return data, nil
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return nil, tooLarge(path, limit)
	} else if err == nil {
		data.Grow(int(info.Size()) + bytes.MinRead) // growing as it reads would take several times the size
	}
	size, err := data.ReadFrom(io.LimitReader(file, limit+1))
	if err == nil && size > limit {
		return nil, tooLarge(path, limit)
	}
	return data.Bytes(), err
}

func lineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:min(offset, len(data))], []byte("\n"))
}

// fixFor says what to do about a path that names no file, or else nothing.
func fixFor(path string, err error) string {
	if errors.Is(err, syscall.EISDIR) {
		return "; name a file in it"
	} else if !errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, e := range entries {
		// A link to nothing is listed under the very name.
		if d := distance([]rune(e.Name()), []rune(filepath.Base(path))); d > 0 && d <= 2 && !e.IsDir() {
			return fmt.Sprintf("; did you mean %q?", e.Name())
		}
	}
	return "; check its name and folder"
}

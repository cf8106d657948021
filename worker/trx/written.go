package trx

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// Written is where a recipe's test command leaves its reports.
type Written struct {
	// Trusted is a folder that no subject can replace, and Patterns are paths within it.
	Trusted  string
	Patterns []string
}

// Clear removes the reports that are there, so that neither an earlier run's nor an edit's is taken for the next run's.
// Nothing may be running. What cannot be removed makes a report that never passes; else there is none.
func (w Written) Clear() (*Report, error) {
	r, err := w.each(func(_ *Report, root *os.Root, name string) error { return root.Remove(name) })
	if err != nil || r.Unreadable == "" {
		return nil, err
	}
	return r, nil
}

// Read reads the reports, as TRX or JUnit XML. An error is the machine's fault.
func (w Written) Read() (*Report, error) {
	left, names := int64(maxBytes), newNamer(w.Trusted)
	return w.each(func(r *Report, root *os.Root, name string) error {
		return readFile(root, name, &left, func(in io.Reader) error { return r.parseEither(in, names) })
	})
}

func (w Written) each(fn func(*Report, *os.Root, string) error) (*Report, error) {
	root, err := os.OpenRoot(w.Trusted)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var names []string
	for _, pattern := range w.Patterns {
		// A pattern may name the reports, or their folder.
		for _, pattern := range []string{pattern, pattern + "/*"} {
			found, _ := fs.Glob(folders{root}, pattern)
			names = append(names, found...)
		}
	}
	slices.Sort(names)
	r := &Report{Tests: map[ID]*Test{}}
	for _, name := range slices.Compact(names) {
		if ending := strings.ToLower(path.Ext(name)); ending != ".xml" && ending != ".trx" {
			continue
		}
		if err := fn(r, root, name); err != nil {
			r.Unreadable = text(fmt.Sprintf("%s: %v", path.Base(name), err))
			break
		}
	}
	return r, nil
}

// folders lets a pattern be matched without opening anything but folders: opening a pipe would never end.
type folders struct{ root *os.Root }

func (f folders) Stat(name string) (fs.FileInfo, error) { return f.root.Lstat(name) }
func (f folders) Open(name string) (fs.File, error)     { return openFolder(f.root, name) }

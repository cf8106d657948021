// Package trx says how to make `dotnet test` write its reports, reads them and JUnit XML, and judges a test run.
package trx

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"syscall"
)

// Limits on a results folder, which the code under test can write.
const (
	maxEntries = 10_000
	maxBytes   = 256 << 20
)

// Report is all that the reports of one run say.
type Report struct {
	// Files counts the reports that were read.
	Files int
	Tests map[ID]*Test
	// Failed says that a report's own summary is not a success, whatever its rows say.
	Failed bool
	// Aborted is the runner's message about a run that did not reach its end.
	Aborted string
	// Unreadable says why the folder could not be read whole. Such a report never passes.
	Unreadable string
	// Origins has the parts of the names that come from JUnit XML, and executions its cases in their order.
	Origins    map[string]Origin
	executions []execution
}

// ID names a test in a way that is stable across runs and checkouts.
type ID struct {
	// Assembly is a file name. Framework is empty where the assembly's path does not show it.
	Assembly, Framework string
	// Name is the class and method, without arguments. In JUnit XML the enclosing suites come before them.
	Name string
}

// Test counts the cases of one method.
type Test struct {
	Passed, Failed, Skipped int
	// Message is the start of the first failure's message.
	Message string
}

// Read reads the reports in a folder, which is given relative to one that no subject can replace.
// Whatever is wrong within the folder is part of the report: an error is the machine's fault.
func Read(trusted, folder string) (*Report, error) {
	root, err := os.OpenRoot(trusted)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	r := &Report{Tests: map[ID]*Test{}}
	if err := r.readFolder(root, folder); err != nil && !os.IsNotExist(err) {
		r.Unreadable = text(err.Error())
	}
	return r, nil
}

func openFolder(root *os.Root, name string) (*os.File, error) {
	return root.OpenFile(name, os.O_RDONLY|syscall.O_DIRECTORY, 0)
}

func (r *Report) readFolder(root *os.Root, folder string) error {
	dir, err := openFolder(root, folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(maxEntries)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if len(entries) == maxEntries {
		return fmt.Errorf("the results folder has %d files or more", maxEntries)
	}
	left := int64(maxBytes)
	for _, entry := range entries { // subfolders contain the tests' attachments
		if !entry.Type().IsRegular() || !strings.EqualFold(path.Ext(entry.Name()), ".trx") {
			continue
		}
		if err := readFile(root, path.Join(folder, entry.Name()), &left, r.parse); err != nil {
			return fmt.Errorf("%s: %w", entry.Name(), err)
		}
	}
	return nil
}

func readFile(root *os.Root, name string, left *int64, parse func(io.Reader) error) error {
	f, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	*left -= info.Size()
	if *left < 0 {
		return fmt.Errorf("the reports are larger than %d MB", maxBytes>>20)
	}
	return parse(io.LimitReader(f, info.Size()))
}

// ByName merges assemblies and frameworks. Failures and skips add up; Passed is the least of them.
func (r *Report) ByName() map[string]Test {
	merged := map[string]Test{}
	for id, t := range r.Tests {
		all := *t
		if other, ok := merged[id.Name]; ok {
			all = Test{min(t.Passed, other.Passed), t.Failed + other.Failed, t.Skipped + other.Skipped, max(t.Message, other.Message)}
		}
		merged[id.Name] = all
	}
	return merged
}

// Passing returns the tests whose cases all passed, with the number of cases.
func (r *Report) Passing() map[string]int {
	passing := map[string]int{}
	for name, t := range r.ByName() {
		if t.Failed+t.Skipped == 0 {
			passing[name] = t.Passed
		}
	}
	return passing
}

// HasFailing reports whether any case failed.
func (r *Report) HasFailing() bool {
	for _, t := range r.Tests {
		if t.Failed > 0 {
			return true
		}
	}
	return false
}

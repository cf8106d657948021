package main

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/files"
)

// outputFlags say where a manifest goes.
type outputFlags struct {
	output string
	force  bool
}

func (f *outputFlags) register(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVarP(&f.output, "output", "o", "", usage)
	cmd.Flags().BoolVar(&f.force, "force", false, "replace the output file if it exists")
}

// checkOutput refuses, before any work, a file that could not or should not be written.
func (f *outputFlags) checkOutput() error {
	if f.output == "" || f.output == "-" {
		f.output = ""
		return nil
	}
	if info, err := os.Stat(f.output); err == nil && info.IsDir() {
		return fault.Inputf("%s is a folder; give -o a file name", f.output)
	} else if err == nil && info.Mode().IsRegular() && info.Size() > 0 && !f.force {
		return fault.Inputf("%s exists; choose another name, or pass --force to replace it", f.output)
	}
	if _, err := os.Stat(filepath.Dir(f.output)); errors.Is(err, fs.ErrNotExist) {
		return fault.Inputf("cannot write %s: its folder does not exist", f.output)
	}
	return nil
}

// write sends what render produces to the file, or to stdout. It tells render the file's folder, if there is one.
func (f *outputFlags) write(render func(w io.Writer, dir string) error) (err error) {
	dir := ""
	if f.output != "" {
		dir, err = filepath.Abs(filepath.Dir(f.output))
		if err != nil {
			return err
		}
	}
	return writeOutput(f.output, 0o644, func(w io.Writer) error { return render(w, dir) })
}

// writeOutput writes a command's output to a file, or to stdout for "" and "-". A full disk or a closed pipe is an error
// even if render ignores it.
func writeOutput(path string, perm fs.FileMode, render func(io.Writer) error) error {
	write := func(w io.Writer) error {
		buffered := bufio.NewWriter(w)
		if err := render(buffered); err != nil {
			return err
		}
		return buffered.Flush()
	}
	if path == "" || path == "-" {
		return write(os.Stdout)
	}
	return files.Write(path, perm, write)
}

// verbatim renders a text as it is.
func verbatim(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

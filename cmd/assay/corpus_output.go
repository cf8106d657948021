package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"assay/internal/fault"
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
		return fault.Inputf("%s is a folder; give -o a file's name", f.output)
	} else if err == nil && info.Mode().IsRegular() && info.Size() > 0 && !f.force {
		return fault.Inputf("%s exists; choose another name, or pass --force to replace it", f.output)
	}
	if _, err := os.Stat(filepath.Dir(f.output)); errors.Is(err, fs.ErrNotExist) {
		return fault.Inputf("cannot write %s: its folder does not exist", f.output)
	}
	return nil
}

// write sends what render produces to the file, or to stdout. It tells render the file's folder, if there is one.
func (f *outputFlags) write(render func(text *bytes.Buffer, dir string) error) (err error) {
	var text bytes.Buffer
	dir := ""
	if f.output != "" {
		if dir, err = filepath.Abs(filepath.Dir(f.output)); err != nil {
			return err
		}
	}
	if err := render(&text, dir); err != nil {
		return err
	}
	if f.output != "" {
		return os.WriteFile(f.output, text.Bytes(), 0o644)
	}
	_, err = text.WriteTo(os.Stdout)
	return err
}

package dotnet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"assay/internal/placeholder"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/sandbox"
	"assay/worker/trx"
)

// RunTests runs the recipe's test command once, in a box of its own. files are its {{test_files}}.
func (b *Bench) RunTests(ctx context.Context, files []string) (trx.Run, error) {
	command := b.sdk.repo().Recipe.Test
	if err := b.Stop(); err != nil {
		return trx.Run{}, err
	}
	folder := path.Join(filepath.Base(b.Temp()), "results-"+rand.Text())
	written := trx.Written{Trusted: string(b.Dir), Patterns: []string{folder}}
	for _, pattern := range command.Reports {
		written.Patterns = append(written.Patterns, path.Join(filepath.Base(b.Work()), pattern))
	}
	if stuck, err := written.Clear(); stuck != nil || err != nil {
		return trx.Run{Platform: trx.Command, Report: stuck}, err
	}
	if err := cmp.Or(b.makeFolder(folder), b.open(ctx)); err != nil {
		return trx.Run{}, err
	}
	values := placeholder.Values{proto.PlaceholderResults: b.box.Path(filepath.Join(string(b.Dir), folder))}
	var argv []string
	for _, word := range command.Argv {
		if word != "{{"+proto.PlaceholderTestFiles+"}}" {
			argv = append(argv, values.Fill(word))
			continue
		}
		for _, file := range files {
			argv = append(argv, "./"+file) // so that none is read as an option
		}
	}
	r, err := b.run(ctx, ".", argv...)
	if errors.Is(err, sandbox.ErrNoProgram) {
		if path.IsAbs(argv[0]) || !strings.Contains(argv[0], "/") { // no edit can have removed it
			return trx.Run{}, attempt.Skipped(proto.ReasonToolAbsent,
				"the recipe's test command needs %s; install it, or name an image: that has it", argv[0])
		}
		return trx.Run{Platform: trx.Command, Report: &trx.Report{Unreadable: "the checkout has no program " + argv[0]}}, b.Stop()
	}
	err = cmp.Or(err, b.Stop())
	if err != nil {
		return trx.Run{}, err
	}
	report, err := written.Read()
	if err == nil && report.Files == 0 && report.Unreadable == "" {
		report.Unreadable = proto.Text(r.Describe())
	}
	return trx.Run{Platform: trx.Command, Exit: r.Code, TimedOut: r.TimedOut, Report: report}, err
}

// makeFolder makes a folder in the bench's, and follows no link out of it. The bench must be stopped.
func (b *Bench) makeFolder(name string) error {
	root, err := os.OpenRoot(string(b.Dir))
	if err != nil {
		return err
	}
	defer root.Close()
	return root.MkdirAll(name, 0o755)
}

package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/strict"
	"assay/internal/term"
	"assay/orchestrator/api"
	"assay/results/report"
)

var formatsByEnding = map[string]string{
	".txt": "text", ".json": "json", ".md": "markdown", ".markdown": "markdown", ".csv": "csv", ".xml": "junit", ".html": "html",
	".htm": "html", ".svg": "svg",
}

// reportFlags say how a command's result is printed, and where.
type reportFlags struct {
	json, full, tasks bool
	format, file      string
}

func (f *reportFlags) registerJSON(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON")
}

// registerPlain is for a command that prints only text and JSON.
func (f *reportFlags) registerPlain(cmd *cobra.Command) {
	f.registerJSON(cmd)
	cmd.Flags().BoolVar(&f.full, "full", false, "print all details")
}

// register is for a command that prints a scorecard.
func (f *reportFlags) register(cmd *cobra.Command) {
	f.registerPlain(cmd)
	f.registerFormats(cmd, api.Formats)
	cmd.Flags().BoolVar(&f.tasks, "tasks", false, "print CSV with a row for each task and arm")
}

// registerFormats takes the command's PreRunE, so that a mistake is refused before any work.
func (f *reportFlags) registerFormats(cmd *cobra.Command, formats []string) {
	cmd.Flags().StringVar(&f.format, "format", "", "one of "+strings.Join(formats, ", ")+" (default by the extension of -o, or text)")
	cmd.Flags().StringVarP(&f.file, "output", "o", "", "write to this `file`, replacing it")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	cmd.PreRunE = func(*cobra.Command, []string) error { return f.resolve(formats) }
}

// resolve decides the format, and checks that the flags agree.
func (f *reportFlags) resolve(formats []string) error {
	target := outputFlags{output: f.file, force: true}
	if err := target.checkOutput(); err != nil {
		return err
	}
	f.file = target.output
	switch {
	case f.format != "" && !slices.Contains(formats, f.format):
		return fault.Inputf("there is no --format %q; %s", f.format, strict.Suggest(f.format, formats))
	case f.json && f.format != "" && f.format != "json":
		return fault.Inputf("--json and --format %s ask for different formats; give one of them", f.format)
	case f.json:
		f.format = "json"
	case f.format == "" && f.file != "":
		f.format = formatsByEnding[strings.ToLower(filepath.Ext(f.file))]
		if !slices.Contains(formats, f.format) {
			endings := slices.DeleteFunc(slices.Sorted(maps.Keys(formatsByEnding)),
				func(ending string) bool { return !slices.Contains(formats, formatsByEnding[ending]) })
			return fault.Inputf("cannot tell a format from the name %s; use one of the extensions %s, or give --format",
				f.file, strings.Join(endings, " "))
		}
	case f.format == "" && f.tasks:
		f.format = "csv"
	}
	f.json = f.format == "json"
	if f.tasks && f.format != "csv" {
		return fault.Inputf("--tasks is for CSV, not %s; give --format csv", f.format)
	}
	return nil
}

func (f reportFlags) request(run api.RunRef) api.ReportRequest {
	if f.json {
		f.format = "json"
	}
	return api.ReportRequest{RunRef: run, Format: f.format, Full: f.full, Tasks: f.tasks}
}

// write sends a report to the file, or else to stdout. It explains the exit status that a file would hide.
func (f reportFlags) write(reported api.Reported) error {
	card := reported.Scorecard
	err := f.deliver(verbatim(reported.Text))
	if err == nil && f.file != "" {
		fmt.Fprintf(os.Stderr, "wrote %s: %s\n", term.Line(f.file), term.Line(report.Title(card)))
		report.Gates(os.Stderr, card.Gates)
	}
	return err
}

func (f reportFlags) deliver(render func(io.Writer) error) error {
	if err := writeOutput(f.file, 0o644, render); err != nil {
		return fmt.Errorf("the report was not written, though its results are stored: %w", err)
	}
	return nil
}

// print writes a value as JSON with --json, and otherwise calls text.
func (a *app) print(value any, text func()) error {
	if a.output.json {
		return report.JSON(os.Stdout, value)
	}
	text()
	return nil
}

// printList is print for a table of the value. If that has only its headings, it says ifEmpty instead.
func (a *app) printList(value any, table term.Table, ifEmpty string) error {
	return a.print(value, func() {
		if len(table) == 1 {
			a.say(ifEmpty)
		} else {
			table.Print(os.Stdout, "")
		}
	})
}

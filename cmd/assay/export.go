package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/strict"
	"assay/internal/term"
	"assay/orchestrator/api"
	"assay/results"
)

const (
	exportArchive  = "archive"
	exportSWEBench = "swebench"
	exportATIF     = "atif"
)

// exportFlags say what of a run is exported, and where to.
type exportFlags struct {
	format, output, suite, arm string
	rollout                    int
	job                        int64
	withoutRepos               bool
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export [RUN]",
		Short: "Export a run as an archive, as SWE-bench predictions or as ATIF trajectories",
		Long: runHelp + `An archive contains transcripts, patches, the arms' files and the history of repositories that are not public.
Read it with "assay import", or check it with "assay audit". The format atif writes a JSON file for each
rollout of an agent into the folder -o.`,
		Example: "  assay export nightly -o nightly.assay\n  assay export loop --format swebench --arm fuse > predictions.jsonl\n" +
			"  assay export loop --format atif -o trajectories",
		Args: arguments(0, 1, ""), ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			ctx, opened := cmd.Context(), false
			if f.format == exportATIF {
				wanted := results.Selection{Suite: f.suite, Arm: f.arm, Job: f.job}
				if cmd.Flags().Changed("rollout") {
					wanted.Rollout = f.rollout
				}
				return a.writeTrajectories(ctx, api.TrajectoryRequest{RunRef: runRef(args), Selection: wanted}, f.output)
			}
			var start archiveStart
			err := writeOutput(f.output, 0o600, func(w io.Writer) error {
				opened = true
				if f.format == exportSWEBench {
					return a.writePredictions(ctx, api.PredictionRequest{RunRef: runRef(args), Suite: f.suite, Arm: f.arm, Rollout: f.rollout}, w)
				}
				download, err := ask(ctx, a, api.Export, api.ExportRequest{RunRef: runRef(args), WithoutRepos: f.withoutRepos})
				if err != nil {
					return err
				}
				return download(io.MultiWriter(w, &start))
			})
			if names := ledger.Histories(&start.kept); err == nil && len(names) > 0 {
				a.sayf("the archive contains the source and history of %s, for which no public URL is known; --without-repos leaves that out",
					term.Line(strings.Join(names, ", ")))
			}
			if !opened {
				return fault.Inputf("%w; give -o a file in a folder that exists and that you can write to", err)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&f.format, "format", "",
		"the format: `archive|swebench|atif` (default archive, or swebench with --arm, --rollout or --suite)")
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "write to this `file`, not to standard output; for atif, a folder")
	cmd.Flags().StringVar(&f.suite, "suite", "", "the suite to export predictions or trajectories from")
	cmd.Flags().StringVar(&f.arm, "arm", "", "the arm to export predictions or trajectories from")
	cmd.Flags().IntVar(&f.rollout, "rollout", 1, "the number of the rollout to export for each task; for atif, all unless it is given")
	cmd.Flags().Int64Var(&f.job, "job", 0, "the only job whose trajectory to export")
	cmd.Flags().BoolVar(&f.withoutRepos, "without-repos", false,
		"leave the history of local and private repositories out of the archive; an audit then needs clones of them")
	return cmd
}

// archiveStart keeps enough of what is written to it to read an archive's header.
type archiveStart struct{ kept bytes.Buffer }

func (s *archiveStart) Write(data []byte) (int, error) {
	if s.kept.Len() > 16<<20 {
		return len(data), nil
	}
	return s.kept.Write(data)
}

func (f *exportFlags) check(cmd *cobra.Command) error {
	switch info, err := os.Stat(f.output); {
	case f.format == exportATIF && (f.output == "" || f.output == "-" || err == nil && !info.IsDir()):
		return fault.Inputf("--format atif writes a file for each rollout; name a folder with -o")
	case f.format == exportATIF:
		return nil
	case cmd.Flags().Changed("job"):
		return fault.Inputf("--job is for --format atif")
	case err == nil && !info.Mode().IsRegular() && f.output != "-":
		return fault.Inputf("%s is not a regular file; name one, or leave out -o for standard output", f.output)
	}
	picks := slices.ContainsFunc([]string{"suite", "arm", "rollout"}, cmd.Flags().Changed)
	if f.format == "" && picks {
		f.format = exportSWEBench
	}
	stdout, err := os.Stdout.Stat()
	f.format = cmp.Or(f.format, exportArchive)
	switch {
	case f.format == exportSWEBench:
		return nil
	case f.format != exportArchive:
		return fault.Inputf("unknown format %q; %s", f.format, strict.Suggest(f.format, []string{exportArchive, exportSWEBench, exportATIF}))
	case picks:
		return fault.Inputf("an archive contains the whole run; --suite, --arm and --rollout are for --format swebench or atif")
	case f.output == "" && err == nil && stdout.Mode()&os.ModeCharDevice != 0:
		return fault.Inputf("an archive cannot be written to a terminal; name a file with -o")
	}
	return nil
}

func (a *app) writePredictions(ctx context.Context, wanted api.PredictionRequest, w io.Writer) error {
	predicted, err := ask(ctx, a, api.Predictions, wanted)
	if err != nil {
		return err
	}
	for _, task := range predicted.Garbled {
		a.sayf("the patch for %s is not UTF-8: Assay reads it back exactly, but SWE-bench's harness may refuse it", term.Line(task))
	}
	if predicted.Absent > 0 {
		a.sayf("left out because there is no patch: %s", term.Count(predicted.Absent, "task"))
	}
	lines := json.NewEncoder(w)
	lines.SetEscapeHTML(false)
	for _, p := range predicted.Predictions {
		if err := lines.Encode(p); err != nil {
			return err
		}
	}
	return nil
}

// isArchive leaves what is wrong with a file for its reader to say, and reads nothing from a pipe.
func isArchive(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return ledger.IsArchive(file)
}

// restoreArchive stores the run of an archive and returns its id, or "" if none of the files is one.
func (a *app) restoreArchive(ctx context.Context, files []string) (string, error) {
	if at := slices.IndexFunc(files, isArchive); at < 0 {
		return "", nil
	} else if len(files) > 1 {
		return "", fault.Inputf("%s is an archive, which is a whole run; import it alone", files[at])
	}
	file, err := os.Open(files[0])
	if err != nil {
		return "", err
	}
	defer file.Close()
	b, err := a.backend(ctx)
	if err != nil {
		return "", err
	}
	stored, err := api.Restore.Call(ctx, b, api.Upload{ReadSeeker: file})
	if err != nil {
		return "", fmt.Errorf("%s: %w", files[0], err)
	}
	if !stored.Added {
		a.sayf("run %s is here already", stored.Run)
	}
	return stored.Run, nil
}

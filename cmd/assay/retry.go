package main

import (
	"context"
	"fmt"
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

// retryFlags choose the jobs to run again.
type retryFlags struct {
	jobs                 []int64
	reasons, arms, repos []string
}

func (a *app) retryCommand() *cobra.Command {
	var flags resumeFlags
	var chosen retryFlags
	cmd := &cobra.Command{
		Use:   "retry RUN",
		Short: "Rerun a run's lost jobs, or discard and rerun scored ones",
		Long: `RUN is a run's id, a sweep's name for its newest run, or a baseline's name. A lost job is one that ended without an
answer, for example in a crash. It is rerun with the jobs that were skipped because of it, so retrying a lost
grading does not repeat the rollout. A paused or cancelled run runs nothing else, and then stops again. An
interrupted one also continues with its other jobs. A run keeps the files that its arms began with, so after
correcting a script, repeat "assay run" instead.

A scored job is rerun only if --job names it, or if --reason matches its reason (such as timeout) and no lost
job's. Its result and grading are discarded, a rollout is billed again, and the scorecard says so.`,
		Example: "  assay retry nightly\n  assay retry nightly --reason crash --arm fuse --repo Scrutor\n" +
			"  assay retry nightly --job 412 --reason \"the license server was down\"",
		Args: arguments(1, 1, "a run's id or a sweep's name; `assay status` lists them"), ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := ask(cmd.Context(), a, api.FindRun, runRef(args))
			if err != nil {
				return err
			}
			jobs, err := ask(cmd.Context(), a, api.Jobs, api.RunRef{Run: run.ID})
			if err != nil {
				return err
			}
			if len(chosen.jobs) == 0 && !slices.ContainsFunc(jobs, chosen.eligible(jobs)) {
				a.sayf("run %s has no lost jobs; `assay resume %[1]s` is for skipped and unfinished ones, and --job for scored ones", run.ID)
				return a.conclude(cmd.Context(), run.ID)
			}
			resumption, err := chosen.pick(run.ID, jobs)
			if err != nil {
				return err
			}
			if err := a.explainRetry(cmd.Context(), run, jobs, resumption); err != nil {
				return err
			}
			return a.resume(cmd, run, &flags, resumption)
		},
	}
	flags.register(cmd)
	a.output.register(cmd)
	cmd.Flags().Int64SliceVar(&chosen.jobs, "job", nil, "rerun the job with this `number`, lost or scored; may be repeated")
	cmd.Flags().StringArrayVar(&chosen.reasons, "reason", nil,
		"rerun only jobs with this `reason`; may be repeated. With --job, your reason for the rerun")
	cmd.Flags().StringArrayVar(&chosen.arms, "arm", nil, "rerun only jobs with this `arm`; may be repeated")
	cmd.Flags().StringArrayVar(&chosen.repos, "repo", nil, "rerun only jobs with this `repo`; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("job", "arm")
	cmd.MarkFlagsMutuallyExclusive("job", "repo")
	return cmd
}

func (a *app) explainRetry(ctx context.Context, run ledger.Run, jobs []*results.Job, r api.Resumption) error {
	var arms []string
	for _, j := range jobs {
		if !slices.Contains(arms, j.Arm) && (slices.Contains(r.Retry, j.Job) || slices.Contains(r.Discard, j.Job)) {
			arms = append(arms, j.Arm)
		}
	}
	kept, err := ask(ctx, a, api.KeptArms, api.RunRef{Run: run.ID})
	for _, note := range api.RetryNotes(run, kept, arms) {
		a.say(term.Line(note))
	}
	return err
}

func isLost(j *results.Job) bool   { return j.Status == "lost" }
func isScored(j *results.Job) bool { return j.Status == "scored" }

// eligible selects the lost jobs, and the scored ones with a reason that is asked for and that no lost job has.
func (f *retryFlags) eligible(jobs []*results.Job) func(*results.Job) bool {
	ofScored := slices.DeleteFunc(slices.Clone(f.reasons), func(reason string) bool {
		return reason == "" || slices.ContainsFunc(jobs, func(j *results.Job) bool { return isLost(j) && j.Reason == reason })
	})
	return func(j *results.Job) bool { return isLost(j) || (isScored(j) && slices.Contains(ofScored, j.Reason)) }
}

func (f *retryFlags) pick(run string, jobs []*results.Job) (r api.Resumption, err error) {
	if len(f.jobs) > 0 {
		r.Why = strings.Join(f.reasons, "; ")
		jobs, err = pickByNumber(run, jobs, f.jobs)
	} else {
		r.Why = "chosen by the reason " + strings.Join(f.reasons, " or ")
		jobs, err = f.pickByFilters(jobs)
	}
	for _, j := range jobs {
		if isLost(j) {
			r.Retry = append(r.Retry, j.Job)
		} else {
			r.Discard = append(r.Discard, j.Job)
		}
	}
	if len(r.Discard) == 0 {
		r.Why = ""
	}
	return r, err
}

func pickByNumber(run string, jobs []*results.Job, numbers []int64) (picked []*results.Job, err error) {
	for _, number := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		at := slices.IndexFunc(jobs, func(j *results.Job) bool { return j.Job == number })
		switch {
		case at < 0:
			return nil, fault.Inputf("run %s has no job %d; `assay status %[1]s --jobs` lists its jobs", run, number)
		case !isLost(jobs[at]) && !isScored(jobs[at]):
			return nil, fault.Inputf("job %d is %s, so there is nothing to retry; `assay resume %s` runs it", number, jobs[at].Status, run)
		}
		picked = append(picked, jobs[at])
	}
	return picked, nil
}

// pickByFilters refuses a value that picks nothing, since that is more likely a typo.
func (f *retryFlags) pickByFilters(jobs []*results.Job) ([]*results.Job, error) {
	isEligible := f.eligible(jobs)
	eligible := slices.DeleteFunc(slices.Clone(jobs), func(j *results.Job) bool { return !isEligible(j) })
	picked, given := slices.Clone(eligible), []string{}
	for _, filter := range []struct {
		flag   string
		of     func(*results.Job) string
		wanted []string
	}{
		{"reason", func(j *results.Job) string { return j.Reason }, f.reasons},
		{"arm", func(j *results.Job) string { return j.Arm }, f.arms},
		{"repo", func(j *results.Job) string { return j.Repo }, f.repos},
	} {
		var values []string
		for _, j := range eligible {
			if value := filter.of(j); value != "" && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
		for _, wanted := range filter.wanted {
			if !slices.Contains(values, wanted) {
				return nil, fault.Inputf("no lost job has the %s %q; %s", filter.flag, wanted, strict.Suggest(wanted, values))
			}
			given = append(given, fmt.Sprintf("--%s %s", filter.flag, wanted))
		}
		if len(filter.wanted) > 0 {
			picked = slices.DeleteFunc(picked, func(j *results.Job) bool { return !slices.Contains(filter.wanted, filter.of(j)) })
		}
	}
	if len(picked) == 0 {
		return nil, fault.Inputf("no lost job matches all of %s; leave one out", strings.Join(given, " "))
	}
	return picked, nil
}

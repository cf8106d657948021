package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/ledger"
	"assay/internal/term"
	"assay/orchestrator/api"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results"
	"assay/suites"
	"assay/worker/gateway"
)

// preview is what a run of a sweep would do.
type preview struct {
	*api.Previewed
	// Notes say, by suite, what only the run can decide.
	Notes map[string][]string `json:"notes,omitempty"`
	// Remarks say, by suite, what is worth knowing about its agents before paying.
	Remarks map[string][]string `json:"remarks,omitempty"`
}

func (a *app) planCommand() *cobra.Command {
	var flags sweepFlags
	cmd := &cobra.Command{
		Use:   "plan SWEEP",
		Short: "Preview a sweep's jobs, time and cost without running them",
		Long: `This command clones the repositories and runs each arm's setup and version commands. With ASSAY_SERVER, it
uses the tool versions that the fleet's workers have reported.`,
		Args: arguments(1, 1, "a sweep file"),
		RunE: withSweep(func(ctx context.Context, s *sweep.Sweep) error {
			draft, err := a.compile(ctx, s, &flags)
			if err != nil {
				return err
			}
			p, err := a.preview(ctx, draft, &flags.workerFlags)
			if err != nil {
				return err
			}
			p.addMeasuredTime(draft)
			return a.print(p, func() { p.print(draft.Plan) })
		}),
	}
	flags.register(cmd)
	flags.registerFresh(cmd)
	flags.registerRehearse(cmd)
	flags.registerFewTasks(cmd)
	a.output.registerJSON(cmd)
	return cmd
}

func (a *app) preview(ctx context.Context, draft *plan.Draft, flags *workerFlags) (*preview, error) {
	b, err := a.backend(ctx)
	if err != nil {
		return nil, err
	}
	if err := draft.ShipArms(ctx, api.Store(b)); err != nil {
		return nil, err
	}
	p := &preview{Notes: map[string][]string{}, Remarks: draft.Remarks}
	for _, s := range draft.Plan.Suites {
		notes := append(undecided(s), askedNotes(s)...)
		if suites.Named(s.Suite).NamesAbsent { // faults in a truth file are best fixed before the run
			notes = s.Notes
		}
		if len(notes) > 0 {
			p.Notes[s.Name] = notes
		}
	}
	here, ok := b.(*api.Service)
	if !ok {
		p.Previewed, err = api.Preview.Call(ctx, b, api.Proposal{Plan: draft.Plan})
		return p, err
	}
	runner, err := a.local.Runner(ctx, here.Ledger, flags.Options)
	if err != nil {
		return nil, err
	}
	probes := map[string]*proto.Probe{}
	for digest, toolset := range plan.Toolsets(draft.Plan) {
		paid := toolset.Paid()
		toolset.Rehearsal = toolset.Arm.Agent != nil // which finds the same tools, and asks for no key
		probes[digest] = runner.Probe(ctx, toolset)
		if !paid {
			continue
		}
		if probes[digest].Endpoint, err = gateway.ProviderOf(toolset.Arm.Agent).Endpoint(); err != nil {
			return nil, err
		}
	}
	p.Previewed, err = here.Preview(ctx, plan.Identity(draft.Plan), draft.Plan, probes, flags.Slots)
	return p, err
}

// askedNotes say what the tasks would be asked with.
func askedNotes(s *proto.Suite) []string {
	var asked results.Asked
	for _, t := range s.Tasks {
		if t.Skip == nil {
			asked.Add(s, t)
		}
	}
	return asked.Notes()
}

// addMeasuredTime goes by the corpus's verify_seconds where no earlier run says how long verifying takes.
func (p *preview) addMeasuredTime(draft *plan.Draft) {
	if p.Forecast == nil {
		return
	}
	for _, s := range draft.Plan.Suites {
		var seconds []float64
		for _, t := range s.Tasks {
			if measured := draft.Change(t.Repo.Name, t.Id).VerifySeconds; measured > 0 && t.Skip == nil {
				seconds = append(seconds, measured)
			}
		}
		p.Forecast.AddMeasured(s.Name, seconds, p.Counts)
	}
}

// undecided describes what a suite's verifications will decide.
func undecided(s *proto.Suite) (notes []string) {
	quota, usable := int(s.Quota), 0
	for _, t := range s.Tasks {
		if t.Skip == nil {
			usable++
		}
	}
	switch {
	case quota > usable:
		notes = append(notes, fmt.Sprintf("shortfall: it asks for %s, and only %s can be verified; the run stops before any edit",
			term.Count(quota, "task"), term.Count(usable, "candidate")))
	case quota > 0:
		notes = append(notes, fmt.Sprintf("it verifies up to %d of them, in seeded order, until it has %s; "+
			"the jobs above assume no reject, and each adds a verify job", usable, term.Count(quota, "task")))
	case s.NewApi != "":
		notes = append(notes, "the jobs of a task that verification rejects will be skipped")
	}
	if s.Margin > 0 {
		notes = append(notes, fmt.Sprintf("its verdicts count a loss of under %v points as none", s.Margin))
	}
	if quota > 0 && len(s.Arms) > 0 {
		notes = append(notes, fmt.Sprintf("at most %s follow, each with its grading",
			term.Count(min(quota, usable)*len(s.Arms)*int(s.Rollouts), "edit")))
	}
	if s.NewApi == proto.NewAPIExclude {
		notes = append(notes, "tasks that turn out to be new-api will be left out")
	}
	if m := s.Minimums; m != nil {
		var wanted []string
		if m.VerifiedTasks > 0 {
			wanted = append(wanted, term.Count(int(m.VerifiedTasks), "verified task"))
		}
		if m.SemanticRepos > 0 {
			wanted = append(wanted, fmt.Sprintf("a semantic %s index of %s (one more job a repo)",
				m.Tool.Name, term.Count(int(m.SemanticRepos), "repo")))
		}
		below := "refuses before any edit"
		if m.ReducedScope {
			below = "is labelled reduced-scope"
		}
		notes = append(notes, fmt.Sprintf("without %s, the run %s", strings.Join(wanted, " and "), below))
	}
	return notes
}

func (p *preview) print(planned *proto.Plan) {
	fmt.Printf("%s · %s: %d to run, %d reused, %d skipped\n",
		term.Line(p.Name), term.Count(p.Jobs.Planned, "job"), p.Jobs.Left(), p.Jobs.Scored, p.Jobs.Skipped)
	if p.Continues != "" {
		fmt.Printf("It continues run %s, whose scored jobs count as reused here.\n", p.Continues)
	}
	if len(p.Unprobed) > 0 {
		fmt.Printf("No running worker has looked for %s yet, so their jobs count as to run, though some may be reused or skipped.\n",
			term.Line(strings.Join(p.Unprobed, ", ")))
	}
	if planned.PaidArm() != nil {
		fmt.Printf("It calls the model, on a budget of $%.2f that also counts the rollouts that it reuses.\n", planned.Budget.Usd)
	}
	fmt.Println()
	printCounts(p.Counts, []any{"to run", "reused", "skipped"}, func(t ledger.Tally) []any { return []any{t.Left(), t.Scored, t.Skipped} })
	fmt.Println()
	for _, s := range planned.Suites {
		repos := map[string]bool{}
		for _, t := range s.Tasks {
			repos[t.Repo.Name] = true
		}
		noun := "task"
		if s.Quota > 0 {
			noun = "candidate"
		}
		fmt.Printf("  %s: %s in %s\n", term.Line(s.Name), term.Count(len(s.Tasks), noun), term.Count(len(repos), "repo"))
		for _, note := range slices.Concat(p.Notes[s.Name], p.Remarks[s.Name]) {
			fmt.Println("    " + term.Line(note))
		}
		for _, arm := range s.Arms {
			if version := p.SuiteVersions[s.Name][arm.Name]; version != "" {
				fmt.Printf("    %s: %s\n", term.Line(arm.Name), term.Line(version))
			} else if !arm.Versioned() {
				fmt.Printf("    %s has no version:, so every run measures it anew\n", term.Line(arm.Name))
			}
		}
	}
	if p.Forecast != nil {
		fmt.Println("\nForecast")
		for _, line := range p.Forecast.Lines {
			fmt.Println("  " + term.Line(line))
		}
	}
	for _, warning := range p.Warnings {
		fmt.Println("\nWarning: " + term.Line(warning))
	}
}

// sayRemarks tells whoever runs a sweep without a look at its plan what is worth knowing about its agents.
func (a *app) sayRemarks(draft *plan.Draft) {
	for _, s := range draft.Plan.Suites {
		for _, remark := range draft.Remarks[s.Name] {
			a.sayf("%s: %s", s.Name, remark)
		}
	}
}

// forewarn says the warnings of a paid plan's preview, with this machine's probes or, without any, the fleet's.
func (a *app) forewarn(ctx context.Context, p *proto.Plan, probes map[string]*proto.Probe) error {
	b, err := a.backend(ctx)
	if err != nil || p.PaidArm() == nil {
		return err
	}
	var previewed *api.Previewed
	if here, ok := b.(*api.Service); ok && probes != nil {
		previewed, err = here.Preview(ctx, plan.Identity(p), p, probes, 1)
	} else {
		previewed, err = api.Preview.Call(ctx, b, api.Proposal{Plan: p})
	}
	if err != nil {
		return err
	}
	for _, warning := range previewed.Warnings {
		a.say("warning: " + warning)
	}
	return nil
}

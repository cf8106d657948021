package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"assay/internal/ledger"
	"assay/internal/term"
	"assay/orchestrator/plan"
	"assay/proto"
)

// Outlook is what submitting a plan would lead to.
type Outlook struct {
	ledger.Outlook
	// Continues is the unfinished run that would be continued, if there is one.
	Continues string
	// Warnings say what paid work would be left behind.
	Warnings []string
}

// Foresee returns a plan's outlook, given what a worker found for its toolsets.
func Foresee(ctx context.Context, l *ledger.Ledger, pool string, p *proto.Plan, probes map[string]*proto.Probe) (o Outlook, err error) {
	unfinished, err := l.Unfinished(ctx, pool, plan.Identity(p))
	if err != nil {
		return o, err
	}
	var offers []ledger.Offer
	for digest, probe := range probes {
		offers = append(offers, ledger.Offer{Toolset: digest, Probe: probe})
	}
	busy := false
	for _, run := range unfinished {
		outdated, err := outdatedTool(ctx, l.ToolsetStore, run, offers)
		if err != nil {
			return o, err
		} else if outdated == "" {
			o.Continues, busy = run.ID, run.Workers > 0 && run.State == ledger.RunActive
			break
		}
		account, err := l.Account(ctx, run.ID)
		if err != nil {
			return o, err
		} else if account.Spent > 0 {
			o.Warnings = append(o.Warnings, fmt.Sprintf("A new run takes the place of the unfinished run %s, which has spent $%.2f, because %s.",
				run.ID, account.Spent, outdated))
		}
	}
	switch {
	case busy: // a preview would delay the jobs that it locks
		o.Outlook, err = l.Outlook(ctx, o.Continues)
	case o.Continues != "":
		o.Outlook, err = l.PreviewContinued(ctx, o.Continues, probes)
	default:
		var run ledger.NewRun
		run, err = newRun(ctx, l, l.Reader, plan.Outline(p))
		if err == nil {
			o.Outlook, err = l.Preview(ctx, run, probes)
		}
	}
	if err != nil {
		return o, err
	}
	return o, o.warnOfUnused()
}

// Preview returns the run that [Foresee] would continue, and its counts.
//
// Deprecated: Use [Foresee].
func Preview(
	ctx context.Context, l *ledger.Ledger, pool string, p *proto.Plan, probes map[string]*proto.Probe,
) (string, []ledger.Count, error) {
	o, err := Foresee(ctx, l, pool, p, probes)
	return o.Continues, o.Counts, err
}

// warnOfUnused adds a warning for each change of tools that keeps paid rollouts from being reused.
func (o *Outlook) warnOfUnused() error {
	var changes []string
	sums := map[string]ledger.Unused{}
	for _, u := range o.Unused {
		was, errWas := proto.Decode[proto.Probe](u.Was)
		now, errNow := proto.Decode[proto.Probe](u.Now)
		toolset, err := proto.Decode[proto.Toolset](u.Toolset)
		if err := errors.Join(errWas, errNow, err); err != nil {
			return err
		}
		change := changeOfTools(was, now, toolset)
		if !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
		sums[change] = ledger.Unused{Rollouts: sums[change].Rollouts + u.Rollouts, USD: sums[change].USD + u.USD}
	}
	for _, change := range changes {
		o.Warnings = append(o.Warnings, fmt.Sprintf("This pays again for %s of this sweep, which cost $%.2f, only because %s.",
			term.Count(sums[change].Rollouts, "stored rollout"), sums[change].USD, change))
	}
	return nil
}

// changeOfTools says how two probes differ, and how to get the earlier one back.
func changeOfTools(was, now *proto.Probe, toolset *proto.Toolset) string {
	const keep = ". To reuse what is stored, "
	switch {
	case was.Sandbox != now.Sandbox:
		return fmt.Sprintf("the sandbox has changed from %s to %s"+keep+"pass --sandbox %[1]s", was.Sandbox, now.Sandbox)
	case was.Image != now.Image && toolset.Image != "":
		return fmt.Sprintf("the image %s has changed"+keep+"run `docker tag %.19s %[1]s`", toolset.Image, was.Image)
	case was.Image != now.Image:
		return fmt.Sprintf("the job image has changed"+keep+"set ASSAY_IMAGE=%.19s where the jobs run", was.Image)
	case was.Version != now.Version:
		return fmt.Sprintf("%s is now %s"+keep+"install the earlier version", cmp.Or(was.Version, "the tool"), now.Version)
	}
	return fmt.Sprintf("the .NET SDK has changed from %s to %s"+keep+"install the earlier version", was.Dotnet, now.Dotnet)
}

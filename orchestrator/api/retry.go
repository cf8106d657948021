package api

import (
	"context"
	"fmt"
	"slices"

	"assay/internal/ledger"
	"assay/proto"
)

// KeptArm is an arm that a retry runs as it was when its run began, although its author may have changed it since.
type KeptArm struct {
	Arm string `json:"arm"`
	// NewerRun is the sweep's newest run, if the arm has other files or settings there.
	NewerRun string `json:"newer_run,omitempty"`
}

// KeptArms lists what a retry would not bring up to date.
var KeptArms = define("GET /runs/{run}/kept", "List a run's arms that have stored files, or that a newer run has changed",
	ofRun(func(ctx context.Context, s *Service, run ledger.Run, _ RunRef) ([]KeptArm, error) {
		newest, err := s.Ledger.FindRun(ctx, run.Name)
		if err != nil {
			return nil, err
		}
		own, err := s.arms(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		newer, err := s.arms(ctx, newest.ID)
		kept := []KeptArm{}
		for _, arm := range own {
			named := func(other *proto.Arm) bool { return other.Name == arm.Name }
			same := func(other *proto.Arm) bool {
				return (&proto.Toolset{Arm: other}).Digest() == (&proto.Toolset{Arm: arm}).Digest()
			}
			switch {
			case slices.ContainsFunc(kept, func(k KeptArm) bool { return k.Arm == arm.Name }):
			case newest.Rehearsal == run.Rehearsal && slices.ContainsFunc(newer, named) && !slices.ContainsFunc(newer, same):
				kept = append(kept, KeptArm{arm.Name, newest.ID})
			case arm.Files != "" || len(arm.Agent.GetSkills())+len(arm.Agent.GetPlugins()) > 0:
				kept = append(kept, KeptArm{Arm: arm.Name})
			}
		}
		return kept, err
	}))

func (s *Service) arms(ctx context.Context, run string) (arms []*proto.Arm, err error) {
	p, err := s.Ledger.Plan(ctx, run)
	for _, suite := range p.GetSuites() {
		arms = append(arms, suite.Arms...)
	}
	return arms, err
}

// RetryNotes says what a retry of some arms' jobs does that a user may not expect. The command and the dashboard both show it.
func RetryNotes(run ledger.Run, kept []KeptArm, arms []string) (notes []string) {
	switch {
	case run.State == ledger.RunActive && run.Workers == 0:
		notes = append(notes, "The run was interrupted, so a retry also continues its other unfinished jobs.")
	case run.State == ledger.RunPaused, run.State == ledger.RunCancelled:
		notes = append(notes, fmt.Sprintf("A retry runs no other job, and the run is then %s again. Resume it to run the rest.", run.State))
	}
	for _, k := range kept {
		switch {
		case !slices.Contains(arms, k.Arm):
		case k.NewerRun != "":
			notes = append(notes, fmt.Sprintf("A retry uses the old files and settings of %s. Run %s has newer ones.", k.Arm, k.NewerRun))
		default:
			notes = append(notes, fmt.Sprintf("A retry uses the files that %s had when this run began. "+
				"If you have changed them, repeat `assay run SWEEP`: it starts a new run, and reuses the results that still apply.", k.Arm))
		}
	}
	return notes
}

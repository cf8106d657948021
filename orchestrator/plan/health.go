package plan

import (
	"cmp"
	"context"
	"fmt"

	"assay/internal/ledger"
	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/proto"
)

// health restores, builds and tests each repository's pinned commit, and has each arm index it.
var health = definition{
	question: "retrieval",
	kinds:    []string{proto.KindCommand, proto.KindMCP},
	settings: func(_ *sweep.Suite, s *proto.Suite) { s.Tree = sweep.TreePinned },
	tasks: func(_ context.Context, r *repository, _ *sweep.Suite, _ *proto.Suite) ([]*proto.Task, error) {
		t := &proto.Task{Id: fmt.Sprintf("%s@%.10s", r.Repo.Name, cmp.Or(r.Pinned, r.Repo.Commit)), Repo: r.proto, Commit: r.Pinned}
		if r.Pinned == "" {
			t.Skip = r.lacksPin()
		}
		return []*proto.Task{t}, nil
	},
	finish: func(context.Context, *repository, *sweep.Suite, *proto.Task) error { return nil },
	jobs: func(d *drafter) {
		d.add(job{step: proto.StepHealth, tool: oracle, dotnet: true, unprompted: true, scope: ledger.ScopeAny})
		for arm, rollout := range d.cells() {
			if rollout == 1 {
				d.addIndex(arm, arm)
			}
		}
	},
}

// addIndex drafts the job that has a tool index the task's tree, for an arm's scorecard or for none.
func (d *drafter) addIndex(arm, tool *proto.Arm) {
	d.add(job{step: proto.StepIndex, arm: arm, rollout: 1, tool: tool, dotnet: true, unprompted: true, scope: reuseOf(tool)})
}

// addMinimums gives the sweep's minimums to each suite that asks for edits.
func (d *Draft) addMinimums() (err error) {
	given, at := d.sweep.Minimums, strict.Place{"minimums"}
	if given == nil {
		return nil
	}
	least := &proto.Minimums{VerifiedTasks: given.VerifiedTasks, SemanticRepos: given.SemanticRepos, ReducedScope: given.Below == sweep.BelowReducedScope}
	if least.SemanticRepos > 0 {
		if least.Tool, err = d.arm(cmp.Or(given.Tool, "fuse"), nil, health, at.In("tool")); err != nil {
			return err
		}
	}
	err = d.sweep.Doc.Errorf(at, "minimums hold for loop suites, and the sweep has none; remove them")
	for _, s := range d.Plan.Suites {
		if s.NewApi == "" {
			continue
		}
		if s.Quota > 0 && s.Quota < max(least.VerifiedTasks, least.SemanticRepos) {
			return d.sweep.Doc.Errorf(at, "suite %s stops verifying at tasks: %d, so it could never meet these minimums; raise tasks, or lower them", s.Name, s.Quota)
		}
		s.Minimums, err = least, nil
	}
	return err
}

package suites

import (
	"cmp"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"assay/internal/ledger"
	"assay/proto"
)

// Job is a job as a suite describes it.
type Job struct {
	Step string
	// Arm is the arm whose scorecard the job belongs to; nil for a preparing job.
	Arm     *proto.Arm
	Rollout int
	// Tool runs the job, if that is not the arm.
	Tool *proto.Arm
	// Dotnet says that it builds, so it follows the repository's recipe, and needs the SDK if that does.
	Dotnet bool
	// Unprompted keeps the query, the suite's settings and the rollout's number out of the key.
	Unprompted bool
	// Inputs are what decides the answer besides the task's tree and query, the settings and the tool.
	Inputs     []string
	Scope      string
	Needs      []int
	ReadsNeeds bool
}

// Expansion is a plan being turned into jobs.
type Expansion struct {
	Plan     *proto.Plan
	Toolsets map[string]*proto.Toolset
	digests  map[tooling]digests
}

// tooling is what tells a run's toolsets apart.
type tooling struct {
	arm    *proto.Arm
	image  string
	dotnet bool
}

// digests identify an arm's toolset, and the arm alone.
type digests struct{ toolset, arm string }

// NewExpansion begins to turn a plan into jobs.
func NewExpansion(p *proto.Plan) *Expansion {
	return &Expansion{Plan: p, Toolsets: map[string]*proto.Toolset{}, digests: map[tooling]digests{}}
}

func (x *Expansion) digestsOf(key tooling) digests {
	if _, ok := x.digests[key]; !ok {
		t := &proto.Toolset{
			Arm: key.arm, Sandbox: x.Plan.Sandbox, Image: key.image, Dotnet: key.dotnet, Rehearsal: x.Plan.Rehearsal && key.arm.Agent != nil,
		}
		x.digests[key] = digests{t.Digest(), (&proto.Toolset{Arm: key.arm}).Digest()}
		x.Toolsets[t.Digest()] = t
	}
	return x.digests[key]
}

// Drafter collects the jobs of one task.
type Drafter struct {
	*Expansion
	Suite *proto.Suite
	ledger.TaskDraft
}

// Cells yields the task's arms for each rollout in turn, each time in a seeded random order.
func (d *Drafter) Cells() iter.Seq2[*proto.Arm, int] {
	return func(yield func(*proto.Arm, int) bool) {
		arms := slices.DeleteFunc(slices.Clone(d.Suite.Arms), func(a *proto.Arm) bool { return slices.Contains(d.Task.WithoutArms, a.Name) })
		stream, _ := strconv.ParseUint(proto.Hash(d.Suite.Name, d.Task.Id)[:16], 16, 64)
		random := rand.New(rand.NewPCG(d.Plan.Seed, stream))
		for rollout := 1; rollout <= int(d.Suite.Rollouts); rollout++ {
			random.Shuffle(len(arms), func(i, j int) { arms[i], arms[j] = arms[j], arms[i] })
			for _, arm := range arms {
				if !yield(arm, rollout) {
					return
				}
			}
		}
	}
}

// Add drafts a job and returns the number by which later ones need it.
func (d *Drafter) Add(j Job) int {
	runs, repo := cmp.Or(j.Tool, j.Arm), d.Task.Repo
	tool := d.digestsOf(tooling{runs, cmp.Or(runs.Image, repo.GetImage()), j.Dotnet && repo.GetRecipe().UsesSDK()})
	rollout, query, settings := j.Rollout, d.Task.Query, d.Suite.Settings
	if j.Unprompted {
		rollout, query, settings = 0, "", nil
	}
	// The sandbox and the image reach the key through the probe, so asking for the default by name changes nothing.
	parts := []string{j.Step, fmt.Sprint(proto.OwnVersions[j.Step], rollout), tool.arm, d.Task.Commit, query,
		fmt.Sprint(repo.GetName(), repo.GetExtensions()), string(proto.Encode(settings))}
	if j.Dotnet {
		parts = append(parts, string(proto.Encode(repo.GetRecipe())))
	}
	// A verdict on an edit needs no reader's version, since one that cannot be read is lost and so never reused.
	if runs.Kind == proto.KindMCP && d.Task.Proposal == nil {
		parts = append(parts, fmt.Sprint("mcp reader ", proto.OwnVersions[proto.ReaderMCP]))
	}
	if nth := d.Task.Twins[runs.Name]; nth > 0 && runs == j.Arm {
		parts = append(parts, fmt.Sprint("twin ", nth))
	}
	switch {
	case d.Plan.Rehearsal && j.Step != proto.StepVerify: // no subject has a part in a verification
		j.Scope = ledger.ScopeNone
	case runs.Agent != nil:
		j.Scope = ledger.SweepScope(d.Plan.Name)
	case runs == j.Arm && strings.HasPrefix(d.Plan.Name, ledger.TryPrefix): // a try always runs its arm, but need not verify or grade anew
		j.Scope = ledger.ScopeNone
	}
	d.Jobs = append(d.Jobs, ledger.Draft{
		Step: j.Step, Arm: j.Arm.GetName(), Rollout: j.Rollout, Toolset: tool.toolset,
		Needs: j.Needs, ReadsNeeds: j.ReadsNeeds, Scope: j.Scope, Stem: proto.Hash(append(parts, j.Inputs...)...),
	})
	return d.Stored + len(d.Jobs) - 1
}

// Ask drafts the job in which an arm answers.
func (d *Drafter) Ask(step string, arm *proto.Arm, rollout int, inputs ...string) int {
	return d.Add(Job{Step: step, Arm: arm, Rollout: rollout, Dotnet: d.Restores(arm), Inputs: inputs, Scope: ReuseOf(arm)})
}

// AskAll drafts that job for each arm and rollout.
func (d *Drafter) AskAll(step string, inputs ...string) {
	for arm, rollout := range d.Cells() {
		d.Ask(step, arm, rollout, inputs...)
	}
}

var oracle = &proto.Arm{Name: proto.KindOracle, Kind: proto.KindOracle}

// AddOracle drafts a job that builds or tests to find the truth, with the oracle unless it names a tool. Any run may reuse it.
func (d *Drafter) AddOracle(j Job) int {
	j.Tool, j.Dotnet, j.Unprompted, j.Scope = cmp.Or(j.Tool, oracle), true, true, ledger.ScopeAny
	return d.Add(j)
}

// Restores reports whether the tree is restored for an arm, which is of no use to one that runs no program.
func (d *Drafter) Restores(arm *proto.Arm) bool {
	return d.Suite.Settings.GetRestore() && slices.Contains(append([]string{proto.KindCommand, proto.KindMCP}, proto.AgentKinds...), arm.Kind)
}

// ReuseOf says who may reuse the outcomes of an arm that calls no model.
func ReuseOf(arm *proto.Arm) string {
	if arm.Versioned() {
		return ledger.ScopeAny
	}
	return ledger.ScopeNone
}

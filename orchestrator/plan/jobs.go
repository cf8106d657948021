package plan

import (
	"cmp"
	"fmt"
	"iter"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/ledger"
	"assay/proto"
)

// job is a job as a suite describes it.
type job struct {
	step string
	// arm is the arm whose scorecard the job belongs to; nil for a preparing job.
	arm     *proto.Arm
	rollout int
	// tool runs the job, if that is not the arm.
	tool *proto.Arm
	// dotnet says that it builds, so it follows the repository's recipe, and needs the SDK if that does.
	dotnet bool
	// unprompted keeps the query, the suite's settings and the rollout's number out of the key.
	unprompted bool
	// inputs are what decides the answer besides the task's tree and query, the settings and the tool.
	inputs     []string
	scope      string
	needs      []int
	readsNeeds bool
}

// expansion is a plan being turned into jobs.
type expansion struct {
	plan     *proto.Plan
	toolsets map[string]*proto.Toolset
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

func newExpansion(p *proto.Plan) *expansion {
	return &expansion{plan: p, toolsets: map[string]*proto.Toolset{}, digests: map[tooling]digests{}}
}

func (x *expansion) digestsOf(key tooling) digests {
	if _, ok := x.digests[key]; !ok {
		t := &proto.Toolset{Arm: key.arm, Sandbox: x.plan.Sandbox, Image: key.image, Dotnet: key.dotnet, Rehearsal: x.plan.Rehearsal && key.arm.Agent != nil}
		x.digests[key] = digests{t.Digest(), (&proto.Toolset{Arm: key.arm}).Digest()}
		x.toolsets[t.Digest()] = t
	}
	return x.digests[key]
}

// drafter collects the jobs of one task.
type drafter struct {
	*expansion
	suite *proto.Suite
	ledger.TaskDraft
}

// cells yields the task's arms for each rollout in turn, each time in a seeded random order.
func (d *drafter) cells() iter.Seq2[*proto.Arm, int] {
	return func(yield func(*proto.Arm, int) bool) {
		arms := slices.DeleteFunc(slices.Clone(d.suite.Arms), func(a *proto.Arm) bool { return slices.Contains(d.Task.WithoutArms, a.Name) })
		stream, _ := strconv.ParseUint(proto.Hash(d.suite.Name, d.Task.Id)[:16], 16, 64)
		random := rand.New(rand.NewPCG(d.plan.Seed, stream))
		for rollout := 1; rollout <= int(d.suite.Rollouts); rollout++ {
			random.Shuffle(len(arms), func(i, j int) { arms[i], arms[j] = arms[j], arms[i] })
			for _, arm := range arms {
				if !yield(arm, rollout) {
					return
				}
			}
		}
	}
}

// add drafts a job and returns the number by which later ones need it.
func (d *drafter) add(j job) int {
	runs, repo := cmp.Or(j.tool, j.arm), d.Task.Repo
	tool := d.digestsOf(tooling{runs, cmp.Or(runs.Image, repo.GetImage()), j.dotnet && repo.GetRecipe().UsesSDK()})
	rollout, query, settings := j.rollout, d.Task.Query, d.suite.Settings
	if j.unprompted {
		rollout, query, settings = 0, "", nil
	}
	// The sandbox and the image reach the key through the probe, so asking for the default by name changes nothing.
	parts := []string{j.step, fmt.Sprint(proto.OwnVersions[j.step], rollout), tool.arm, d.Task.Commit, query,
		fmt.Sprint(repo.GetName(), repo.GetExtensions()), string(proto.Encode(settings))}
	if j.dotnet {
		parts = append(parts, string(proto.Encode(repo.GetRecipe())))
	}
	// A verdict on an edit needs no reader's version, since one that cannot be read is lost and so never reused.
	if runs.Kind == proto.KindMCP && d.Task.Proposal == nil {
		parts = append(parts, fmt.Sprint("mcp reader ", proto.OwnVersions[proto.ReaderMCP]))
	}
	if twin := d.Task.Twins[runs.Name]; twin > 0 && runs == j.arm {
		parts = append(parts, fmt.Sprint("twin ", twin))
	}
	switch {
	case d.plan.Rehearsal && j.step != proto.StepVerify: // no subject has a part in a verification
		j.scope = ledger.ScopeNone
	case runs.Agent != nil:
		j.scope = ledger.SweepScope(d.plan.Name)
	case runs == j.arm && strings.HasPrefix(d.plan.Name, ledger.TryPrefix): // a try always runs its arm, but need not verify or grade anew
		j.scope = ledger.ScopeNone
	}
	d.Jobs = append(d.Jobs, ledger.Draft{
		Step: j.step, Arm: j.arm.GetName(), Rollout: j.rollout, Toolset: tool.toolset,
		Needs: j.needs, ReadsNeeds: j.readsNeeds, Scope: j.scope, Stem: proto.Hash(append(parts, j.inputs...)...),
	})
	return d.Stored + len(d.Jobs) - 1
}

// Start returns what a new run begins with: the plan to store, its first work, and the suites that
// will grow. Tasks that took longest before, by the times given, come first.
func Start(p *proto.Plan, times map[string]time.Duration) (stored *proto.Plan, work ledger.Work, open []int) {
	stored = withoutTasks(p)
	x := newExpansion(p)
	var drafts []iter.Seq[ledger.TaskDraft]
	next := 0
	for n, suite := range p.Suites {
		def := definitions[suite.Suite]
		if def.grow != nil && (def.jobs == nil || gated(p) || suite.Sampling != nil) {
			stored.Suites[n].Tasks = suite.Tasks
			open = append(open, n)
			continue
		}
		// Times within a factor of two count as equal, which keeps the seeded order among like tasks.
		size := func(t *proto.Task) int { return bits.Len64(uint64(times[t.Id] / (100 * time.Millisecond))) }
		tasks := slices.SortedStableFunc(slices.Values(suite.Tasks), func(a, b *proto.Task) int { return cmp.Compare(size(b), size(a)) })
		first := next
		next += len(tasks)
		drafts = append(drafts, func(yield func(ledger.TaskDraft) bool) {
			for i, t := range tasks {
				d := drafter{x, suite, ledger.TaskDraft{N: first + i, Suite: n, Task: t}}
				if def.jobs(&d); len(d.Jobs) > 0 && !yield(d.TaskDraft) {
					return
				}
			}
		})
	}
	return stored, ledger.Work{Toolsets: x.toolsets, Tasks: func(yield func(ledger.TaskDraft) bool) {
		for _, suite := range drafts {
			for d := range suite {
				if !yield(d) {
					return
				}
			}
		}
	}}, open
}

// withoutTasks copies a plan but for its tasks, which can be many.
func withoutTasks(p *proto.Plan) *proto.Plan {
	tasks := make([][]*proto.Task, len(p.Suites))
	for i, s := range p.Suites {
		tasks[i], s.Tasks = s.Tasks, nil
	}
	bare := proto.Clone(p)
	for i, s := range p.Suites {
		s.Tasks = tasks[i]
	}
	return bare
}

// Toolsets returns the toolsets of a plan's [Outline], by digest.
func Toolsets(p *proto.Plan) map[string]*proto.Toolset {
	_, work, _ := Start(Outline(p), nil)
	for range work.Tasks { // drafting the jobs is what collects their toolsets
	}
	return work.Toolsets
}

// Identity is equal for two plans that ask the same questions in the same way, so that the second
// continues the first's run. The budget, the priority and the sweep's wording are no part of it.
func Identity(p *proto.Plan) string {
	bare := withoutTasks(p)
	bare.Sweep, bare.Budget, bare.Priority, bare.Attempts, bare.AssayVersion = "", nil, 0, 0, ""
	parts := []string{string(proto.Encode(bare))}
	for _, s := range p.Suites {
		for _, t := range s.Tasks {
			t = proto.Clone(t)
			t.Repo.Id, t.Repo.Url, t.Repo.Bundle, t.Repo.Submodules = "", "", "", nil // where it is kept is not what is asked
			parts = append(parts, proto.Hash(proto.Encode(t)))
		}
	}
	return proto.Hash(parts...)[:32]
}

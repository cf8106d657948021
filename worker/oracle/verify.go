package oracle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/proto"
	"assay/worker/dotnet"
	"assay/worker/trx"
)

// runsPerSide is how many runs must agree, on the real change and at base.
const runsPerSide = 3

// Verify says whether the job's change is red at base and green after it, and what must pass.
func Verify(ctx context.Context, sdk *dotnet.SDK) (*proto.Outcome, error) {
	c, err := readChange(ctx, sdk)
	if err != nil {
		return nil, err
	}
	defer c.release()
	return dotnet.InItsLanguage(ctx, sdk, c.head, func() (*proto.Outcome, bool, error) {
		c.reset() // each try has a new bench
		v := &verifier{change: c}
		o, err := v.outcome(ctx)
		return o, v.refused && o.GetBlocks() != nil, err
	})
}

func (v *verifier) outcome(ctx context.Context) (o *proto.Outcome, err error) {
	o = &proto.Outcome{Class: proto.Class_CLASS_SCORED}
	o.Verification, o.Blocks, err = v.verify(ctx)
	if errors.Is(err, dotnet.ErrNoRestore) {
		o.Blocks, v.unsure = &proto.Skip{Reason: proto.RejectNoRestore, Detail: err.Error()}, true
	} else if err != nil {
		return nil, err
	}
	// Without an image, nothing in the key says which of a test command's packages are installed.
	v.unsure = v.unsure || (o.Blocks != nil && v.command() != nil && v.sdk.Attempt.Job.Probe.Image == "")
	o.TimedOut = v.unsure
	if o.Blocks != nil {
		return o, nil
	}
	o.Verification.Language = v.sdk.Language
	o.Labels = map[string]string{proto.LabelNewAPI: map[bool]string{true: "yes", false: "no"}[o.Verification.NewApi]}
	o.Digest = v.digest(o.Verification)
	o.Verification.LeftOut = leftOut(v.instance(), v.gold)
	if len(o.Verification.LeftOut) > 0 {
		o.Detail = "grading leaves out " + term.Count(len(o.Verification.LeftOut), "listed test")
	}
	sources, err := v.testSources(ctx)
	for _, project := range o.Verification.Projects {
		if slices.Contains(v.unrun, project.Path) && v.instance() == nil {
			keepOwn(project, sources)
		}
	}
	return o, err
}

// digest is in the keys of paid rollouts, so it has only what could be told to a subject or stand for that: not which tests
// are the change's own, nor their suites, nor the parts of a test that does not pass as a whole.
func (v *verifier) digest(found *proto.Verification) string {
	found = proto.Clone(found)
	for i, project := range found.Projects {
		byName := map[string]*proto.ExpectedTest{}
		for _, test := range project.Expected {
			if origin, ok := v.gold[i].origins[test.Name]; ok {
				test.Name = origin.Plain()
			} else if trx.Whole(test.Name) != test.Name {
				continue
			}
			if other := byName[test.Name]; other != nil {
				test.Cases, test.FailToPass = test.Cases+other.Cases, test.FailToPass || other.FailToPass
			}
			byName[test.Name] = test
		}
		project.Expected = slices.SortedFunc(maps.Values(byName), func(a, b *proto.ExpectedTest) int { return cmp.Compare(a.Name, b.Name) })
	}
	return proto.Hash(v.base.Commit, v.head.Commit, string(proto.Encode(found)))
}

type verifier struct {
	*change
	// gold has what the projects that can grade did on the real change.
	gold []*side
	// unsure says that a time limit or the network had a say, so that another run must ask again.
	unsure bool
	// refused says that the compiler refused a project of the real change.
	refused bool
	// unrun has the projects that do not compile at base, or crash there.
	unrun []string
}

func reject(reason, format string, args ...any) *proto.Skip {
	return &proto.Skip{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

func (v *verifier) verify(ctx context.Context) (*proto.Verification, *proto.Skip, error) {
	projects := v.projects()
	if named := v.task.Repo.Recipe.GetProjects(); len(projects) == 0 && len(named) > 0 {
		return nil, reject(proto.RejectNoTests, "the real change has none of the recipe's projects: %s", strings.Join(named, ", ")), nil
	} else if len(v.candidates(projects)) == 0 {
		return nil, reject(proto.RejectNoTests,
			"the change touches no test project; a recipe's projects: can name one, and its test: any other command"), nil
	}
	if err := v.restore(ctx, projects, v.instance() != nil || v.command() != nil); err != nil {
		return nil, nil, err
	}
	b, err := v.realBench(ctx, projects)
	if err != nil {
		return nil, nil, err
	}
	defer b.Close()
	b.KeepCompiler = true
	after, why, err := v.after(ctx, b, v.candidates(projects))
	if err != nil || len(after) == 0 {
		return nil, why, err
	}
	before, err := v.startedBench(ctx, nil, nil)
	if err != nil {
		return nil, nil, err
	}
	defer before.Close()
	// Where only code differs and base is not built yet, it is built over the real change's build, which compiles only what that touches.
	if v.prebuilt == nil && !v.sdk.CleanBuilds && v.command() == nil && v.packages[0].Key == v.packages[1].Key {
		err = b.Take(before, slices.DeleteFunc(slices.Collect(maps.Keys(v.changed)), v.isGold))
		before, v.built = b, true
	} else {
		err = b.Stop()
	}
	if err != nil {
		return nil, nil, err
	}
	var pairs []pair
	for _, gold := range after {
		base, err := v.observe(ctx, before, gold.Project, gold.Framework)
		if err != nil {
			return nil, nil, err
		}
		if crashes, _ := base.broken(); crashes == len(base.runs) {
			v.unrun = append(v.unrun, gold.Project)
		}
		pairs = append(pairs, pair{base, gold})
	}
	v.gold = after
	found, blocks := compare(pairs)
	if blocks.GetReason() == proto.RejectGreenAtBase {
		if v.instance() != nil {
			return nil, cmp.Or(unproven(v.instance(), after, nil), blocks), nil
		}
		own, err := v.failingOwnTest(ctx, after)
		return nil, cmp.Or(why, own, blocks), err
	}
	if blocks == nil {
		blocks = unproven(v.instance(), after, found)
	}
	if blocks != nil {
		return nil, blocks, nil
	}
	return found, nil, nil
}

// candidates are the projects to try. An instance's tests may lie in one that its change does not touch.
func (v *verifier) candidates(touched []string) []string {
	if v.command() != nil {
		return []string{commandProject}
	} else if v.instance() == nil {
		return touched
	}
	others := slices.DeleteFunc(v.head.TestProjects(v.task.Repo.Recipe), func(p string) bool { return slices.Contains(touched, p) })
	return slices.Concat(touched, others)
}

// after observes the projects on the real change, and returns those that can grade. It also says
// what was wrong with the first that cannot.
func (v *verifier) after(ctx context.Context, b *dotnet.Bench, projects []string) (usable []*side, why *proto.Skip, err error) {
	sums, err := v.goldSums(b)
	if err != nil {
		return nil, nil, err
	}
	python, err := v.readDocstrings(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, project := range projects {
		if v.instance() != nil && len(unreported(v.instance(), usable)) == 0 {
			break
		}
		gold, err := v.observe(ctx, b, project, "")
		if err == nil {
			gold.sources, err = intact(b, gold.Build, sums)
		}
		if err != nil {
			return nil, nil, err
		}
		v.refused = v.refused || dotnet.Refused(gold.Detail)
		gold.keepListed(v.instance(), python)
		if unusable := gold.unusable(); unusable != nil {
			v.sdk.Attempt.Logf("%s", unusable.Detail)
			if v.instance() == nil || unusable.Reason != proto.RejectNoTests {
				why = cmp.Or(why, unusable)
			}
			if len(gold.only) > 0 { // the instance cannot do without this project
				return nil, cmp.Or(unmetBy(gold), unusable), nil
			}
		} else if len(gold.runs) > 0 {
			usable = append(usable, gold)
		}
	}
	if v.instance() != nil {
		if blocks := unmet(v.instance(), usable, why); blocks != nil {
			return nil, blocks, nil
		}
		why = nil
	}
	if len(usable) == 0 && why == nil {
		why = reject(proto.RejectNoTests, "no tests that can run here are in %s", strings.Join(projects, ", "))
	}
	return usable, why, nil
}

// observe builds a project once and runs its tests, if it has any, as often as must agree.
func (v *verifier) observe(ctx context.Context, b *dotnet.Bench, project, framework string) (*side, error) {
	build, hasTests, err := v.build(ctx, b, project, framework)
	if err != nil {
		return nil, err
	}
	s := &side{Build: build}
	v.unsure = v.unsure || build.Failure == proto.FailureTimeout || build.Failure == proto.FailureRestore
	for hasTests && len(s.runs) < runsPerSide {
		run, err := v.test(ctx, b, build)
		if err != nil {
			return nil, err
		}
		s.add(run)
		v.unsure = v.unsure || run.TimedOut
	}
	return s, nil
}

// failingOwnTest tells a change whose own test fails on it from one whose tests all pass without it.
func (v *verifier) failingOwnTest(ctx context.Context, after []*side) (*proto.Skip, error) {
	var added strings.Builder
	wanted := func(file string) bool { return v.changed[file] && v.isGold(file) }
	if err := v.sdk.Read(ctx, v.head, wanted, func(_, text string) { added.WriteString(text) }); err != nil {
		return nil, err
	}
	for _, gold := range after {
		for _, name := range gold.names() {
			if t := gold.parts[0][name]; t.Failed > 0 && strings.Contains(added.String(), trx.Whole(name[strings.LastIndexByte(name, '.')+1:])) {
				return reject(proto.RejectRedOnGold, "no test goes from red to green, and %s fails on the real change: %s", name, t.Message), nil
			}
		}
	}
	return nil, nil
}

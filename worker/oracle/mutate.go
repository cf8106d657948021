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
	"assay/worker/attempt"
	"assay/worker/dotnet"
	"assay/worker/roslyn"
)

// labelled is an edit with what the compiler says of it.
type labelled struct {
	Family   string
	Edit     *proto.Splice
	Projects []string
	Errors   []string
	InFile   bool `json:"in_file"`
}

type mutated struct {
	Curated, Mutants []labelled
	LeftOut          []string `json:"left_out"`
}

// Mutate builds the job's commit, and yields a task for each mutant and curated edit, labelled by the compiler.
// Projects that do not build are left out, and the outcome's detail says so.
func Mutate(ctx context.Context, sdk *dotnet.SDK) (*proto.Outcome, error) {
	task := sdk.Attempt.Job.Task
	tree, err := sdk.Tree(ctx, task.Commit)
	if err != nil {
		return nil, err
	}
	packages, err := sdk.Restore(ctx, tree, nil)
	if err != nil {
		return nil, attempt.Classify(err, ReasonRestore)
	}
	defer packages.Release()
	return dotnet.InItsLanguage(ctx, sdk, tree, func() (*proto.Outcome, bool, error) {
		o, failed, err := mutate(ctx, sdk, packages)
		refused := slices.ContainsFunc(failed, func(b *dotnet.Build) bool { return dotnet.Refused(b.Detail) })
		return o, refused && o.GetBlocks() != nil, err
	})
}

// mutate also returns the builds that failed.
func mutate(ctx context.Context, sdk *dotnet.SDK, packages *dotnet.Packages) (*proto.Outcome, []*dotnet.Build, error) {
	task, tree := sdk.Attempt.Job.Task, packages.Tree
	b, err := sdk.Bench(ctx, task.Commit, packages)
	if err != nil {
		return nil, nil, err
	}
	defer b.Close()
	sources, err := storedSources(ctx, sdk, packages)
	if err == nil {
		err = errors.Join(dotnet.Lay(b.Work(), sources), dotnet.Lay(b.Work(), packages.Adapted))
	}
	if err != nil {
		return nil, nil, err
	}
	failed, err := b.BuildAll(ctx, tree)
	if err != nil {
		return nil, nil, err
	}
	var found mutated
	if b.CompiledAny() {
		found, err = label(ctx, sdk, b, slices.Sorted(maps.Keys(sources)))
		if err != nil {
			return nil, nil, err
		}
	}
	o := &proto.Outcome{Class: proto.Class_CLASS_SCORED, Tasks: found.tasks(task)}
	for _, t := range o.Tasks {
		t.Proposal.Language = sdk.Language
	}
	for _, build := range failed {
		found.LeftOut = append(found.LeftOut, build.Project+": "+build.Detail)
		// The feeds and the machine of the moment have a say in these, so a later run tries again.
		o.TimedOut = o.TimedOut || build.Failure == proto.FailureTimeout || build.Failure == proto.FailureRestore
	}
	if len(found.LeftOut) > 0 {
		sdk.Attempt.Logf("left out:\n%s", strings.Join(found.LeftOut, "\n"))
		o.Detail = proto.Text(fmt.Sprintf("%s left out, as %s", term.Count(len(found.LeftOut), "project"), term.Brief(found.LeftOut[0], 300)))
	}
	if len(o.Tasks) == 0 {
		o.Blocks = &proto.Skip{
			Reason: proto.ReasonTaskInvalid, Detail: task.Repo.Name + " yields no mutant: " + cmp.Or(o.Detail, "no C# project has code to mutate"),
		}
	}
	return o, failed, nil
}

// storedSources returns the C# files as git stores them, which is what a splice counts in. A checkout may convert their line ends.
func storedSources(ctx context.Context, sdk *dotnet.SDK, packages *dotnet.Packages) (map[string]dotnet.File, error) {
	wanted := func(file string) bool {
		_, adapted := packages.Adapted[file]
		return !adapted && proto.HasExtension(file, []string{".cs"})
	}
	sources := map[string]dotnet.File{}
	return sources, sdk.Read(ctx, packages.Tree, wanted, func(file, text string) {
		sources[file] = dotnet.File{Data: []byte(text), Mode: 0o644}
	})
}

func label(ctx context.Context, sdk *dotnet.SDK, b *dotnet.Bench, files []string) (found mutated, err error) {
	job := sdk.Attempt.Job
	helper, err := roslyn.Open(ctx, sdk.Sandbox, job.Probe, sdk.Workspaces)
	if err != nil {
		return found, err
	}
	defer helper.Release()
	box, err := b.BoxWith(ctx, helper.Mount())
	if err != nil {
		return found, err
	}
	m := job.Task.Mutation
	var curated [][]*proto.Splice
	for _, name := range slices.Sorted(maps.Keys(m.Curated)) {
		curated = append(curated, append([]*proto.Splice{m.Curated[name].Edit}, m.Curated[name].Given...))
	}
	request := map[string]any{
		"arguments": dotnet.ArgumentsFile, "files": files, "mutants": m.Mutants, "seed": m.Seed, "typos": m.Typos, "curated": curated,
	}
	err = helper.CallIn(ctx, box, "mutate", request, &found)
	return found, err
}

func (found mutated) tasks(of *proto.Task) (tasks []*proto.Task) {
	names := slices.Sorted(maps.Keys(of.Mutation.Curated))
	for i, l := range found.Curated {
		t := l.task(of, names[i])
		t.Proposal.Given, tasks = of.Mutation.Curated[names[i]].Given, append(tasks, t)
	}
	for _, l := range found.Mutants {
		tasks = append(tasks, l.task(of, fmt.Sprintf("%s-%.12s", l.Family, proto.Hash(proto.Encode(l.Edit)))))
	}
	return tasks
}

// task keeps all that tells the verdict to the id, the labels and the truth, none of which a subject sees.
func (l labelled) task(of *proto.Task, name string) *proto.Task {
	t := &proto.Task{
		Id: of.Repo.Name + "/" + name, Query: l.Edit.File, Proposal: &proto.Proposal{Edit: l.Edit, Projects: l.Projects},
		Truth:  &proto.Truth{Verdict: &proto.Verdict{Word: proto.VerdictBroken, Ids: l.Errors}},
		Labels: map[string]string{proto.LabelFamily: l.Family},
	}
	switch {
	case len(l.Projects) == 0:
		t.Truth, t.Skip = nil, &proto.Skip{Reason: proto.ReasonTaskInvalid, Detail: "no project that builds compiles " + l.Edit.File}
	case of.Mutation.Typos:
		t.Labels[proto.LabelDiagnostic] = l.Errors[0]
	case l.InFile:
		t.Labels[proto.LabelClass] = proto.ClassBreaking
	case len(l.Errors) > 0:
		t.Labels[proto.LabelClass] = proto.ClassCrossFile
	default:
		t.Labels[proto.LabelClass], t.Truth.Verdict.Word = proto.ClassNeutral, proto.VerdictClean
	}
	return t
}

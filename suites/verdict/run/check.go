// Package run has the steps that workers run for the verdict suites.
package run

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"assay/internal/git"
	"assay/proto"
	"assay/worker/arm"
	"assay/worker/attempt"
	"assay/worker/dotnet"
	"assay/worker/oracle"
	"assay/worker/roslyn"
	"assay/worker/sandbox"
	"assay/worker/step"
)

// Steps are by name.
var Steps = map[string]step.Func{
	proto.StepMutate: step.WithSDK(oracle.Mutate),
	proto.StepCheck:  check,
	proto.StepJudge:  buildRepair,
}

// mutant is a job's proposed edit on its tree.
type mutant struct {
	*proto.Proposal
	sdk  *dotnet.SDK
	tree *dotnet.Tree
	// originals are the files that it touches, as the commit has them.
	originals map[string][]byte
}

func readMutant(ctx context.Context, w *step.Worker, a *attempt.Attempt) (*mutant, error) {
	task := a.Job.Task
	if task.Proposal == nil {
		return nil, attempt.Skipped("not-asked", "the mutants of %s came after the run had chosen its tasks; run the sweep again", task.Repo.Name)
	}
	sdk, err := w.SDK(a)
	if err != nil {
		return nil, err
	}
	p := &mutant{Proposal: task.Proposal, sdk: sdk, originals: map[string][]byte{}}
	mirror, err := w.Workspaces.Mirror(ctx, task.Repo, task.Commit)
	if err == nil {
		p.tree, err = dotnet.ReadTree(ctx, mirror, task.Commit)
	}
	if err != nil {
		return nil, attempt.Classify(err, "checkout-failed")
	}
	touched := slices.DeleteFunc(slices.Clone(p.tree.Files), func(e git.Entry) bool {
		return e.Path != p.Edit.File && !slices.ContainsFunc(p.Given, func(s *proto.Splice) bool { return s.File == e.Path })
	})
	return p, mirror.Read(ctx, touched, func(e git.Entry, data []byte) { p.originals[e.Path] = slices.Clone(data) })
}

func (p *mutant) before(s *proto.Splice) string { return proto.WithoutBOM(p.originals[s.File]) }
func (p *mutant) after(s *proto.Splice) string  { return s.Apply(p.before(s)) }

// check asks an arm whether an edit compiles.
func check(ctx context.Context, w *step.Worker, a *attempt.Attempt) (*proto.Outcome, error) {
	p, err := readMutant(ctx, w, a)
	if err != nil {
		return nil, err
	}
	before, edit := p.before(p.Edit), p.Edit
	a.Keep("edit", fmt.Appendf(nil, "%s:%d\n- %q\n+ %q\n",
		edit.File, 1+strings.Count(before[:edit.Start], "\n"), before[edit.Start:][:edit.Length], edit.Text))
	o, err := askVerdict(ctx, w, p, p.after(edit))
	if errors.Is(err, arm.ErrIndexTimeout) {
		o, err = arm.IndexTimedOut(&proto.Outcome{Verdict: &proto.Verdict{Word: proto.VerdictAbstain}}, err), nil
	}
	if err == nil {
		o.Digest = proto.Hash(proto.Encode(o.Verdict.Repair))
	}
	return o, err
}

var wholeWord = regexp.MustCompile(`[\pL\pN\pM\p{Pc}]+`)

// buildRepair applies the repair that a check suggested, if it did, and has the result built.
func buildRepair(ctx context.Context, w *step.Worker, a *attempt.Attempt) (*proto.Outcome, error) {
	repair := a.Job.Needs[proto.StepCheck].GetVerdict().GetRepair()
	if repair == nil {
		return &proto.Outcome{Class: proto.Class_CLASS_SCORED, Detail: "no repair was suggested"}, nil
	}
	p, err := readMutant(ctx, w, a)
	if err != nil {
		return nil, err
	}
	repaired := wholeWord.ReplaceAllStringFunc(p.after(p.Edit), func(name string) string {
		if name == repair.From {
			return repair.To
		}
		return name
	})
	if repaired == p.before(p.Edit) {
		return &proto.Outcome{Class: proto.Class_CLASS_SCORED, Detail: "the repair gives back the file that was built before it was mutated",
			Verdict: &proto.Verdict{Word: proto.VerdictClean}}, nil
	}
	o, err := askVerdict(ctx, w, p, repaired)
	if err == nil && o.Verdict.Word == proto.VerdictAbstain {
		return nil, attempt.Lost("build-failed", "the build of the repaired file ended without the compiler's word")
	}
	return o, err
}

// askVerdict puts a file's content to the job's tool, in the session that the proposals on its tree share.
func askVerdict(ctx context.Context, w *step.Worker, p *mutant, content string) (*proto.Outcome, error) {
	a := p.sdk.Attempt
	packages, err := p.sdk.Restore(ctx, p.tree, nil)
	if err != nil {
		return nil, attempt.Classify(err, oracle.ReasonRestore)
	}
	helper, err := roslyn.Open(ctx, p.sdk.Sandbox, a.Job.Probe, w.Workspaces)
	if err != nil {
		packages.Release()
		return nil, err
	}
	// A new session keeps both for as long as it lives.
	release := func() { packages.Release(); helper.Release() }
	defer func() { release() }()
	given := map[string]dotnet.File{}
	for _, s := range p.Given {
		given[s.File] = dotnet.File{Data: []byte(p.after(s)), Mode: 0o644}
	}
	environment := arm.Environment{
		// With the toolset in the key, arms that share an index do not take each other's folder at every job.
		Key:    proto.Hash(packages.Key, a.Job.Toolset.Digest(), string(proto.Encode(&proto.Proposal{Given: p.Given}))),
		Shared: true,
		Mounts: []sandbox.Mount{packages.Mount(), helper.Mount()},
		Env: func(box sandbox.Box, dir sandbox.Dir) map[string]string {
			env := packages.Env(box, dir)
			env["ASSAY_ROSLYN"] = helper.Path(box)
			return env
		},
		Surround: func(dir sandbox.Dir) (func(), error) {
			tidy, err := dotnet.Surround(dir)
			kept := release
			release = func() {}
			return func() { tidy(); kept() }, err
		},
		Prepare: func(ctx context.Context, dir sandbox.Dir) error {
			return errors.Join(packages.Prepare(ctx, dir), dotnet.Lay(dir.Work(), given))
		},
	}
	return w.OnCheckout(ctx, a, environment, func(s *arm.Session) (*proto.Outcome, error) {
		return s.Check(ctx, a, p.originals[p.Edit.File], content)
	})
}

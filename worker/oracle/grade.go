package oracle

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/dotnet"
	"assay/worker/trx"
	"assay/worker/workspace"
)

// Grade applies the edit that the job needs to a clean checkout, lays the gold tests over it and runs them.
// The real change grades cleanly, so whatever goes wrong under the edit is the edit's failure.
func Grade(ctx context.Context, sdk *dotnet.SDK) (*proto.Outcome, error) {
	needs := sdk.Attempt.Job.Needs
	want, edit := needs[proto.StepVerify].GetVerification(), needs[proto.StepEdit]
	if len(want.GetProjects()) == 0 || edit == nil {
		return nil, errors.New("a bug in assay: the job lacks its verification or its edit")
	}
	c, err := readChange(ctx, sdk)
	if err != nil {
		return nil, err
	}
	defer c.release()
	if err := c.findListed(ctx, edit.Edit.GetFiles()); err != nil {
		return nil, err
	}
	o := &proto.Outcome{Class: proto.Class_CLASS_SCORED, Grade: new(proto.Grade)}
	for _, project := range want.Projects {
		o.Grade.Expected += int32(len(project.Expected))
	}
	for _, file := range edit.Edit.GetFiles() {
		if c.isGold(file) {
			o.Grade.EditedTests = append(o.Grade.EditedTests, file)
		} else if dotnet.IsBuildFile(file) {
			o.Grade.EditedBuildFiles = append(o.Grade.EditedBuildFiles, file)
		}
	}
	err = c.grade(ctx, want, edit, o)
	if bad := new(workspace.EditError); errors.As(err, &bad) {
		o.Grade.Failure, o.Detail = proto.FailurePatch, bad.Reason
	} else if errors.Is(err, dotnet.ErrNoRestore) { // with the network, and before the edit had a say
		return nil, attempt.Classify(err, ReasonRestore)
	} else if err != nil {
		return nil, err
	}
	o.Grade.Passed, o.TimedOut = o.Grade.Failure == "", o.Grade.Failure == proto.FailureTimeout
	return o, nil
}

// ReasonRestore loses a job whose commit did not restore before any edit.
const ReasonRestore = proto.ReasonRestore

func (c *change) grade(ctx context.Context, want *proto.Verification, edit *proto.Outcome, o *proto.Outcome) error {
	id, kept := edit.Artifacts[proto.ArtifactPatch]
	if !kept {
		return &workspace.EditError{Reason: edit.Detail}
	}
	var patch bytes.Buffer
	if err := c.sdk.Workspaces.Blobs.CopyBlob(ctx, id, &patch); err != nil {
		return fmt.Errorf("read the patch: %w", err)
	}
	// An edited project file may refer to any package that the subject could restore.
	all := len(o.Grade.EditedBuildFiles) > 0 || c.instance() != nil
	if err := c.restore(ctx, projectPaths(want), all); err != nil {
		return err
	}
	if base, err := c.prebuild(ctx, projectPaths(want), edit.Edit.GetFiles()); err != nil {
		return err
	} else if base != nil {
		base.Close()
	}
	b, err := c.startedBench(ctx, patch.Bytes(), edit.Edit.GetFiles())
	if err != nil {
		return err
	}
	defer b.Close()
	var sums map[string]string
	if len(o.Grade.EditedBuildFiles) > 0 {
		sums, err = c.goldSums(b)
		if err != nil {
			return err
		}
	}
	for _, project := range want.Projects {
		grade, detail, err := c.gradeProject(ctx, b, project, sums)
		if err != nil {
			return err
		}
		o.Grade.ExpectedPassed += grade.ExpectedPassed
		o.Grade.Failed = append(o.Grade.Failed, grade.Failed...)
		if o.Grade.Failure == "" && !grade.Passed {
			o.Grade.Failure, o.Detail = grade.Failure, project.Path+": "+detail
		}
	}
	return nil
}

// gradeProject builds and tests one project. With sums, it first makes sure that the tests are the real change's.
func (c *change) gradeProject(
	ctx context.Context, b *dotnet.Bench, project *proto.TestProject, sums map[string]string,
) (*proto.Grade, string, error) {
	build, _, err := c.build(ctx, b, project.Path, project.Framework)
	switch {
	case err != nil:
		return nil, "", err
	case build.Failure != "":
		return &proto.Grade{Failure: build.Failure}, build.Detail, nil
	case build.Framework == "" && c.command() == nil:
		return &proto.Grade{Failure: proto.FailureCompile}, "it has no framework that runs here", nil
	}
	if sums != nil {
		kept, err := intact(b, build, sums)
		if err != nil {
			return nil, "", err
		}
		if i := slices.IndexFunc(project.Sources, func(file string) bool { return !slices.Contains(kept, file) }); i >= 0 {
			return &proto.Grade{Failure: proto.FailureMissing}, "the edit's build files leave out or rewrite " + project.Sources[i], nil
		}
	}
	run, err := c.test(ctx, b, build)
	if err != nil {
		return nil, "", err
	}
	grade := run.Grade(project)
	if run.Broken() != "" {
		return grade, describe(grade.Failure, run), nil
	}
	if c.instance() == nil { // which is graded as SWE-bench grades it
		err = excuseFlaky(project, grade, func(failed *proto.TestProject) (trx.Run, error) {
			c.sdk.Attempt.Logf("only tests that are not the change's own failed (%d), so the tests run again", len(failed.Expected))
			return c.test(ctx, b, build)
		})
		if err != nil {
			return nil, "", err
		} else if grade.Passed {
			return grade, "", nil
		}
	}
	return grade, fmt.Sprintf("%d of %d expected tests passed, with exit status %d", grade.ExpectedPassed, grade.Expected, run.Exit), nil
}

// describe says how a run that did not reach its end stopped.
func describe(failure string, run trx.Run) string {
	switch failure {
	case proto.FailureTimeout:
		return "the tests did not end in time"
	case proto.FailureCrash:
		return "the test host crashed: " + cmp.Or(run.Aborted, fmt.Sprint("exit status ", run.Exit))
	}
	return "the tests left no report: " + cmp.Or(run.Unreadable, fmt.Sprint("exit status ", run.Exit))
}

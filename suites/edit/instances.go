package edit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/suites"
)

// loopTasks makes a task of each change. That of a SWE-bench instance has the instance's tests.
func loopTasks(ctx context.Context, r *suites.Repository, e *sweep.Suite, s *proto.Suite) ([]*proto.Task, error) {
	tasks, err := suites.ChangeTasks(ctx, r, e, s)
	if err != nil {
		return nil, err
	}
	for _, t := range tasks {
		c := r.Change(t.Id)
		t.Change.Instance = c.Instance
		for _, f := range c.Files {
			t.ChangedFiles = append(t.ChangedFiles, proto.Text(cmp.Or(f.Old, f.New)))
		}
		switch {
		case c.Faulty:
			t.Skip.Reason = proto.ReasonTaskInvalid
		case c.Instance == nil || t.Skip != nil:
		case len(c.Instance.FailToPass) == 0:
			t.Skip = &proto.Skip{Reason: proto.RejectNoTests, Detail: "the instance's FAIL_TO_PASS is empty"}
		case t.Query == "":
			t.Skip = &proto.Skip{Reason: proto.RejectNoSignal, Detail: "the instance's problem_statement is empty"}
		}
	}
	return tasks, nil
}

// realChange is all that the oracle knows of a task's change, for keys.
func realChange(t *proto.Task) []string {
	if t.Change.Instance == nil {
		return []string{t.Change.Head}
	}
	return []string{t.Change.Head, string(proto.Encode(t.Change.Instance))}
}

// wordForAnyLanguage takes .NET out of the default prompt of a suite that has another language.
func wordForAnyLanguage(_ *sweep.Suite, s *proto.Suite) {
	if !slices.ContainsFunc(s.Tasks, func(t *proto.Task) bool { return !t.Repo.GetRecipe().UsesSDK() }) {
		return
	}
	for _, arm := range s.Arms {
		if arm.Agent.GetPrompt() == loopAgent.Prompt {
			arm.Agent.Prompt = strings.NewReplacer(".NET ", "", "restored", "installed", "compiles", "runs").Replace(arm.Agent.Prompt)
		}
	}
}

// Package retrieval has the suites that ask which files matter: localize, ranking, search, agent and review.
package retrieval

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"slices"

	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/score"
	"assay/suites"
)

//go:embed arms metrics.yaml
var files embed.FS

var metrics = score.Declare(files)

// The built-in arms of those who search, and of agents that may read what they find.
var (
	Arms      = &sweep.ArmSet{Name: "retrieval", Files: files, Checked: true}
	AgentArms = &sweep.ArmSet{Name: "agent", Files: files, Placeholders: proto.NeedleSubjects}
)

// Suites are the definitions.
var Suites = []suites.Definition{localize, ranking, search, agentSuite(), review, peers}

// peers is a comparison that Fuse's harness makes. Assay only imports its results.
var peers = suites.Definition{
	Name: "peers", Internal: true, Imported: imported, Arms: Arms, Kinds: Kinds, Settings: retrievalSettings,
	Resolve: func(s *sweep.Sweep, e *sweep.Suite, _ *proto.Suite) error {
		return s.Doc.Errorf(e.Place.In("suite"), "the results of this suite can only be imported; to compare tools, use localize")
	},
}

var localize = ofChanges("localize", "Which files does this change touch, given its title?", allFiles, func() score.Scorer {
	return filesScorer("recall", "precision", "f1", "mrr", "tokens", "latency_ms")
})

var ranking = ofChanges("ranking", "How high does a tool rank the files of a change, tests aside?", withoutTests, func() score.Scorer {
	return filesScorer("mrr", "recall_at_1", "recall_at_5", "recall_at_10", "latency_ms")
})

// Kinds are the kinds of arm that can search.
var Kinds = append([]string{proto.KindCommand, proto.KindMCP, proto.KindGrep, proto.KindBM25}, proto.AgentKinds...)

// ofChanges defines a suite that asks for the files of a change, given its title.
func ofChanges(name, about string, truth func([]string) []string, scorer func() score.Scorer) suites.Definition {
	return suites.Definition{
		Name:     name,
		About:    about,
		Scorer:   func(s *proto.Suite) score.Scorer { return ranked(s, scorer()) },
		Arms:     Arms,
		Imported: imported,
		Kinds:    Kinds,
		Agent: searching(
			"Find the source files that must be edited for this change to the repository in the working directory:\n\n{{query}}\n\n" +
				"Search with your tools, and edit nothing. End with the paths of at most {{limit}} files, one a line, the likeliest first."),
		Keys: []string{"tree", "candidates", "token_budget", "keep_absent", "query", "model", "prompt", "restore"},
		Settings: func(e *sweep.Suite, s *proto.Suite) {
			s.Tree = cmp.Or(e.Tree, sweep.TreeBase)
			retrievalSettings(e, s)
			if s.Tree != sweep.TreeBase {
				s.Notes = append(s.Notes, fmt.Sprintf("The %s tree already contains the change, which helps every arm.", s.Tree))
			}
			if e.KeepAbsent {
				s.Notes = append(s.Notes, "The truth keeps files that are not in the tree, which no arm can find.")
			}
		},
		Resolve:   suites.ResolveQuery,
		Tasks:     suites.ChangeTasks,
		PerChange: true,
		Finish: func(ctx context.Context, r *suites.Repository, e *sweep.Suite, t *proto.Task) error {
			return setTruth(ctx, r, e, t, truth)
		},
		Jobs: func(d *suites.Drafter) { d.AskAll(proto.StepRetrieve) },
	}
}

// retrievalSettings fills in what does not depend on where the queries come from.
func retrievalSettings(e *sweep.Suite, s *proto.Suite) {
	s.Settings = &proto.Settings{Candidates: cmp.Or(e.Candidates, 20), TokenBudget: e.TokenBudget, Restore: e.Restore}
	if e.Restore {
		s.Notes = append(s.Notes, "Each tree's packages are restored before a tool indexes it, so a tool that builds can do so offline.")
	}
}

// setTruth names each changed file as the task's tree does. A file that is not in the tree cannot be
// found by any arm, so it is counted apart.
func setTruth(ctx context.Context, r *suites.Repository, e *sweep.Suite, t *proto.Task, pick func([]string) []string) error {
	tree, err := r.Tree(ctx, t.Commit)
	if err != nil {
		return err
	}
	var present, absent, all []string
	for _, f := range r.Change(t.Id).Files {
		name := f.New
		if t.Commit == t.Change.Base {
			name = f.Old
		}
		if tree.Has(name) {
			present = append(present, proto.Text(name))
		} else {
			name = f.Path()
			absent = append(absent, proto.Text(name))
		}
		all = append(all, proto.Text(name))
	}
	// Which files count is decided over the whole change: one that only creates source files is
	// not a question about the tests that it edits.
	counted := pick(slices.Concat(present, absent))
	uncounted := func(p string) bool { return !slices.Contains(counted, p) }
	t.Truth = &proto.Truth{Files: slices.DeleteFunc(present, uncounted), Absent: slices.DeleteFunc(absent, uncounted)}
	if e.KeepAbsent {
		t.Truth = &proto.Truth{Files: pick(all)}
	}
	if len(t.Truth.Files) == 0 {
		t.Skip = suites.Invalid("the tree has none of the change's source files, so there is nothing to find")
	}
	return nil
}

func allFiles(paths []string) []string { return paths }

// withoutTests leaves out the tests, unless there is nothing else.
func withoutTests(paths []string) []string {
	if code := slices.DeleteFunc(slices.Clone(paths), proto.IsTestPath); len(code) > 0 {
		return code
	}
	return paths
}

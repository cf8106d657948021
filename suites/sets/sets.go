// Package sets has the suites whose answer is a set: the edges of semantics, and the findings of a scanner.
package sets

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"

	"assay/corpus"
	"assay/internal/git"
	"assay/internal/sets"
	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/score"
	"assay/suites"
)

//go:embed arms metrics.yaml
var files embed.FS

var metrics = score.Declare(files)

// Suites are the definitions.
var Suites = []suites.Definition{semantics(), findings()}

// setSuite defines a suite that asks each repository's pinned tree for one set. Its truth is nil for a repository that has none.
func setSuite(name string, truth func(corpus.Sets, *sweep.Suite) *proto.Truth) suites.Definition {
	return suites.Definition{
		Name:       name,
		Arms:       &sweep.ArmSet{Name: name, Files: files, Placeholders: []string{"output"}},
		Breakdowns: []string{proto.LabelCategory},
		Kinds:      []string{proto.KindCommand, proto.KindMCP},
		Keys:       []string{"restore"},
		Settings: func(e *sweep.Suite, s *proto.Suite) {
			s.Tree, s.Settings = sweep.TreePinned, &proto.Settings{Restore: e.Restore}
		},
		Resolve: checkPatterns,
		Repos: func(e *sweep.Suite, selected []*corpus.Repo) ([]*corpus.Repo, error) {
			judged := slices.DeleteFunc(slices.Clone(selected), func(r *corpus.Repo) bool { return truth(r.Sets, e) == nil })
			if len(judged) > 0 && len(e.Repos)+len(e.Slice) == 0 {
				selected = judged
			}
			for i, r := range selected {
				if truth(r.Sets, e) != nil {
					selected[i] = r.Without(r.Sets.Files...)
				} else if name == proto.SuiteFindings {
					return nil, fmt.Errorf("repo %q has no expectations; give it findings: with their file in the manifest, or name that file as the "+
						"corpus", r.Name)
				}
			}
			if len(selected) == 0 {
				return nil, errors.New("the corpus has no repos")
			}
			return selected, nil
		},
		Tasks: func(_ context.Context, r *suites.Repository, e *sweep.Suite, _ *proto.Suite) ([]*proto.Task, error) {
			t := r.PinnedTask()
			t.Id, t.Truth = r.Repo.Name, cmp.Or(truth(r.Repo.Sets, e), new(proto.Truth))
			if category := r.Repo.Sets.Category; category != "" {
				t.Labels = map[string]string{proto.LabelCategory: category}
			}
			return []*proto.Task{t}, nil
		},
		Finish: checkExpectedFiles,
		Jobs:   func(d *suites.Drafter) { d.AskAll(name) },
	}
}

func semantics() suites.Definition {
	def := setSuite(proto.SuiteSemantics, func(s corpus.Sets, _ *sweep.Suite) *proto.Truth {
		if s.Edges == nil {
			return nil
		}
		return &proto.Truth{Edges: s.Edges}
	})
	def.About, def.Scorer = "Which edges, such as calls and registrations, does this code have?", semanticsScorer
	def.Summary = func(s *proto.Suite) suites.Summary {
		return &edgeSummary{suite: s, types: map[[2]string]*suites.EdgeType{}, withoutTruth: map[string]bool{}}
	}
	def.Kinds = append(def.Kinds, proto.KindSyntactic)
	return def
}

func findings() suites.Definition {
	def := setSuite(proto.SuiteFindings, func(s corpus.Sets, e *sweep.Suite) *proto.Truth {
		if s.Expectations == nil {
			return nil
		}
		return &proto.Truth{Findings: &proto.FindingTruth{
			Expectations: s.Expectations, Strict: e.Strict, IgnoreCwe: e.MatchCWE != nil && !*e.MatchCWE,
			LineTolerance: int32(*cmp.Or(e.LineTolerance, new(sweep.Lines(sets.DefaultLineTolerance)))),
		}}
	})
	def.About, def.Scorer = "Does a scanner report the known bugs, and leave the decoys alone?", findingsScorer
	def.Summary = func(s *proto.Suite) suites.Summary { return &findingSummary{suite: s} }
	def.Keys = append(def.Keys, "strict", "line_tolerance", "match_cwe")
	return def
}

// checkExpectedFiles skips a task that expects something of a file which no scanner is shown.
func checkExpectedFiles(ctx context.Context, r *suites.Repository, _ *sweep.Suite, t *proto.Task) error {
	for _, e := range t.Truth.GetFindings().GetExpectations() {
		tree, err := r.Tree(ctx, t.Commit)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(tree.Entries, func(file git.Entry) bool { return file.IsSubmodule() || proto.SameFile(file.Path, e.Path) }) {
			t.Skip = suites.Invalid(fmt.Sprintf("expectation %s is about %s, which is not in the tree", e.Id, e.Path))
			break
		}
	}
	return nil
}

// checkPatterns refuses an extract pattern that lacks the groups of the suite's answers.
func checkPatterns(sw *sweep.Sweep, _ *sweep.Suite, s *proto.Suite) error {
	for _, arm := range s.Arms {
		if _, err := sets.Pattern(s.Suite, arm.Extract); err != nil && arm.Extract != "" {
			return sw.Doc.Errorf(strict.Place{"arms", arm.Name, "extract"}, "%w", err)
		}
	}
	return nil
}

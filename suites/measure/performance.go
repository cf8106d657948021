package measure

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"assay/internal/git"
	"assay/internal/ledger"
	"assay/internal/strict"
	"assay/internal/term"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/score"
	"assay/results/stats"
	"assay/suites"
)

// performance times each arm's cold index and warm operations on a repository's pinned commit.
var performance = suites.Definition{
	Name:   "performance",
	About:  "How long do a cold index and warm operations take, and how much memory?",
	Arms:   &sweep.ArmSet{Name: "performance", Files: files, Placeholders: sweep.OperationPlaceholders, Timed: true},
	Scorer: performanceScorer,
	Kinds:  []string{proto.KindCommand, proto.KindMCP},
	Keys:   []string{"operations", "runs", "query", "symbol", "restore"},
	Settings: func(e *sweep.Suite, s *proto.Suite) {
		s.Tree, s.Rollouts = sweep.TreePinned, cmp.Or(e.Rollouts, 3)
		s.Settings = &proto.Settings{Candidates: 20, Restore: e.Restore}
	},
	Resolve: addOperations,
	Tasks:   suites.PinnedTask,
	Finish:  setSubjects,
	Jobs: func(d *suites.Drafter) {
		for arm, rollout := range d.Cells() {
			d.Add(suites.Job{Step: proto.StepMeasure, Arm: arm, Rollout: rollout, Dotnet: d.Restores(arm),
				Inputs: []string{d.Task.Subjects["file"], d.Task.Subjects["symbol"]}, Scope: ledger.ScopeNone})
		}
	},
}

// addOperations gives each arm those of its operations that the suite times.
func addOperations(s *sweep.Sweep, e *sweep.Suite, suite *proto.Suite) error {
	offered, known := make([]map[string]sweep.Operation, len(suite.Arms)), map[string]bool{}
	for i, arm := range suite.Arms {
		a, err := s.Arm(arm.Name, "performance", e.Place.In("arms", i))
		if err != nil {
			return err
		}
		offered[i] = map[string]sweep.Operation{}
		if len(a.Calls) > 0 {
			offered[i][proto.OperationQuery] = sweep.Operation{Calls: a.Calls}
		} else if a.Kind == proto.KindCommand && len(a.Run) > 0 {
			offered[i][proto.OperationQuery] = sweep.Operation{Run: a.Run}
		}
		maps.Copy(offered[i], a.Operations)
		for name := range offered[i] {
			known[name] = true
		}
	}
	names := e.Operations
	if names == nil {
		names = slices.Sorted(maps.Keys(known))
		if at := slices.Index(names, proto.OperationQuery); at > 0 {
			names = slices.Insert(slices.Delete(names, at, at+1), 0, proto.OperationQuery)
		}
	}
	for i, name := range names {
		if !known[name] {
			return s.Doc.Errorf(e.Place.In("operations", i), "no arm of this suite has an operation %q; %s",
				name, strict.Suggest(name, slices.Collect(maps.Keys(known))))
		}
	}
	runs := cmp.Or(e.Runs, 25)
	suite.Notes = append(suite.Notes,
		fmt.Sprintf("Each figure of a repo is the median of %s. A rollout indexes a fresh checkout, and then times "+
			"each operation in %s after a warm-up. A command's time includes its start.",
			term.Count(int(suite.Rollouts), "rollout"), term.Count(int(runs), "run")))
	for i, arm := range suite.Arms {
		var lacks []string
		for _, name := range names {
			op, has := offered[i][name]
			if !has {
				lacks = append(lacks, name)
				continue
			}
			asked, err := sweep.Arm{Run: op.Run, Calls: op.Calls}.Proto(name)
			if err != nil {
				return err
			}
			own := int32(suites.AtMost(int(runs), int(op.Runs)))
			arm.Operations = append(arm.Operations, &proto.Operation{
				Name: name, Run: asked.Run, Calls: asked.Calls, Expect: op.Expect, Edit: op.Edit, Runs: own,
			})
			if own < runs {
				suite.Notes = append(suite.Notes, fmt.Sprintf("%s of %s is timed in %s.", name, arm.Name, term.Count(int(own), "run")))
			}
		}
		if len(arm.Operations) == 0 {
			return s.Doc.Errorf(e.Place.In("arms", i),
				"arm %q has none of the suite's operations; give it one under operations:, or list one that it has: %s",
				arm.Name, strings.Join(slices.Sorted(maps.Keys(offered[i])), ", "))
		} else if len(lacks) > 0 {
			suite.Notes = append(suite.Notes, fmt.Sprintf("%s has no operation %s.", arm.Name, strings.Join(lacks, ", ")))
		}
	}
	return nil
}

var wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// setSubjects chooses what the operations are about: the largest source file that declares a type of its own
// name, and that name. Tests, and then files without such a type, serve only where there is nothing else.
func setSubjects(ctx context.Context, r *suites.Repository, e *sweep.Suite, t *proto.Task) error {
	tree, err := r.Tree(ctx, t.Commit)
	if err != nil || tree.Lacks != "" {
		return err
	}
	sources := slices.DeleteFunc(slices.Clone(tree.Entries), func(f git.Entry) bool {
		return !f.IsFile() || !proto.HasExtension(f.Path, t.Repo.Extensions)
	})
	if len(sources) == 0 {
		t.Skip = suites.Invalid("the tree has no source files; check extensions: in the corpus")
		return nil
	}
	var best []int
	err = r.Git.Read(ctx, sources, func(f git.Entry, data []byte) {
		name, _, _ := strings.Cut(proto.Text(path.Base(f.Path)), ".")
		rank := []int{0, 0, len(data)}
		if slices.ContainsFunc([]string{"class ", "struct ", "record ", "interface "}, func(kind string) bool {
			return strings.Contains(string(data), kind+name)
		}) {
			rank[0] = 1
		}
		if !proto.IsTestPath(f.Path) {
			rank[1] = 1
		}
		if slices.Compare(rank, best) > 0 {
			best, t.Subjects = rank, map[string]string{"file": proto.Text(f.Path), "symbol": cmp.Or(proto.Text(e.Symbol), name)}
		}
	})
	t.Query = cmp.Or(proto.Text(e.Query), strings.ToLower(wordStart.ReplaceAllString(t.Subjects["symbol"], "$1 $2")))
	return err
}

// performanceScorer has three metrics for each operation that an arm of the suite has.
func performanceScorer(suite *proto.Suite) score.Scorer {
	var operations []string
	var all score.Metrics
	for _, arm := range suite.Arms {
		for _, op := range arm.Operations {
			if !slices.Contains(operations, op.Name) {
				operations = append(operations, op.Name)
				all = append(all, metrics("*_p50_ms", "*_p95_ms", "*_peak_mb").For(op.Name)...)
			}
		}
	}
	all = append(all, metrics("index_ms", "index_peak_mb", "timeout_rate")...)
	return score.Scorer{Metrics: all, Headline: score.Names(all), Score: scorePerformance, Median: true,
		Reported: func(name string) bool {
			operation, key, _ := strings.Cut(name, ".")
			return key != "" && (operation == proto.OperationIndex || slices.Contains(operations, operation))
		}}
}

func scorePerformance(r score.Rollout) score.Scores {
	outcome := r.Steps[proto.StepMeasure]
	s := score.Scores{"timeout_rate": score.Is(outcome.GetTimedOut())}
	for _, t := range outcome.GetMeasurement().GetTimings() {
		if t.Name == proto.OperationIndex {
			s["index_ms"] = t.ElapsedMs[0]
		} else {
			elapsed := slices.Clone(t.ElapsedMs)
			s[t.Name+"_p50_ms"], s[t.Name+"_p95_ms"] = stats.Quantile(elapsed, 0.5), stats.Quantile(elapsed, 0.95)
		}
		if t.PeakBytes > 0 {
			s[t.Name+"_peak_mb"] = float64(t.PeakBytes) / (1 << 20)
		}
		for key, value := range t.Numbers {
			s[t.Name+"."+key] = value
		}
	}
	return s
}

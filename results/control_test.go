package results

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/score"
)

// answerer answers task i, whose truth is one file of the tree.
type answerer func(i int, tree []string, truth string) *proto.Outcome

// world is a suite over trees of some size.
type world struct {
	suite               string
	settings            *proto.Settings
	files, tasks, repos int
	// truth picks a task's file; by default they take turns.
	truth func(task int) int
}

func listing(tree []string, paths ...string) *proto.Outcome {
	found := &proto.Retrieval{Paths: paths, TreeFiles: int32(len(tree))}
	for i, p := range paths {
		if !slices.Contains(tree, p) {
			found.OutsideTree++
		}
		if i < proto.RankDepth {
			found.LeadingTokens = append(found.LeadingTokens, 100)
		}
	}
	return &proto.Outcome{Class: proto.Class_CLASS_SCORED, Retrieval: found}
}

func silent(_ int, tree []string, _ string) *proto.Outcome     { return listing(tree) }
func everything(_ int, tree []string, _ string) *proto.Outcome { return listing(tree, tree...) }
func right(_ int, tree []string, truth string) *proto.Outcome  { return listing(tree, truth) }

// fold returns the suite in which the arm "new" stands against "base".
func (w world) fold(base, arm answerer) Suite {
	suite := &proto.Suite{Suite: w.suite, Settings: w.settings, Arms: []*proto.Arm{{Name: "base"}, {Name: "new"}}}
	scorer, _ := score.For(suite)
	table, step := newTable(suite, scorer), proto.StepRetrieve
	if w.suite == proto.SuiteNeedle {
		step = proto.StepAnswer
	}
	tree := make([]string, w.files)
	for i := range tree {
		tree[i] = fmt.Sprintf("src/%03d.cs", i)
	}
	for i := range w.tasks {
		truth := []string{tree[i%w.files]}
		if w.truth != nil {
			truth[0] = tree[w.truth(i)]
		}
		task := &ledger.Task{Task: &proto.Task{
			Id: fmt.Sprint(i), Repo: &proto.Repo{Name: fmt.Sprint(i % w.repos)},
			Labels: map[string]string{proto.LabelType: proto.NeedleCallChain},
			Truth:  &proto.Truth{Files: truth, Needle: &proto.Needle{Wanted: truth}},
		}}
		for n, answer := range []answerer{base, arm} {
			task.Jobs = append(task.Jobs, ledger.Job{Step: step, Arm: suite.Arms[n].Name, Rollout: 1, Outcome: answer(i, tree, truth[0])})
		}
		table.add(ledger.Run{State: ledger.RunDone}, task)
	}
	return table.fold()
}

func (w world) conclude(base, arm answerer) *Conclusion {
	return w.fold(base, arm).Differences[0].Conclusion
}

func TestAnArmThatIgnoresTheQuestionIsNeverBetter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	blind := map[string]answerer{
		"every file": everything,
		"every file, shuffled": func(_ int, tree []string, _ string) *proto.Outcome {
			paths := slices.Clone(tree)
			random.Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
			return listing(tree, paths...)
		},
		"one file": func(_ int, tree []string, _ string) *proto.Outcome { return listing(tree, tree[0]) },
		"duplicates": func(_ int, tree []string, _ string) *proto.Outcome {
			return listing(tree, slices.Repeat(tree[:1], 30)...)
		},
		"folders": func(_ int, tree []string, _ string) *proto.Outcome { return listing(tree, "src") },
	}
	for _, suite := range []string{"localize", "ranking", "search", "agent", "review", "needle"} {
		for where, w := range map[string]world{
			"a large tree":                   {files: 200, tasks: 12, repos: 1, truth: func(i int) int { return 100 + 7*i }},
			"the first files of a tree":      {files: 200, tasks: 12, repos: 1},
			"a file that most tasks change":  {files: 200, tasks: 30, repos: 1, truth: func(i int) int { return max(0, i-24) }},
			"a tree smaller than candidates": {files: 8, tasks: 48, repos: 5, settings: &proto.Settings{Candidates: 500}},
			"one task in each small tree":    {files: 8, tasks: 48, repos: 48},
		} {
			w.suite = suite
			for name, arm := range blind {
				if c := w.conclude(silent, arm); c.Verdict != NotDecided {
					t.Errorf("%s, %s, %s: %s", suite, where, name, c.Sentence)
				}
			}
			if c := w.conclude(everything, silent); c.Verdict != NotDecided {
				t.Errorf("%s, %s, against every file: %s", suite, where, c.Sentence)
			}
			if c := w.conclude(silent, right); c.Verdict != Better {
				t.Errorf("%s, %s, the right file: %s", suite, where, c.Sentence)
			}
		}
	}
}

func TestLengthBuysNoVerdict(t *testing.T) {
	half := func(i int, tree []string, truth string) *proto.Outcome {
		return listing(tree, []string{truth}[:i%2]...)
	}
	padded := func(i int, tree []string, truth string) *proto.Outcome {
		return listing(tree, slices.Concat([]string{truth}[:i%2], tree)...)
	}
	if c := (world{suite: "localize", files: 7, tasks: 56, repos: 1}).conclude(half, padded); !c.Unearned || c.Verdict != NotDecided ||
		!strings.Contains(c.Sentence, "The lead of new does not count") {
		t.Errorf("a padded list: %+v", c)
	}
	fourth := func(_ int, tree []string, truth string) *proto.Outcome {
		return listing(tree, tree[197], tree[198], tree[199], truth)
	}
	for want, settings := range map[string]*proto.Settings{
		"new is better than base on ndcg_at_10: +43.1": {Candidates: 20},
		"new is better than base on ndcg_at_limit":     {Candidates: 4, TokenBudget: 400},
		"not decided on ndcg_at_limit: +0.0":           {Candidates: 3},
		"is not decided on ndcg_at_limit: +0.0":        {Candidates: 20, TokenBudget: 399},
	} {
		s := world{suite: "localize", settings: settings, files: 200, tasks: 12, repos: 1}.fold(silent, fourth)
		if d := s.Differences[0]; !strings.Contains(d.Conclusion.Sentence, want) || d.Metrics["recall"].Value != 1 {
			t.Errorf("with %v: %s", settings, d.Conclusion.Sentence)
		}
	}
}

func TestAFloodOrSilenceIsNotTheBetterScanner(t *testing.T) {
	bug := &proto.Expectation{Path: "a.cs", Line: 500}
	flood := make([]*proto.Finding, 1000)
	for i := range flood {
		flood[i] = &proto.Finding{Path: "a.cs", Line: int32(i + 1)}
	}
	for name, c := range map[string]struct {
		truth     []*proto.Expectation
		base, arm []*proto.Finding
		want      string
	}{
		"every line against nothing":   {[]*proto.Expectation{bug}, nil, flood, NotDecided},
		"every line against the bug":   {[]*proto.Expectation{bug}, flood[499:500], flood, Worse},
		"the bug against nothing":      {[]*proto.Expectation{bug}, nil, flood[499:500], Better},
		"silence, where all is decoys": {[]*proto.Expectation{{Path: "a.cs", Line: 1, Safe: true}}, flood[:1], nil, NotDecided},
	} {
		suite := &proto.Suite{Suite: proto.SuiteFindings, Arms: []*proto.Arm{{Name: "base"}, {Name: "new"}}}
		scorer, _ := score.For(suite)
		table := newTable(suite, scorer)
		for i := range 8 {
			truth := &proto.Truth{Findings: &proto.FindingTruth{Expectations: c.truth, LineTolerance: 5}}
			task := &ledger.Task{Task: &proto.Task{Id: fmt.Sprint(i), Repo: &proto.Repo{Name: fmt.Sprint(i)}, Truth: truth}}
			for n, findings := range [][]*proto.Finding{c.base, c.arm} {
				outcome := &proto.Outcome{Class: proto.Class_CLASS_SCORED, Set: &proto.SetAnswer{Findings: findings}}
				task.Jobs = append(task.Jobs, ledger.Job{Step: proto.SuiteFindings, Arm: suite.Arms[n].Name, Rollout: 1, Outcome: outcome})
			}
			table.add(ledger.Run{State: ledger.RunDone}, task)
		}
		if got := table.fold().Differences[0].Conclusion; got.Verdict != c.want {
			t.Errorf("%s: %s", name, got.Sentence)
		}
	}
}

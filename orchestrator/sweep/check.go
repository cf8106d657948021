package sweep

import (
	"cmp"
	"maps"
	"slices"

	"assay/internal/strict"
	"assay/proto"
)

// The trees that a task can be asked on.
const (
	TreeBase   = "base"
	TreeHead   = "head"
	TreePinned = "pinned"
)

func (s *Sweep) check() error {
	switch {
	case len(s.Corpus) == 0 && (len(s.Suites) == 0 || slices.ContainsFunc(s.Suites, func(e Suite) bool { return len(e.Corpus) == 0 })):
		return s.Doc.Errorf(strict.Place{"corpus"}, "a sweep needs corpus: with a manifest, a list of files, or builtin:libraries")
	case len(s.Suites) == 0:
		return s.Doc.Errorf(strict.Place{"suites"}, "a sweep needs suites: with at least one, such as {suite: localize, arms: [grep, bm25]}")
	}
	err := s.positive(nil, map[string]float64{"attempts": float64(s.Attempts)})
	if err == nil {
		err = s.positive(strict.Place{"budget"}, map[string]float64{"usd": s.Budget.USD, "per_rollout_usd": s.Budget.PerRolloutUSD})
	}
	if err == nil {
		err = cmp.Or(s.checkPrices(s.Prices, strict.Place{"prices"}), s.checkProviders(), s.checkAgents())
	}
	if err == nil && s.Minimums != nil {
		err = s.checkMinimums(s.Minimums, strict.Place{"minimums"})
	}
	for i := 0; err == nil && i < len(s.Suites); i++ {
		err = s.checkSuite(&s.Suites[i])
	}
	return err
}

func (s *Sweep) checkMinimums(m *Minimums, at strict.Place) error {
	below := []string{BelowRefuse, BelowReducedScope}
	switch {
	case m.VerifiedTasks == 0 && m.SemanticRepos == 0:
		return s.Doc.Errorf(at, "minimums needs verified_tasks: or semantic_repos: with a number above 0")
	case m.Below != "" && !slices.Contains(below, m.Below):
		return s.Doc.Errorf(at.In("below"), "unknown below %q; %s", m.Below, strict.Suggest(m.Below, below))
	case m.Tool != "" && m.SemanticRepos == 0:
		return s.Doc.Errorf(at.In("tool"), "tool says whose index semantic_repos counts; set that, or remove it")
	}
	return s.positive(at, map[string]float64{"verified_tasks": float64(m.VerifiedTasks), "semantic_repos": float64(m.SemanticRepos)})
}

// positive refuses a number that is given and is not above zero.
func (s *Sweep) positive(at strict.Place, numbers map[string]float64) error {
	for _, key := range slices.Sorted(maps.Keys(numbers)) {
		if numbers[key] <= 0 && s.Doc.Has(at.In(key)) {
			return s.Doc.Errorf(at.In(key), "%s must be above 0, not %v; leave it out for the default", key, numbers[key])
		}
	}
	return nil
}

func (s *Sweep) checkSuite(e *Suite) error {
	trees := []string{TreeBase, TreeHead, TreePinned}
	newAPI := []string{proto.NewAPIKeep, proto.NewAPIExclude, proto.NewAPIHint}
	switch {
	case e.Suite == "":
		return s.Doc.Errorf(e.Place, "this entry needs suite: with a suite's name, such as localize")
	case len(e.Arms) == 0 && !syntaxes[e.Suite].ArmsOptional:
		return s.Doc.Errorf(e.Place.In("arms"), "suite %s needs arms: with at least one; the first is the baseline", e.Suite)
	case e.Tree != "" && !slices.Contains(trees, e.Tree):
		return s.Doc.Errorf(e.Place.In("tree"), "unknown tree %q; %s", e.Tree, strict.Suggest(e.Tree, trees))
	case s.Doc.Has(e.Place.In("margin")) && !(e.Margin >= 0.5 && e.Margin <= 50):
		return s.Doc.Errorf(e.Place.In("margin"), "margin must be from 0.5 to 50 points, not %v; for 5 points, write margin: 5", e.Margin)
	case e.NewAPI != "" && !slices.Contains(newAPI, e.NewAPI):
		return s.Doc.Errorf(e.Place.In("new_api"), "unknown new_api %q; %s", e.NewAPI, strict.Suggest(e.NewAPI, newAPI))
	}
	for key, names := range map[string][]string{"corpus": e.Corpus, "repos": e.Repos, "slice": e.Slice} {
		if len(names) == 0 && s.Doc.Has(e.Place.In(key)) {
			return s.Doc.Errorf(e.Place.In(key), "%s names nothing; leave it out to take the whole corpus", key)
		}
	}
	if err := cmp.Or(s.checkSuiteAgents(e), s.checkMeasuring(e)); err != nil {
		return err
	}
	for i, ref := range e.Arms {
		if ref.Arm == "" {
			return s.Doc.Errorf(e.Place.In("arms", i), "this entry needs arm: with an arm's name, as in {arm: grep, sample: 10}")
		}
		if slices.ContainsFunc(e.Arms[:i], func(earlier ArmRef) bool { return earlier.Arm == ref.Arm }) {
			return s.Doc.Errorf(e.Place.In("arms", i), "arm %q is listed twice; to repeat it, set rollouts:", ref.Arm)
		}
		if err := s.positive(e.Place.In("arms", i), map[string]float64{"sample": float64(ref.Sample)}); err != nil {
			return err
		}
	}
	return s.positive(e.Place, map[string]float64{
		"rollouts": float64(e.Rollouts), "per_repo": float64(e.PerRepo), "sample": float64(e.Sample),
		"candidates": float64(e.Candidates), "token_budget": float64(e.TokenBudget), "tasks": float64(e.Tasks),
	})
}

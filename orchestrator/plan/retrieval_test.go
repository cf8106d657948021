package plan_test

import (
	"fmt"
	"testing"

	"assay/internal/testenv"
)

func TestARecipeIsInTheKeyOnlyWithARestore(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit("Start", map[string]string{"A.cs": "a", "B.cs": "a"})
	r.Commit("Change", map[string]string{"A.cs": "b", "B.cs": "b"})
	for _, suite := range []string{"localize", "ranking", "agent"} {
		stem := func(recipe string, restore bool) string {
			project := newProject(t, "repos: [{name: a, url: %q%s}]", r.Dir, recipe)
			p := project.plan(budgeted + fmt.Sprintf("suites: [{suite: %s, arms: [fuse], restore: %t}]", suite, restore))
			return draftsOf(p)[0].Jobs[0].Stem
		}
		const recipe = ", recipe: {properties: {LangVersion: latest}}"
		plain, restored := stem("", false), stem("", true)
		if plain == restored || stem(recipe, false) != plain || stem(recipe, true) == restored {
			t.Errorf("%s: a restore must change the key, and a recipe only with it", suite)
		}
	}
}

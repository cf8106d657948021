package corpus_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"assay/corpus"
	"assay/internal/testenv"
)

func TestTitlesThatSayNothing(t *testing.T) {
	for _, title := range []string{"", "#123", "Fix #123", "fixes issue 123 (#124)", "GH-12", "Closes https://github.com/a/b/issues/7",
		"feature/add-json (#9)",
		"issue_42", "Dev", "v1.2.3", "Merge pull request #7 from a/b", "Merge branch 'dev'", "Apply suggestions from code review"} {
		if !corpus.SaysNothing(title) {
			t.Errorf("%q says nothing", title)
		}
	}
	for _, title := range []string{"Fix #123: null keys", "Add ToQuantity", "Support UTF-8", "Merge dictionaries by key",
		"Fix Parser.TryRead", "修复空引用"} {
		if corpus.SaysNothing(title) {
			t.Errorf("%q says something", title)
		}
	}
}

func loadText(t *testing.T, files map[string]string, name string) (*corpus.Corpus, error) {
	dir := t.TempDir()
	testenv.Write(t, dir, files)
	return corpus.Load(filepath.Join(dir, name))
}

func TestFuseTasksFindTheirReposAndTakeThePullRequestsTitle(t *testing.T) {
	const subject = "Merge pull request #7 from a/b"
	r := testenv.NewRepo(t)
	base := r.Commit("Start", map[string]string{"A.cs": "1"})
	head := r.Commit(subject+"\n\nTrim keys", map[string]string{"A.cs": "2"})
	files := map[string]string{
		"corpus-v2.json": fmt.Sprintf(`{"tokenizer": "x", "repos": [{"name": "r", "url": %[1]q}, {"name": "idle", "url": %[1]q}]}`, r.Dir),
		"tasks.json": fmt.Sprintf(`{"tasks": [{"repo": "r", "baseCommit": %q, "mergeCommit": %q, "title": %q, "testFilter": "x"}]}`,
			base, head, subject),
	}
	c, err := loadText(t, files, "tasks.json")
	testenv.Check(t, err)
	source, err := corpus.Locator{}.Open(t.Context(), c.Repos[0])
	testenv.Check(t, err)
	changes, err := source.Changes(t.Context())
	if err != nil || len(changes) != 1 || changes[0].Title != "Trim keys" || changes[0].ID != "r@"+base[:8] || c.Repos[1].Changes == nil {
		t.Errorf("got %+v, %v", changes, err)
	}
	delete(files, "corpus-v2.json")
	_, err = loadText(t, files, "tasks.json")
	testenv.Refused(t, err, "tasks.json:1", "corpus-v2.json")
}

func TestFusesOwnTasksAreRead(t *testing.T) {
	c, err := corpus.Load(testenv.Shared(t, "fuse-bench", "corpus-tasks-v2.json"))
	testenv.Check(t, err)
	if n, _ := changesIn(c); n != 59 {
		t.Errorf("read %d tasks", n)
	}
}

func changesIn(c *corpus.Corpus) (changes, repos int) {
	for _, r := range c.Repos {
		changes, repos = changes+len(r.Changes), repos+min(len(r.Changes), 1)
	}
	return changes, repos
}

func TestEnoughCandidatesShip(t *testing.T) {
	c, err := corpus.Load("builtin:candidates")
	testenv.Check(t, err)
	if changes, repos := changesIn(c); changes < 300 || repos < 20 {
		t.Errorf("%d candidates in %d repos", changes, repos)
	}
}

func TestEveryVerifiedTaskCanBeAsked(t *testing.T) {
	c, err := corpus.Load("builtin:verified")
	testenv.Check(t, err)
	if changes, repos := changesIn(c); changes < 100 || repos < 10 {
		t.Errorf("%d tasks in %d repos", changes, repos)
	}
	for _, r := range c.Repos {
		for _, change := range r.Changes {
			namesAFile := regexp.MustCompile(`\w\.cs(proj)?\b`).MatchString(change.Statement)
			if corpus.IsThin(change.Statement) || namesAFile || change.StatementBy != "model" || change.Kind == "" || change.VerifySeconds == 0 ||
				r.Recipe != nil {
				t.Errorf("%s@%.10s: %+v", r.Name, change.Head, change.Annotations)
			}
		}
	}
}

func TestARecipeIsCheckedAndSurvivesWriting(t *testing.T) {
	load := func(recipe string) (*corpus.Corpus, error) {
		return loadText(t, map[string]string{"c.yaml": "repos:\n- {name: r, url: 'https://example.org/r', image: sdk, " +
			"changes: [{commit: abc, title: Mine}],\n  recipe: " + recipe + "}"}, "c.yaml")
	}
	for recipe, says := range map[string]string{
		"{projects: [../T.csproj]}": "inside the repository", "{solution: /a.sln}": "inside the repository",
		"{framework: 'net8.0;net9.0'}": "target framework",
		"{properties: {'a b': c}}":     "MSBuild property", "{env: {'A=': c}}": "environment variable", "{setup: make all}": "no shell",
		"{project: a}": `"projects"`,
	} {
		_, err := load(recipe)
		testenv.Refused(t, err, "c.yaml:3", says)
	}
	c, err := load(`{projects: 'tests\T.csproj', properties: {Strict: false}, setup: [make, all], timeout: 90s}`)
	testenv.Check(t, err)
	c.Keep(map[string][]corpus.Change{"r": {{Head: "abc", Base: "def", Title: "Mine"}}})
	var text bytes.Buffer
	testenv.Check(t, c.WriteManifest(&text, "", true))
	c, err = loadText(t, map[string]string{"c.yaml": text.String()}, "c.yaml")
	testenv.Check(t, err)
	r := c.Repos[0]
	got := fmt.Sprintln(r.Image, r.Changes[0].Title, r.Recipe.Projects, r.Recipe.Properties, r.Recipe.Setup, r.Recipe.Timeout)
	if got != "sdk Mine [tests/T.csproj] map[Strict:false] [[make all]] 1m30s\n" {
		t.Errorf("read back %s from\n%s", got, &text)
	}
}

func TestMiningStartsAtAListedChangeWithoutThePin(t *testing.T) {
	r := testenv.NewRepo(t)
	var heads []string
	for i, title := range []string{"Start", "Trim keys", "Fix #12", "Sort keys", "Later work"} {
		heads = append(heads, r.Commit(title, map[string]string{"A.cs": fmt.Sprint(i), "tests/T.cs": fmt.Sprint(i)}))
	}
	c, err := loadText(t, map[string]string{"c.yaml": fmt.Sprintf("repos: [{name: r, url: %q, commit: '%040d', changes: [%q]}]",
		r.Dir, 1, heads[3])}, "c.yaml")
	testenv.Check(t, err)
	source, err := corpus.Locator{}.Open(t.Context(), c.Repos[0])
	testenv.Check(t, err)
	rules := corpus.DefaultRules
	rules.WithTests = true
	changes, err := source.Mine(t.Context(), rules)
	if err != nil || len(changes) != 2 || changes[0].Head != heads[3] || changes[1].Head != heads[1] {
		t.Errorf("got %+v, %v", changes, err)
	}
	rules.Since = time.Now().AddDate(1, 0, 0)
	changes, err = source.Mine(t.Context(), rules)
	if err != nil || len(changes) != 0 {
		t.Errorf("since next year: %+v, %v", changes, err)
	}
}

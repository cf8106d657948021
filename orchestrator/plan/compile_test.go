package plan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/corpus"
	"assay/internal/git"
	"assay/internal/strict"
	"assay/internal/testenv"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
)

// project is a folder with a corpus.yaml.
type project struct {
	t   *testing.T
	dir string
}

func newProject(t *testing.T, manifest string, args ...any) project {
	p := project{t, t.TempDir()}
	testenv.Write(t, p.dir, map[string]string{"corpus.yaml": fmt.Sprintf(manifest, args...)})
	return p
}

// threeRepos is a project whose repos a, b and c have the same three changes.
func threeRepos(t *testing.T) project {
	r := testenv.NewRepo(t)
	for i := range 4 {
		r.Commit(fmt.Sprint("Change ", i), map[string]string{"A.cs": fmt.Sprint(i), "B.cs": fmt.Sprint(i)})
	}
	return newProject(t, "repos: [{name: a, url: %[1]q}, {name: b, url: %[1]q}, {name: c, url: %[1]q}]\nslices: {two: [a, b]}", r.Dir)
}

func (p project) compile(text string) (*plan.Draft, error) {
	doc, err := strict.Parse(filepath.Join(p.dir, "sweep.yaml"), []byte("corpus: corpus.yaml\n"+text))
	testenv.Check(p.t, err)
	s, err := sweep.FromDoc(doc)
	testenv.Check(p.t, err)
	return plan.Compile(p.t.Context(), s, corpus.Locator{Mirrors: git.MirrorsIn(p.dir)})
}

func (p project) plan(text string) *proto.Plan {
	p.t.Helper()
	draft, err := p.compile(text)
	testenv.Check(p.t, err)
	return draft.Plan
}

func (p project) tasks(suite, settings string) []*proto.Task {
	p.t.Helper()
	return p.plan(fmt.Sprintf("suites: [{suite: %s, arms: [grep], %s}]", suite, settings)).Suites[0].Tasks
}

func TestTruthFollowsTheTree(t *testing.T) {
	r := testenv.NewRepo(t)
	base := r.Commit("Start", map[string]string{"Edited.cs": "e", "Gone.cs": "g", "Old.cs": "class Moved {}", "tests/T.cs": "t"})
	r.Git("rm", "--quiet", "Gone.cs")
	r.Git("mv", "Old.cs", "New.cs")
	head := r.Commit("Change", map[string]string{"Edited.cs": "e2", "Made.cs": "m", "tests/T.cs": "t2", "README.md": "r"})
	r.Git("rm", "--quiet", "Edited.cs")
	pinned := r.Commit("Later", nil)
	p := newProject(t, "repos: [{name: r, url: %q, changes: [%s]}]", r.Dir, head)
	for _, c := range []struct{ suite, settings, commit, files, absent string }{
		{"localize", "", base, "Edited.cs Gone.cs Old.cs tests/T.cs", "Made.cs"},
		{"localize", "tree: head", head, "Edited.cs Made.cs New.cs tests/T.cs", "Gone.cs"},
		{"localize", "tree: pinned", pinned, "Made.cs New.cs tests/T.cs", "Edited.cs Gone.cs"},
		{"localize", "tree: head, keep_absent: true", head, "Edited.cs Gone.cs Made.cs New.cs tests/T.cs", ""},
		{"localize", "keep_absent: true", base, "Edited.cs Gone.cs Made.cs Old.cs tests/T.cs", ""},
		{"ranking", "", base, "Edited.cs Gone.cs Old.cs", "Made.cs"},
	} {
		task := p.tasks(c.suite, c.settings)[0]
		if task.Commit != c.commit || task.Query != "Change" || task.Skip != nil ||
			strings.Join(task.Truth.Files, " ") != c.files || strings.Join(task.Truth.Absent, " ") != c.absent {
			t.Errorf("%s {%s}: %v", c.suite, c.settings, task)
		}
	}
}

func TestRankingAndTasksThatCannotBeAsked(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit("Start", map[string]string{"tests/T.cs": "t"})
	onlyTests := r.Commit("Tests", map[string]string{"tests/T.cs": "t2"})
	onlyNewCode := r.Commit("Create", map[string]string{"tests/T.cs": "t3", "Made.cs": "m"})
	absent := strings.Repeat("a", 40)
	want := map[string]string{onlyTests: "[tests/T.cs] ", onlyNewCode: "[] task-invalid", absent: "[] tree-missing"}
	tasks := newProject(t, "repos: [{name: r, url: %q, changes: [%s, %s, %s]}]", r.Dir, onlyTests, onlyNewCode, absent).tasks("ranking", "")
	for _, task := range tasks {
		if got := fmt.Sprintf("%v %s", task.Truth.GetFiles(), task.Skip.GetReason()); got != want[task.Change.Head] || len(tasks) != len(want) {
			t.Errorf("%s, of %d tasks: %s", task.Id, len(tasks), got)
		}
	}
}

func namesOf(tasks []*proto.Task) (names []string) {
	for _, t := range tasks {
		names = append(names, t.Repo.Name+strings.TrimPrefix(t.Query, "Change "))
	}
	return names
}

func TestSelection(t *testing.T) {
	p := threeRepos(t)
	for settings, want := range map[string]string{
		"repos: c": "c1 c2 c3", "per_repo: 1": "a3 b3 c3", "slice: two, per_repo: 2": "a2 a3 b2 b3",
		"repos: [two, a, c], per_repo: 1, sample: 99": "a3 b3 c3",
	} {
		if got := slices.Sorted(slices.Values(namesOf(p.tasks("localize", settings)))); strings.Join(got, " ") != want {
			t.Errorf("%s: %v", settings, got)
		}
	}
	small, large := namesOf(p.tasks("localize", "sample: 3")), namesOf(p.tasks("localize", "sample: 7"))
	if len(large) != 7 || !slices.Equal(small, large[:3]) || len(map[byte]bool{small[0][0]: true, small[1][0]: true, small[2][0]: true}) != 3 {
		t.Errorf("a sample must lie in a larger one, and spread over the repos: %v, %v", small, large)
	}
	if other := namesOf(p.plan("seed: 2\nsuites: [{suite: localize, arms: [grep], sample: 7}]").Suites[0].Tasks); slices.Equal(other, large) {
		t.Errorf("another seed drew the same sample: %v", other)
	}
}

func TestRefusalsComeBeforeAnyRepositoryIsRead(t *testing.T) {
	p := newProject(t, "repos: [{name: alpha, url: nowhere, changes: [aaaaaaa, bbbbbbb]}]")
	testenv.Write(t, p.dir, map[string]string{"large": ""})
	testenv.Check(t, os.Truncate(filepath.Join(p.dir, "large"), strict.MaxInput+1))
	const good = "suites: [{suite: localize, arms: [grep]}]\n"
	for text, says := range map[string]string{
		"suites: [{suite: localise, arms: [grep]}]":                         `sweep.yaml:2: unknown suite "localise"; did you mean "localize"?`,
		"suites: [{suite: localize, arms: [gerp]}]":                         `did you mean "grep"?`,
		"suites: [{suite: localize, arms: [grep], repos: alpah}]":           `did you mean "alpha"?`,
		"suites: [{suite: localize, arms: [grep, bm25], rollouts: 250001}]": "1000004 jobs or more, and the limit is 1,000,000",
		"suites: [{suite: localize, arms: [grep, bm25], rollouts: 250000}]": "nowhere is not the root of a git repository",
		good + "arms: {unused: {kind: command}}":                            `sweep.yaml:3: arm "unused" needs run:`,
		good + "arms: {a: {kind: command, run: [x], files: absent}}":        "there is no file",
		good + "arms: {a: {kind: command, run: [x], files: large}}":         "limit of 256 MB",
		good + "clones: {alpah: x}":                                         `did you mean "alpha"?`,
	} {
		_, err := p.compile(text)
		testenv.Refused(t, err, says)
	}
}

func TestMinedChangesCountTowardsTheJobLimit(t *testing.T) {
	_, err := threeRepos(t).compile("suites: [{suite: localize, arms: [grep], rollouts: 111112}]")
	testenv.Refused(t, err, "1000008 jobs")
}

// Package edits makes right and wrong edits of any corpus's tasks, for the tests and benchmarks of grading.
package edits

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/corpus"
	"assay/internal/git"
	"assay/internal/testenv"
	"assay/worker/dotnet"
)

var (
	corpusFlag = flag.String("corpus", "", "the corpus whose tasks are edited")
	reposFlag  = flag.String("repos", "", "its repositories, separated by commas; all by default")
	perRepo    = flag.Int("per-repo", 1, "how many tasks of each, the quickest to verify first")
)

// CorpusGiven reports whether the -corpus flag is set.
func CorpusGiven() bool { return *corpusFlag != "" }

// Task is a change with its edits.
type Task struct {
	corpus.Change
	Repo string
	Git  git.Repo
	Tree *dotnet.Tree
	// Patches are against the base, by the edit's name.
	Patches map[string]string
}

// draft is a checkout of the real change, and a source file that the change alters.
type draft struct {
	t            testing.TB
	repo         *testenv.Repo
	task         *Task
	source, home string
}

func (d draft) append(file, text string) {
	old, _ := os.ReadFile(filepath.Join(d.repo.Dir, file))
	d.write(file, string(old)+"\n"+text+"\n")
}

func (d draft) write(file, text string) {
	testenv.Write(d.t, d.repo.Dir, map[string]string{file: text})
	d.repo.Git("add", "--force", file)
}

func (d draft) beside(name string) string { return path.Join(path.Dir(d.source), name) }

// kinds are the edits. All but "unfixed" start from the real change.
var kinds = map[string]func(draft){
	"fix":       func(draft) {},
	"commented": func(d draft) { d.append(d.source, "// A remark.") },
	"added":     func(d draft) { d.append(d.beside("Extra.cs"), "namespace Added { internal static class Extra { } }") },
	"renamed":   func(d draft) { d.repo.Git("mv", d.source, d.beside("Renamed.cs")) },
	"broken":    func(d draft) { d.append(d.source, "class Unfinished {") },
	"unfixed": func(d draft) {
		d.repo.Git("reset", "--quiet", "--hard", d.task.Base)
		d.append(d.source, "// A remark.")
	},
	"deleted": func(d draft) { d.repo.Git("rm", "--quiet", d.source) },
	// Nothing else changes, so only the list of sources tells that the build is out of date.
	"only-deleted": func(d draft) {
		d.repo.Git("reset", "--quiet", "--hard", d.task.Base)
		d.repo.Git("rm", "--quiet", d.source)
	},
	"excluded": func(d draft) {
		text, err := os.ReadFile(filepath.Join(d.repo.Dir, d.home))
		testenv.Check(d.t, err)
		item := `<ItemGroup><Compile Remove="**/` + path.Base(d.source) + `" /></ItemGroup></Project>`
		d.write(d.home, strings.Replace(string(text), "</Project>", item, 1))
	},
}

// Write gives a user corpus.yaml and a file of predictions for each kind of edit, and returns the tasks and the arms of a sweep.
// The -corpus flag overrides the corpus given.
func Write(t testing.TB, u *testenv.User, from string, names ...string) (tasks []*Task, arms string) {
	c, err := corpus.Load(cmp.Or(*corpusFlag, from))
	testenv.Check(t, err)
	locator := corpus.Locator{Mirrors: git.MirrorsIn(u.Home), CloneDirs: filepath.SplitList(os.Getenv("ASSAY_CLONES"))}
	kept := map[string][]corpus.Change{}
	for _, repo := range c.Repos {
		if *reposFlag != "" && !slices.Contains(strings.Split(*reposFlag, ","), repo.Name) {
			continue
		}
		source, err := locator.Open(t.Context(), repo)
		testenv.Check(t, err)
		changes, err := source.Changes(t.Context())
		testenv.Check(t, err)
		slices.SortStableFunc(changes, func(a, b corpus.Change) int { return cmp.Compare(a.VerifySeconds, b.VerifySeconds) })
		for _, change := range changes {
			task := &Task{Change: change, Repo: repo.Name, Git: source.Git, Patches: map[string]string{}}
			if len(kept[repo.Name]) < *perRepo && change.Absent == "" && task.edit(t, names) {
				tasks, kept[repo.Name] = append(tasks, task), append(kept[repo.Name], change)
			}
		}
	}
	if len(tasks) == 0 {
		t.Fatal("no change of these repositories alters a C# file")
	}
	c.Keep(kept)
	var manifest strings.Builder
	testenv.Check(t, c.WriteManifest(&manifest, "", false))
	u.Write(map[string]string{"corpus.yaml": manifest.String()})
	for _, name := range names {
		var lines strings.Builder
		for _, task := range tasks {
			testenv.Check(t, json.NewEncoder(&lines).Encode(map[string]string{"instance_id": task.ID, "model_patch": task.Patches[name]}))
		}
		u.Write(map[string]string{name + ".jsonl": lines.String()})
		arms += fmt.Sprintf("  %s: {kind: predictions, files: [%[1]s.jsonl]}\n", name)
	}
	u.WithClones()
	if !strings.HasPrefix(c.Repos[0].URL, "sample://") {
		u.Env = append(u.Env, "ASSAY_NUGET_CONFIG="+testenv.Feed(t), "ASSAY_NUGET_MODE=replace")
	}
	return tasks, arms
}

// edit makes the patches, and reports whether the change alters a C# file to make them with.
func (task *Task) edit(t testing.TB, names []string) bool {
	var err error
	task.Tree, err = dotnet.ReadTree(t.Context(), task.Git, task.Head)
	testenv.Check(t, err)
	d := draft{t: t, repo: testenv.NewRepo(t), task: task}
	testenv.Check(t, os.RemoveAll(filepath.Join(d.repo.Dir, ".git")))
	d.repo.Git("clone", "--quiet", "--shared", "--no-checkout", string(task.Git), ".")
	for _, file := range git.Fields(d.repo.Git("diff", "--name-only", "-z", "--diff-filter=M", task.Base, task.Head)) {
		owners := task.Tree.ProjectsOf(file)
		if d.source == "" && path.Ext(file) == ".cs" && len(owners) > 0 && !task.Tree.IsTestFile(file) {
			d.source, d.home = file, owners[0]
		}
	}
	if d.source == "" {
		return false
	}
	for _, name := range names {
		d.repo.Git("reset", "--quiet", "--hard", task.Head)
		kinds[name](d)
		task.Patches[name], err = git.Repo(d.repo.Dir).Output(t.Context(), "diff", "--cached", "--binary", task.Base)
		testenv.Check(t, err)
	}
	return true
}

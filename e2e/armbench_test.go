package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/results"
)

// armBench is a user with one repository, to which a test adds changes and then puts arms.
type armBench struct {
	*testenv.User
	t     *testing.T
	repo  *testenv.Repo
	heads []string
	card  results.Scorecard
	jobs  []results.Job
}

func newArmBench(t *testing.T) *armBench {
	return &armBench{User: testenv.NewUser(t), t: t, repo: testenv.NewRepo(t)}
}

// change commits files, and then a change to some paths. Tasks are numbered in the order of these calls.
func (b *armBench) change(title string, before map[string]string, changed ...string) {
	b.repo.Commit("Prepare", before)
	after := map[string]string{}
	for _, path := range changed {
		after[path] = fmt.Sprintf("%s\n// %d\n", before[path], len(b.heads))
	}
	b.heads = append(b.heads, b.repo.Commit(title, after))
}

// shop adds a change to Cart.cs and Price.cs, beside which stands Other.cs.
func (b *armBench) shop(title string) {
	b.change(title, map[string]string{"Cart.cs": "class Cart { }", "Price.cs": "class Price { }", "Other.cs": "class Other { }"},
		"Cart.cs", "Price.cs")
}

// sweep writes a sweep of one localize suite, given its arms: section and the suite's settings.
func (b *armBench) sweep(arms, suite string) {
	b.Write(map[string]string{
		"corpus.yaml": fmt.Sprintf("repos:\n- {name: shop, url: %q, changes: [\"%s\"]}\n", b.repo.Dir, strings.Join(b.heads, `", "`)),
		"sweep.yaml":  fmt.Sprintf("corpus: corpus.yaml\nattempts: 1\narms: {%s}\nsuites: [{suite: localize, %s}]\n", arms, suite),
	})
}

func (b *armBench) run(status int, flags ...string) {
	b.t.Helper()
	b.card, b.jobs = results.Scorecard{}, nil
	b.Run(status, append([]string{"run", "sweep.yaml", "--sandbox", "process", "--json"}, flags...)...).JSON(&b.card)
	b.Run(0, "status", b.card.Run, "--jobs", "--json").JSON(&b.jobs)
}

func (b *armBench) arm(name string) results.Arm {
	arms := b.card.Suites[0].Arms
	return arms[slices.IndexFunc(arms, func(a results.Arm) bool { return a.Arm == name })]
}

func (b *armBench) jobID(arm string, task int) string {
	i := slices.IndexFunc(b.jobs, func(j results.Job) bool { return j.Arm == arm && j.Task == "shop@"+b.heads[task][:10] })
	return strconv.FormatInt(b.jobs[i].Job, 10)
}

// job returns an arm's job on a task of the last run, with its evidence.
func (b *armBench) job(arm string, task int) (j results.Job) {
	b.t.Helper()
	b.Run(0, "show", b.jobID(arm, task), "--json").JSON(&j)
	return j
}

// want checks how a job ended, written as "class" or "class/reason", and its answer.
func (b *armBench) want(arm string, task int, end string, answer ...string) results.Job {
	b.t.Helper()
	j := b.job(arm, task)
	if got := strings.TrimSuffix(j.Status+"/"+j.Reason, "/"); got != end || !slices.Equal(j.Answer, answer) {
		b.t.Errorf("%s on %q: %s %q (%s), want %s %q", arm, j.Query, got, j.Answer, j.Detail, end, answer)
	}
	return j
}

// lines returns what the tools appended to a file in the user's folder.
func (b *armBench) lines(name string) []string {
	return strings.Split(strings.TrimSuffix(armFileText(b.t, filepath.Join(b.Dir, name)), "\n"), "\n")
}

// wantNoProcess fails if a process still has its working folder in the user's home, as all of an arm's do.
func (b *armBench) wantNoProcess() {
	b.t.Helper()
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if dir, _ := os.Readlink(link); strings.HasPrefix(dir, filepath.Join(b.Home, "scratch")) {
			b.t.Errorf("a process is left: %s is %s", link, dir)
		}
	}
}

func armFileText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	testenv.Check(t, err)
	return string(data)
}

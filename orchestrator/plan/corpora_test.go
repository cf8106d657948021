package plan_test

import (
	"fmt"
	"testing"

	"assay/internal/testenv"
)

func TestASuiteMayHaveItsOwnCorpus(t *testing.T) {
	p, other := threeRepos(t), testenv.NewRepo(t)
	for i := range 2 {
		other.Commit(fmt.Sprint("Other ", i), map[string]string{"A.cs": fmt.Sprint(i), "B.cs": fmt.Sprint(i)})
	}
	// Its repo a is not the sweep's, and only it has a repo d.
	testenv.Write(t, p.dir, map[string]string{"other.yaml": fmt.Sprintf("repos: [{name: a, url: %q}, {name: d, url: absent}]", other.Dir)})
	suites := p.plan(fmt.Sprintf(`clones: {d: %q}
suites:
  - {suite: localize, arms: [grep], repos: a}
  - {suite: localize, arms: [grep], repos: a, corpus: other.yaml}
  - {suite: localize, arms: [grep], corpus: other.yaml}`, other.Dir)).Suites
	for i, want := range []int{3, 1, 2} {
		if tasks := suites[i].Tasks; len(tasks) != want || (tasks[0].Query == "Other 1") != (i > 0) {
			t.Errorf("suite %s has %v, want %d tasks", suites[i].Name, tasks, want)
		}
	}
	_, err := p.compile("suites: [{suite: localize, arms: [grep], repos: b, corpus: other.yaml}]")
	testenv.Refused(t, err, `no repo or slice "b"`)
}

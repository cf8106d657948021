package plan_test

import (
	"slices"
	"testing"
	"time"

	"assay/orchestrator/plan"
)

func TestTasksThatTookLongestStartFirst(t *testing.T) {
	p := threeRepos(t).plan("suites: [{suite: localize, arms: [grep]}]")
	seeded := draftsOf(p)
	long, longer := seeded[4].Task.Id, seeded[8].Task.Id
	_, work, _ := plan.Start(p, map[string]time.Duration{long: time.Minute, longer: time.Hour})
	tasks := slices.Collect(work.Tasks)
	if got, want := []string{tasks[0].Task.Id, tasks[1].Task.Id, tasks[2].Task.Id},
		[]string{longer, long, seeded[0].Task.Id}; !slices.Equal(got, want) {
		t.Errorf("the first tasks are %v, want %v", got, want)
	}
}

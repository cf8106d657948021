package plan

import (
	"slices"
	"testing"

	"assay/internal/ledger"
	"assay/proto"
)

func TestAnOpenSuiteGrowsByTasksAndByJobs(t *testing.T) {
	definitions["growing"] = definition{grow: func(g *growth) bool {
		for _, done := range g.done {
			g.extend(done).add(job{step: "second", arm: g.suite.Arms[0], needs: []int{0}})
		}
		g.task(g.suite.Tasks[0]).add(job{step: "first", arm: g.suite.Arms[0]})
		return len(g.suite.Tasks) > 0
	}}
	t.Cleanup(func() { delete(definitions, "growing") })
	suite := &proto.Suite{Suite: "growing", Arms: []*proto.Arm{{Name: "a"}}, Tasks: []*proto.Task{{Id: "x"}, {Id: "y"}}}
	stored, _, open := Start(&proto.Plan{Suites: []*proto.Suite{suite}}, nil)
	work, more := Grow(stored, open[0], nil)
	first := slices.Collect(work.Tasks)
	if !more || len(first) != 1 || first[0].Task.Id != "x" || len(work.Toolsets) != 1 {
		t.Fatalf("first growth: %+v, more %v", first, more)
	}
	done := &ledger.Task{Task: first[0].Task}
	done.Jobs = slices.Grow(done.Jobs, 1)[:1]
	work, more = Grow(stored, open[0], []*ledger.Task{done})
	if next := slices.Collect(work.Tasks); more || len(next) != 2 || next[0].N != 0 || next[0].Stored != 1 || next[1].N != 1 || next[1].Task.Id != "y" {
		t.Errorf("second growth: %+v, more %v", next, more)
	}
}

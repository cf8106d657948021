package plan

import (
	"slices"
	"testing"

	"assay/internal/ledger"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/suites"
)

func init() {
	suites.Register(suites.Definition{
		Name: "growing", Internal: true, Arms: &sweep.ArmSet{},
		Grows: func(*proto.Plan, *proto.Suite) bool { return true },
		Grow: func(g *suites.Growth) bool {
			for _, done := range g.Done {
				g.Extend(done).Add(suites.Job{Step: "second", Arm: g.Suite.Arms[0], Needs: []int{0}})
			}
			g.Begin(g.Suite.Tasks[0]).Add(suites.Job{Step: "first", Arm: g.Suite.Arms[0]})
			return len(g.Suite.Tasks) > 0
		},
	})
}

func TestAnOpenSuiteGrowsByTasksAndByJobs(t *testing.T) {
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
	if next := slices.Collect(work.Tasks); more || len(next) != 2 || next[0].N != 0 || next[0].Stored != 1 || next[1].N != 1 ||
		next[1].Task.Id != "y" {
		t.Errorf("second growth: %+v, more %v", next, more)
	}
}

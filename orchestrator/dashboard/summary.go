package dashboard

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results"
)

// summary is a scorecard without what grows with its tasks.
type summary struct {
	results.Scorecard
	// conditions are those of each suite, by its name.
	conditions map[string]conditions
}

// conditions are what a suite asked and how, by names such as "tasks" and "candidates".
type conditions map[string]string

func (s *server) summary(ctx context.Context, run ledger.Run) (*summary, error) {
	return s.summaries.get(ctx, s.Ledger, run.ID, func(ctx context.Context, run ledger.Run) (*summary, error) {
		card, err := s.brief(ctx, run)
		if err != nil {
			return nil, err
		}
		plan, err := s.Ledger.Plan(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		sum := &summary{*card, map[string]conditions{}}
		sum.Suites = nil
		for n, suite := range card.Suites {
			sum.Suites = append(sum.Suites, results.Suite{
				Name: suite.Name, Tasks: suite.Tasks, Arms: suite.Arms, Differences: suite.Differences, Scorer: suite.Scorer,
			})
			c := conditionsOf(plan.Suites[n])
			c["tasks"], err = s.hashTasks(ctx, run.ID, n, suite.Rows)
			if err != nil {
				return nil, err
			}
			sum.conditions[suite.Name] = c
		}
		return sum, nil
	})
}

func conditionsOf(s *proto.Suite) conditions {
	c := conditions{"suite": s.Suite, "tree": s.Tree, "rollouts": fmt.Sprint(s.Rollouts), "judge": (&proto.Toolset{Arm: s.Judge}).Digest()}
	s.Settings.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		alone := &proto.Settings{}
		alone.ProtoReflect().Set(field, value)
		c[string(field.Name())] = string(proto.Encode(alone))
		return true
	})
	return c
}

// hashTasks covers the questions and the truth of the tasks that the arms were asked, in any order.
func (s *server) hashTasks(ctx context.Context, run string, suite int, asked []*results.Row) (string, error) {
	hashes := map[string]string{}
	for _, row := range asked {
		hashes[row.Task] = ""
	}
	err := s.Ledger.EachQuestion(ctx, run, suite, func(t *proto.Task) {
		if _, ok := hashes[t.Id]; ok {
			hashes[t.Id] = proto.Hash(proto.Encode(&proto.Task{Id: t.Id, Commit: t.Commit, Query: t.Query, Truth: t.Truth}))
		}
	})
	return proto.Hash(slices.Sorted(maps.Values(hashes))...), err
}

// changedSince names the conditions that differ.
func (c conditions) changedSince(earlier conditions) []string {
	both := maps.Clone(c)
	maps.Copy(both, earlier)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool { return c[name] == earlier[name] })
}

// Package plan turns a sweep into a plan, which needs none of the submitter's files, and a plan into jobs.
package plan

import (
	"reflect"
	"slices"

	"assay/internal/ledger"
	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/suites"
	_ "assay/suites/all" // registers the suites
)

// Suites returns the names of the suites that a sweep can name.
func Suites() (names []string) {
	for _, def := range suites.All() {
		names = append(names, def.Name)
	}
	return names
}

// armSets returns the suites' files of built-in arms.
func armSets() (sets []*sweep.ArmSet) {
	for _, def := range suites.All() {
		if !slices.Contains(sets, def.Arms) {
			sets = append(sets, def.Arms)
		}
	}
	return sets
}

var commonKeys = []string{"suite", "name", "corpus", "arms", "rollouts", "repos", "slice", "per_repo", "sample", "stop_early"}

// keysOf returns all the keys that an entry of a suite takes.
func keysOf(def *suites.Definition) []string {
	keys := slices.Concat(commonKeys, def.Keys)
	if slices.Contains(keys, "model") {
		keys = append(append(keys, sweep.SharedKeys...), "margin")
	}
	if def.Options != nil {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(def.Options).Elem()) {
			keys = append(keys, field.Tag.Get("yaml"))
		}
	}
	return keys
}

// addMinimums gives the sweep's minimums to each suite that takes them.
func (d *Draft) addMinimums() error {
	if d.sweep.Minimums == nil {
		return nil
	}
	arm := func(name string, as *suites.Definition, at strict.Place) (*proto.Arm, error) {
		return d.arm(name, nil, as, at)
	}
	err := d.sweep.Doc.Errorf(strict.Place{"minimums"}, "minimums apply to loop suites, and the sweep has none; remove them")
	for _, s := range d.Plan.Suites {
		if add := suites.Named(s.Suite).Minimums; add != nil {
			err = add(d.sweep, s, arm)
			if err != nil {
				return err
			}
		}
	}
	return err
}

// Waits reports whether an open suite must not grow yet.
func Waits(p *proto.Plan, suite int) bool {
	waits := suites.Named(p.Suites[suite].Suite).Waits
	return waits != nil && waits(p, p.Suites[suite])
}

// Grow returns the next work of an open suite, as [suites.Grow] describes. One that may stop early stays open for its looks.
func Grow(p *proto.Plan, suite int, tasks []*ledger.Task) (work ledger.Work, more bool) {
	work, more = suites.Grow(p, suite, tasks)
	drafts, callsModel := slices.Collect(work.Tasks), false
	if s := p.Suites[suite]; s.StopEarly && !more {
		more = holdBack(p.Seed, s, drafts, tasks)
	}
	for _, t := range work.Toolsets {
		callsModel = callsModel || t.Arm.GetAgent() != nil
	}
	// The tasks keep their numbers, by which a suite knows their seeded order.
	order := longestFirst(nil, callsModel)
	slices.SortStableFunc(drafts, func(a, b ledger.TaskDraft) int { return order(a.Task, b.Task) })
	work.Tasks = slices.Values(drafts)
	return work, more
}

// Outline returns the plan as it would go if every candidate were valid, no minimum were missed and no suite stopped early,
// so that all its jobs can be counted beforehand.
func Outline(p *proto.Plan) *proto.Plan {
	outline := withoutTasks(p)
	for i, s := range outline.Suites {
		s.Tasks, s.StopEarly = p.Suites[i].Tasks, false
		if change := suites.Named(s.Suite).Outline; change != nil {
			change(s)
		}
	}
	return outline
}

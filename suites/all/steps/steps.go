// Package steps lists the steps of the suites that Assay comes with. It is apart from their definitions, since only workers need it.
package steps

import (
	"maps"

	edit "assay/suites/edit/run"
	measure "assay/suites/measure/run"
	question "assay/suites/question/run"
	retrieval "assay/suites/retrieval/run"
	sets "assay/suites/sets/run"
	tuning "assay/suites/tuning/run"
	verdict "assay/suites/verdict/run"
	"assay/worker/step"
)

// ByName has the steps of all families.
var ByName = join(edit.Steps, measure.Steps, question.Steps, retrieval.Steps, sets.Steps, tuning.Steps, verdict.Steps)

func join(families ...map[string]step.Func) map[string]step.Func {
	all := map[string]step.Func{}
	for _, steps := range families {
		maps.Copy(all, steps)
	}
	return all
}

// Package all registers the suites that Assay comes with.
package all

import (
	"assay/suites"
	"assay/suites/edit"
	"assay/suites/measure"
	"assay/suites/question"
	"assay/suites/retrieval"
	"assay/suites/sets"
	"assay/suites/tuning"
	"assay/suites/verdict"
)

func init() {
	suites.Register(edit.Suites...)
	suites.Register(measure.Suites...)
	suites.Register(question.Suites...)
	suites.Register(retrieval.Suites...)
	suites.Register(sets.Suites...)
	suites.Register(tuning.Suites...)
	suites.Register(verdict.Suites...)
}

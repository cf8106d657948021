package fleettest

import (
	"fmt"
	"testing"

	"assay/internal/ledger"
	"assay/worker"
)

func TestAJobInLineReusesAnOutcomeThatCameMeanwhile(t *testing.T) {
	for fresh, want := range map[bool]string{false: "[scored reused]", true: "[scored scored]"} {
		t.Run(fmt.Sprint("fresh ", fresh), func(t *testing.T) {
			f := slowFleet(t)
			f.Dispatch(forever)
			f.Work(worker.Config{Runner: new(Script)})
			same := ledger.Draft{Arm: "a", Scope: ledger.ScopeAny}
			expect(t, "two jobs with one key", endings(f.Await(f.Submit(Run{Jobs: []ledger.Draft{same, same}, Fresh: fresh}))), want)
		})
	}
}

// The prefixes of a paid scope and of a try are spelled in Go and in SQL.
func TestAPaidOutcomeIsReusedExceptByATry(t *testing.T) {
	f := slowFleet(t)
	f.Dispatch(forever)
	f.Work(worker.Config{Runner: new(Script)})
	for name, want := range map[string]string{"sweep": "[reused]", ledger.TryPrefix + "sweep": "[scored]"} {
		run := Run{Name: name, Budget: 1, Jobs: []ledger.Draft{{Arm: "a", Scope: ledger.SweepScope(name)}}}
		f.Await(f.Submit(run))
		expect(t, "second run of "+name, endings(f.Await(f.Submit(run))), want)
	}
}

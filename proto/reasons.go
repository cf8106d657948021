package proto

import (
	"maps"
	"slices"
)

// Reason says what it means that a job was skipped for some reason. A lost job is always a missing answer,
// and always leaves its run incomplete. So does a skipped one, unless its row says otherwise.
type Reason struct {
	// Excuses says that the task itself cannot be asked, so that no answer is missing.
	Excuses bool
	// Tolerated says that the answer is missing, but that the run is complete without it.
	Tolerated bool
	// Planned says that a plan gives this reason itself, and would give it again on a resume.
	Planned bool
}

// The reasons that more than one part gives for a lost or skipped job, or for a paused run.
const (
	ReasonCrash       = "crash"
	ReasonUnreadable  = "unreadable-output"
	ReasonTimeout     = "timeout"
	ReasonToolAbsent  = "tool-absent"
	ReasonTaskInvalid = "task-invalid"
	ReasonTreeMissing = "tree-missing"
	ReasonCancelled   = "cancelled"
	ReasonBudgetSpent = "budget-spent"
	ReasonBadKey      = "bad-key"
	ReasonNoCredit    = "no-credit"
	// ReasonNoTreatment is for a paid baseline that no other arm could be compared with.
	ReasonNoTreatment = "no-treatment"
	// ReasonRehearsal skips a job whose rehearsal found a tool or a build broken.
	ReasonRehearsal = "rehearsal-failed"
	// ReasonFeed and ReasonRestore lose a job whose commit did not restore before any edit.
	ReasonFeed    = "feed-unreachable"
	ReasonRestore = "restore-failed"
	// ReasonShortfall and ReasonBelowMinimums are why a loop suite stops its run.
	ReasonShortfall     = "shortfall"
	ReasonBelowMinimums = "below-minimums"
	// ReasonNewAPI and ReasonUnverified are why it skips a task that was not rejected.
	ReasonNewAPI     = "new-api"
	ReasonUnverified = "unverified"
	// ReasonStoppedEarly skips the jobs that a look has made needless.
	ReasonStoppedEarly = "stopped-early"
	// ReasonStepVersion is for a job whose step no worker has in the version that it was planned for.
	ReasonStepVersion = "step-version"
	// ReasonDispatchFailed pauses a run that the dispatcher keeps failing on.
	ReasonDispatchFailed = "dispatch-failed"
	// ReasonUnrecordable loses an attempt whose outcome the database refuses.
	ReasonUnrecordable = "unrecordable"
)

// reasons has every reason for which a job is lost or skipped.
var reasons = map[string]Reason{
	// The task cannot be asked of any arm.
	ReasonTaskInvalid: {Excuses: true, Planned: true},
	ReasonNewAPI:      {Excuses: true, Planned: true},
	RejectNoSignal:    {Excuses: true, Planned: true},
	RejectNoTests:     {Excuses: true, Planned: true},
	RejectFlaky:       {Excuses: true},
	RejectGreenAtBase: {Excuses: true},
	RejectRedOnGold:   {Excuses: true},
	RejectNoRestore:   {Excuses: true},

	// The comparisons were settled without the task.
	ReasonStoppedEarly: {Excuses: true, Planned: true},

	// The run did all that it could with what it was given.
	ReasonToolAbsent:  {Tolerated: true},
	ReasonTreeMissing: {Tolerated: true, Planned: true},
	ReasonUnverified:  {Tolerated: true, Planned: true},
	"not-asked":       {Tolerated: true},

	// The run was stopped, or could not get to the job.
	ReasonCancelled:     {},
	ReasonBudgetSpent:   {},
	ReasonBadKey:        {},
	ReasonNoCredit:      {},
	ReasonShortfall:     {},
	ReasonBelowMinimums: {},
	ReasonRehearsal:     {},
	"paused":            {},
	"arm-failing":       {},
	"need-failed":       {},
	"no-worker":         {},
	"fenced":            {},

	// Assay itself could not run or record the job.
	ReasonStepVersion:    {},
	ReasonDispatchFailed: {},
	ReasonUnrecordable:   {},

	// Lost to the tool or its setup.
	ReasonCrash:      {},
	ReasonUnreadable: {},
	ReasonTimeout:    {},
	"setup-failed":   {},
	"index-failed":   {},

	// Lost to the repository or its feeds.
	ReasonFeed:        {},
	ReasonRestore:     {},
	"checkout-failed": {},
	"build-failed":    {},

	// Lost to the agent's CLI or the model's API.
	"api-error":            {},
	"rate-limit":           {},
	"request-rejected":     {},
	"version-mismatch":     {},
	"mcp-unavailable":      {},
	"tool-denied":          {},
	"treatment-absent":     {},
	"treatment-undeclared": {},
	"no-start":             {},
	"no-session":           {},
	"truncated":            {},
	"wedge":                {},
	"wedged":               {}, // in an imported run
	"unreadable-judgement": {},

	// Lost to the worker or its machine.
	"disk-full":      {},
	"folder-missing": {},
	"sandbox-died":   {},
	"interrupted":    {},
	"worker-died":    {},
	"unknown-step":   {},
	"error":          {},

	// The run is paused, since no budget could be enforced or nothing could be compared.
	"unknown-model":   {},
	"no-price":        {},
	"unmetered":       {},
	ReasonNoTreatment: {},
}

// SkipIsMissing reports whether a job that is skipped for this reason should have had an answer. An unknown reason excuses nothing.
func SkipIsMissing(reason string) bool { return !reasons[reason].Excuses }

// SkipLeavesIncomplete reports whether a run is incomplete that has skipped a job for this reason.
func SkipLeavesIncomplete(reason string) bool {
	return SkipIsMissing(reason) && !reasons[reason].Tolerated
}

// PlannedSkips returns the reasons for which a plan itself skips jobs.
func PlannedSkips() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(reasons)), func(reason string) bool { return !reasons[reason].Planned })
}

package proto

// The artifacts that more than one part knows by name.
const (
	// ArtifactPatch is an edit, as a git binary diff against the task's commit.
	ArtifactPatch = "patch"
	// ArtifactPortablePatch is kept beside a patch that is not UTF-8. It has the files to blame in git's binary form.
	ArtifactPortablePatch = "portable-patch"
)

// Why verification rejects a task.
const (
	RejectFlaky       = "flaky"
	RejectGreenAtBase = "green-at-base"
	RejectRedOnGold   = "red-on-gold"
	RejectNoRestore   = "does-not-restore"
	RejectNoTests     = "no-tests"
	RejectNoSignal    = "title-says-nothing"
)

// Why a job is lost whose commit did not restore before any edit.
const (
	ReasonFeed    = "feed-unreachable"
	ReasonRestore = "restore-failed"
)

// Why an edit fails.
const (
	FailurePatch    = "patch"
	FailureRestore  = "restore"
	FailureCompile  = "compile"
	FailureTests    = "tests"
	FailureMissing  = "missing_tests"
	FailureCrash    = "crash"
	FailureTimeout  = "timeout"
	FailureNoReport = "no_report"
)

// FailureReasons lists the values of a failed grade's Failure.
var FailureReasons = []string{
	FailurePatch, FailureRestore, FailureCompile, FailureTests, FailureMissing, FailureCrash, FailureTimeout, FailureNoReport,
}

// LabelNewAPI is the label, "yes" or "no", that a verification gives its task.
const LabelNewAPI = "new-api"

// What becomes of the tasks whose tests call names that do not exist yet.
const (
	NewAPIKeep    = "keep"
	NewAPIExclude = "exclude"
	NewAPIHint    = "hint"
)

// The suites that judge a corpus and no arm.
const (
	SuiteVerify = "verify"
	SuiteHealth = "health"
)

// Why a loop suite stops its run, or skips a task that was not rejected.
const (
	ReasonShortfall     = "shortfall"
	ReasonBelowMinimums = "below-minimums"
	ReasonNewAPI        = "new-api"
	ReasonUnverified    = "unverified"
)

// LabelIndexMode is the label by which a tool says how far it understood a tree. IndexSemantic is the best.
const (
	LabelIndexMode = "index_mode"
	IndexSemantic  = "semantic"
)

// BuildOnly returns how a task is built, without the tests and names that would tell a subject of the answer.
func (v *Verification) BuildOnly() *Verification {
	only := &Verification{Language: v.GetLanguage()}
	for _, p := range v.GetProjects() {
		only.Projects = append(only.Projects, &TestProject{Path: p.Path, Framework: p.Framework})
	}
	return only
}

package proto

// Why verification rejects a task.
const (
	RejectFlaky       = "flaky"
	RejectGreenAtBase = "green-at-base"
	RejectRedOnGold   = "red-on-gold"
	RejectNoRestore   = "does-not-restore"
	RejectNoTests     = "no-tests"
	RejectNoSignal    = "title-says-nothing"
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

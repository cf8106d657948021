package released

// These tables are all that differs from the release on purpose. The fixtures themselves never change.

// raisedSteps are the steps whose version was raised, because they can answer differently. To add one, raise the version
// and add a row without its digest: TestKeysAreThoseOfTheRelease prints that. A step that a model can drive is refused here.
var raisedSteps = []raisedStep{
	{step: "verify", today: "43281f203f40", reason: "More kinds of project build and run, so a stored rejection may be wrong."},
	{step: "health", today: "cd819c6c8d50", reason: "More kinds of project build and run, so a stored failure may be wrong."},
	{step: "mutate", today: "4cdfd8d048b3",
		reason: "A commit that asks for the latest C# is built in that of its day, and so yields mutants."},
	{step: "grade", today: "f5de298dd06e",
		reason: "Edits are built without analyzers, and a flaky test is run again, so a stored failure may be wrong."},
}

// changedArms are the built-in arms that now drive another maker's tool differently, so that its answers differ. Only those of
// testdata/inputs/keys/tools.yaml can be here. Users pay again for the rollouts of such an arm, so the reason must be worth that.
var changedArms = []changedArm{
	{suite: "agent", arm: "fuse", today: "fdb0587ed254", reason: fuseWasBusy},
	{suite: "loop", arm: "fuse", today: "fc3c86414f49", reason: fuseWasBusy},
	{suite: "loop", arm: "fuse-resident", today: "6cbba0b39d78", reason: fuseWasBusy},
	{suite: "localize", arm: "serena", today: "8abf6ea80072", reason: "It could not start offline without its C# server."},
}

const fuseWasBusy = "Fuse answered the agent that it was busy, so a stored rollout did not measure Fuse."

// readAnew are the arms of testdata/inputs/keys whose answers are read differently, in the step given. No model drives them.
var readAnew = []raisedArm{
	{arm: "server", step: "retrieve", today: "2904612c1211", reason: "Resources and structured content were scored as an empty answer."},
	{arm: "command", step: "edit", today: "825363f26fb6", reason: "An edit lacked the files that the command added against an ignore rule."},
	{arm: "theirs", step: "edit", today: "dd7ed0b5abe8", reason: "A patch that SWE-bench's harness applies was failed."},
}

// changedRuns are the lines of identities.txt whose runs ask something else, with the reason. Their jobs keep their keys.
var changedRuns = map[string]string{
	"tune-tune = 363261b8c081fc25da6b3d75a2f5b23f": "The prompt for a proposal names the default objective, which is the deciding metric.",
}

// decidingMetrics take the place of those that an arm could raise by answering with a longer list, or with one right file of many.
var decidingMetrics = map[string]string{
	"localize": "ndcg_at_10", "ranking": "ndcg_at_10", "search": "ndcg_at_10", "agent": "ndcg_at_10",
	"needle": "pass_at_limit", "findings": "strict_f1",
}

// corrections are values and wording of the release's JSON that were wrong. The test's failure names the path.
//
//	{path: `\.metrics\.false_done\.value$`, was: "0.5", now: "0.25", reason: "…"},
var corrections = []correction{
	{path: `\[(\d:)?(gold|noop)[],].*\.metrics\.(wall_ms|solved_wall_ms|time_saving)\.`, reason: noTime},
	{path: `^view .*,(gold|noop),(wall_ms|solved_wall_ms|time_saving)\]`, reason: noTime},
	{path: `^show \d+: \.scores\.(solved_)?wall_ms$`, was: "0", reason: noTime},
	{path: `\.differences\[.*\.p(_adjusted)?$`, reason: exactTest},
	{path: `\.conclusion\.sentence$`, was: "adjusted p = 1", now: "p = 1", reason: exactTest},
	{path: `\.conclusion\.sentence$`, was: "p = 0.5", now: "p = 1", reason: exactTest},
	{path: `:localize,.*\.conclusion\.(metric|sentence)$`, was: "recall", now: "ndcg_at_10", reason: boughtByLength},
	{path: `:ranking,.*\.conclusion\.(metric|sentence)$`, was: "mrr", now: "ndcg_at_10", reason: boughtByLength},
	{path: `:localize,.*\[bm25,grep\]\.conclusion\.sentence$`, was: "+0.0 points (-98.8 to +98.8", now: "+18.5 points (-100.0 to +100.0",
		reason: boughtByLength},
	{path: `[.,]` + amounts + `]?\.high$`, reason: skewed},
	{path: `(\.differences\[|^compare ).*\.` + amounts + `\.low$`, reason: skewed},
	{path: `\.conclusion\.more_tasks$`, reason: twoTasks},
	{path: `:localize,.*\[bm25,grep\]\.conclusion\.sentence$`, was: "no number of tasks", now: "about 20 more tasks",
		reason: boughtByLength},
	{path: `\.conclusion\.sentence$`, was: ". If that is the true difference, about 16 more tasks would decide it.", now: ".",
		reason: twoTasks},
	{path: `\.conclusion\.sentence$`, was: ". If that is the true difference, about 20 more tasks would decide it.", now: ".",
		reason: twoTasks},
	{path: `:localize,.*\.conclusion\.sentence$`, was: "-50.0", now: "-31.5", reason: boughtByLength},
	{path: `:ranking,.*\.conclusion\.sentence$`, was: "+25.0", now: "+31.5", reason: boughtByLength},
	{path: `\.notes\[\]$`, was: " hold, ", now: " valid, ", reason: "The docs call a task valid, and so does the note that counts them."},
}

const exactTest = "Student's t gave two tasks a p-value as low as 0.047, where the exact test can give none below 0.5."

const amounts = `(\w*tokens|\w+_ms|\w+_usd|files)`

const skewed = "A symmetric interval covered the mean of a skewed amount as little as 76% of the time, so its far end is now stretched."

const twoTasks = "Two tasks cannot tell how many more would decide a difference, and the figure was far too low."

const boughtByLength = "An arm that lists every file had the best recall, so the verdict rests on the first ten files."

const noTime = "The arms gold and noop run nothing, so their time of 0 was no measurement."

type raisedStep struct {
	step string
	// today is a digest of today's stems and keys of the step's jobs.
	today  string
	reason string
}

type raisedArm struct {
	arm, step string
	// today is a digest of today's stems and keys of those jobs.
	today  string
	reason string
}

type changedArm struct {
	suite, arm string
	// today is a digest of today's toolsets, stems and keys of the arm's jobs.
	today  string
	reason string
}

type correction struct {
	// path is a regular expression for the paths of the values.
	path string
	// was is a released value, or a part of a released text, and now takes its place.
	// Without now, that value is gone; without both, so is every value at the path.
	was, now string
	reason   string
}

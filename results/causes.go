package results

import (
	"cmp"
	"slices"

	"assay/internal/ledger"
	"assay/proto"
)

// Cause counts the candidates that are rejected, or unverified, for one reason.
type Cause struct {
	// Status is "rejected" or "unverified".
	Status string `json:"status"`
	Reason string `json:"reason"`
	Tasks  int    `json:"tasks"`
	// Job is the first of them, and Detail what it says.
	Job    int64  `json:"job"`
	Detail string `json:"detail,omitempty"`
	// Fix is what is likely to help.
	Fix string `json:"fix"`
}

// StatusUnverified is that of a [Cause] whose candidates have no verdict.
const StatusUnverified = "unverified"

const feedFix = "ASSAY_NUGET_CONFIG names the worker's feeds, ASSAY_NUGET_MODE=replace makes them replace the repository's, " +
	"and `assay doctor` tries them."

var fixes = map[string]string{
	proto.RejectGreenAtBase: "The tests pass without the change, so they cannot grade an edit. Leave it out, " +
		"or name the right test project in the recipe's projects:.",
	proto.RejectRedOnGold: "The real change fails here. If it needs another framework, a property or a setup step, give the repo a recipe:.",
	proto.RejectFlaky:     "Its tests do not give the same result each time. Leave it out, or verify with --fresh and fewer --slots.",
	proto.RejectNoRestore: "A package or an SDK is likely missing. " + feedFix,
	proto.RejectNoTests: "A task needs tests of its own: `assay corpus mine --with-tests` picks such changes. " +
		"A recipe's projects: or test: names tests that were not found.",
	proto.RejectNoSignal:    ThinFix,
	proto.ReasonTaskInvalid: "Give the change what it lacks in the corpus, or choose another query.",
	proto.ReasonTreeMissing: "Fetch the commit into the clone, or correct it in the corpus.",
	proto.ReasonToolAbsent:  "Install the tool; `assay doctor` says how.",
	proto.ReasonCancelled:   "Run the same command again.",
	ledger.StatusPending:    "The run has not ended. If it was interrupted, the same command continues it.",
	proto.ReasonFeed:        "A NuGet feed did not answer. " + feedFix,
	proto.ReasonRestore:     "The restore did not finish. Raise the recipe's timeout:, or use a nearer feed: " + feedFix,
}

const otherFix = "`assay show JOB` has the job's log. The same command tries it again."

func (v *Verified) addCause(status, reason string, task *Verification) {
	at := slices.IndexFunc(v.Causes, func(c Cause) bool { return c.Status == status && c.Reason == reason })
	if at < 0 {
		at, v.Causes = len(v.Causes), append(v.Causes, Cause{status, reason, 0, task.Job, task.Detail, cmp.Or(fixes[reason], otherFix)})
	}
	v.Causes[at].Tasks++
}

// sortCauses puts rejections first, and the commonest first among each.
func (v *Verified) sortCauses() {
	slices.SortFunc(v.Causes, func(a, b Cause) int {
		return cmp.Or(cmp.Compare(a.Status, b.Status), cmp.Compare(b.Tasks, a.Tasks), cmp.Compare(a.Reason, b.Reason))
	})
}

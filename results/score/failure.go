package score

import (
	"cmp"

	"assay/proto"
)

// The classes of failure besides the [proto.FailureReasons] of a grade.
const (
	FailedAtLimit    = "limit"
	FailedNoEdit     = "no_edit"
	FailedOtherFiles = "other_files"
)

// FailedByPrefix starts the name of the share of rollouts that fail in one of those classes.
const FailedByPrefix = "failed_by_"

// LimitOf returns the limit that ended an answer, such as "turns" or "time", or "" if it ended by itself.
func LimitOf(o *proto.Outcome) string {
	if o.GetTimedOut() {
		return cmp.Or(o.GetRollout().GetLimit(), proto.LimitTime)
	}
	return o.GetRollout().GetLimit()
}

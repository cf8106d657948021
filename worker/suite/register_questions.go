package suite

import "assay/proto"

func init() {
	steps[proto.StepAnswer], steps[proto.StepAssess] = (*Runner).answer, (*Runner).assess
}

package suite

import (
	"assay/proto"
	"assay/worker/oracle"
)

func init() {
	steps[proto.StepMutate], steps[proto.StepCheck], steps[proto.StepJudge] = withSDK(oracle.Mutate), (*Runner).check, (*Runner).judge
}

package suite

import "assay/proto"

func init() { steps[proto.StepPropose] = (*Runner).propose }

package suite

import "assay/proto"

func init() {
	steps[proto.StepMeasure] = (*Runner).measure
	steps[proto.StepReduce], steps[proto.StepSurface] = (*Runner).reduce, (*Runner).surface
}

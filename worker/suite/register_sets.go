package suite

import "assay/proto"

func init() {
	steps[proto.SuiteSemantics], steps[proto.SuiteFindings] = (*Runner).enumerate, (*Runner).enumerate
}

package score

import "assay/proto"

func init() {
	scorers[proto.SuiteSemantics], scorers[proto.SuiteFindings] = semantics, findings
}

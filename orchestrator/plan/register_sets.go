package plan

import "assay/proto"

func init() {
	definitions[proto.SuiteSemantics], definitions[proto.SuiteFindings] = semantics(), findings()
}

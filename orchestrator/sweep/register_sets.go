package sweep

import "assay/proto"

func init() {
	kindKeys[proto.KindSyntactic] = []string{}
	questionPlaceholders[proto.SuiteSemantics], questionPlaceholders[proto.SuiteFindings] = []string{"output"}, []string{"output"}
}

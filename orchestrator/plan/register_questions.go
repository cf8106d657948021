package plan

import "assay/proto"

func init() {
	definitions[proto.SuiteSearch], definitions[proto.SuiteNeedle], definitions[proto.SuiteQnA] = search(), needle, qna
}

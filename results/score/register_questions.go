package score

import "assay/proto"

func init() {
	scorers[proto.SuiteSearch], scorers[proto.SuiteNeedle], scorers[proto.SuiteQnA] = search, needle, qna
}

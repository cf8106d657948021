package score

import "assay/proto"

func init() { scorers[proto.SuiteProposal] = listed }

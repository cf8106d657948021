package plan

import "assay/proto"

func init() { definitions[proto.SuiteProposal] = proposal }

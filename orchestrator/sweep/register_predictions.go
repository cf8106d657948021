package sweep

import "assay/proto"

func init() { kindKeys[proto.KindPredictions] = []string{"files"} }

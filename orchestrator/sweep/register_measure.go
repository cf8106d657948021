package sweep

import "assay/proto"

func init() {
	kindKeys[proto.KindDiff], kindKeys[proto.KindStrip] = nil, nil
	questionPlaceholders["review"] = []string{"base", "budget", "diff"}
	questionPlaceholders["reduce"] = []string{"level", "file", "files"}
	questionPlaceholders[questionPerformance] = []string{"symbol", "file"}
}

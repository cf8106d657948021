package sweep

import "assay/proto"

func init() { questionPlaceholders["agent"] = proto.NeedleSubjects }

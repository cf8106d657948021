package trx

import "assay/proto"

// Judge grades the run of one project.
//
// Deprecated: use [Run.Grade].
func (r Run) Judge(want *proto.TestProject) *proto.Grade { return r.Grade(want) }

package arm

// Ground is what a suite provides for an arm.
//
// Deprecated: use [Environment].
type Ground = Environment

package arm

import "assay/proto"

// format is how a known tool's output is read. Each reader demands what a real answer always has,
// so that a failure can never pass for an empty answer.
type format struct {
	// files reads the answer to a query, best first.
	files func(output string, job *proto.Job) (*proto.Retrieval, error)
	// index checks the output of an index command, and returns the index's mode.
	index func(output []byte) (string, error)
	// argv may adjust the command once it is filled in, given the endings of the tree's source files.
	argv func(argv, extensions []string) ([]string, error)
	// verdict reads whether an edit compiles, and reducedStart is how shortened source begins.
	verdict      *verdictFormat
	reducedStart string
	// failure explains output that is no answer.
	failure func(output string) error
}

var formats = map[string]format{
	proto.FormatAstGrep:   {files: readAstGrep, argv: withLanguages},
	proto.FormatCodeGraph: {files: readCodeGraph},
	proto.FormatFuse: {
		files: readFuseFiles, index: readFuseIndex, verdict: &fuseVerdict, reducedStart: "<!-- fuse:manifest", failure: fuseFailure,
		argv: withoutEmptyTask,
	},
}

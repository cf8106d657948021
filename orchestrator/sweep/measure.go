package sweep

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"assay/corpus"
	"assay/internal/strict"
	"assay/proto"
)

// Operation is something that the performance suite times: a command, or calls to the arm's MCP server.
type Operation struct {
	Run    corpus.Argv `yaml:"run"`
	Calls  []Call      `yaml:"calls"`
	Expect string      `yaml:"expect"`
	Edit   bool        `yaml:"edit"`
	// Runs caps the suite's, for an operation that is slow.
	Runs int32 `yaml:"runs"`
}

// OperationPlaceholders are those that an operation has besides the usual ones.
var OperationPlaceholders = []string{"symbol", "file"}

// maxRuns keeps a job's outcome small.
const maxRuns = 10_000

// metricWord is a name that can be part of a metric's.
var metricWord = regexp.MustCompile(`^[A-Za-z][\w-]{0,39}$`)

func (s *Sweep) checkMeasuring(e *Suite) error {
	for key, names := range map[string][]string{"operations": e.Operations, "levels": e.Levels} {
		if len(names) == 0 && s.Doc.Has(e.Place.In(key)) {
			return s.Doc.Errorf(e.Place.In(key), "%s names nothing; leave it out to take all", key)
		}
		for i, name := range names {
			if !metricWord.MatchString(name) {
				return s.Doc.Errorf(e.Place.In(key, i), "%q cannot be part of a metric's name; start with a letter, and use letters, digits, - and _",
					name)
			} else if slices.Contains(names[:i], name) {
				return s.Doc.Errorf(e.Place.In(key, i), "%q is listed twice; remove one", name)
			}
		}
	}
	return s.checkRuns(e.Runs, e.Place)
}

func (s *Sweep) checkRuns(runs int32, at strict.Place) error {
	if runs > maxRuns {
		return s.Doc.Errorf(at.In("runs"), "runs may be %d at most; for more, raise rollouts", maxRuns)
	}
	return s.positive(at, map[string]float64{"runs": float64(runs)})
}

// onlyOperations reports whether an arm's operations stand in for its run or its calls.
func (a Arm) onlyOperations(question string) bool {
	return armSets[question].Timed && len(a.Operations) > 0
}

// operationTexts are the settings of an arm's operations that may hold placeholders.
func (a Arm) operationTexts() (texts []string) {
	for _, op := range a.Operations {
		calls, _ := json.Marshal(op.Calls)
		texts = append(append(texts, op.Run...), string(calls))
	}
	return texts
}

func (s *Sweep) checkOperations(a Arm, arm strict.Place) error {
	for _, name := range slices.Sorted(maps.Keys(a.Operations)) {
		op, at := a.Operations[name], arm.In("operations", name)
		_, badPattern := regexp.Compile(op.Expect)
		switch {
		case !metricWord.MatchString(name):
			return s.Doc.Errorf(at, "%q cannot be part of a metric's name; start with a letter, and use letters, digits, - and _", name)
		case name == proto.OperationIndex:
			return s.Doc.Errorf(at, "index is the name of the cold index, which the arm's index: builds; rename this operation")
		case (len(op.Run) == 0) == (len(op.Calls) == 0):
			return s.Doc.Errorf(at, "operation %q needs either run: with a command, or calls: to the arm's MCP server", name)
		case len(op.Calls) > 0 && a.Kind != proto.KindMCP:
			return s.Doc.Errorf(at.In("calls"), "only an arm of kind mcp has a server to call; use run:")
		case slices.ContainsFunc(op.Calls, func(c Call) bool { return c.Tool == "" }):
			return s.Doc.Errorf(at.In("calls"), "each call needs tool: with the name of one of the server's tools")
		case badPattern != nil:
			return s.Doc.Errorf(at.In("expect"), "expect is not a pattern in Go's syntax: %w", badPattern)
		}
		if err := s.checkRuns(op.Runs, at); err != nil {
			return err
		}
	}
	return nil
}

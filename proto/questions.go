package proto

// The suites whose questions come from files of their own.
const (
	SuiteSearch = "search"
	SuiteNeedle = "needle"
	SuiteQnA    = "qna"
)

// A question's answer is text, which for qna a job of its own assesses.
const (
	StepAnswer = "answer"
	StepAssess = "assess"
)

// KindJudge is no user's arm: it stands for the model that assesses answers.
const KindJudge = "judge"

// LabelType is the label with a needle task's type.
const LabelType = "type"

// The types of needle task.
const (
	NeedleCallChain = "trace_call_chain"
	NeedleDeadCode  = "find_dead_code"
	NeedleImpact    = "impact_assessment"
	NeedleQuiz      = "architecture_quiz"
	NeedleSymbol    = "cross_file_symbol_resolution"
)

// NeedleTypes lists them.
var NeedleTypes = []string{NeedleCallChain, NeedleDeadCode, NeedleImpact, NeedleQuiz, NeedleSymbol}

// NeedleSubjects are the placeholders that say what a needle task is about.
var NeedleSubjects = []string{"type", "symbol", "file", "scope", "depth"}

// Agents returns what calls the model in a suite: its claude arms, and its judge.
func (s *Suite) Agents() (agents []*Arm) {
	for _, arm := range s.Arms {
		if arm.Agent != nil {
			agents = append(agents, arm)
		}
	}
	if s.Judge != nil {
		agents = append(agents, s.Judge)
	}
	return agents
}

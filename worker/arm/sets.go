package arm

import (
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"assay/internal/placeholder"
	"assay/internal/sets"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/syntactic"
)

// Enumerate asks the arm for all the edges, or all the findings, of its tree.
func (s *Session) Enumerate(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	ask := s.askForSet
	if s.arm.Kind == proto.KindSyntactic {
		ask = s.readEdgesOffSource
	}
	reply, err := ask(ctx, a)
	answer := new(proto.SetAnswer) // an answer that is not finished is no answer
	if err == nil && !reply.TimedOut {
		answer, err = readSet(a.Job.Step, s.arm.Extract, decode(reply.Text))
		if err != nil {
			err = attempt.Classify(err, proto.ReasonUnreadable)
		}
	}
	if err != nil {
		s.spoiled = true
		return nil, err
	}
	for _, f := range answer.Findings {
		f.Path = strings.TrimPrefix(f.Path, s.shell.values["workspace"]+"/")
	}
	if s.Index != nil {
		answer.IndexMs = new(Milliseconds(s.Index.Elapsed))
	}
	outcome := s.Outcome(reply)
	outcome.Set = answer
	return outcome, nil
}

func readSet(suite, extract, output string) (answer *proto.SetAnswer, err error) {
	answer = new(proto.SetAnswer)
	switch {
	case extract != "":
		return sets.Extract(suite, extract, colours.ReplaceAllString(output, ""))
	case suite == proto.SuiteFindings:
		answer.Findings, err = sets.FindingAnswer([]byte(output))
	default:
		answer.Edges, err = sets.EdgeAnswer([]byte(output))
	}
	return answer, err
}

// askForSet returns what the tool printed or, if its command or calls name {{output}}, wrote there.
func (s *Session) askForSet(ctx context.Context, a *attempt.Attempt) (Reply, error) {
	file := path.Join(s.shell.box.Path(s.scratch.Temp()), fmt.Sprintf("answer-%d-%d.json", a.Job.Id, a.Job.Fence))
	reply, err := s.AskWith(ctx, a, "", placeholder.Values{"output": file})
	if err != nil || reply.TimedOut || !uses(s.arm, "output") {
		return reply, err
	}
	// The box reads it, since the host follows nothing that a subject has written.
	r, err := s.shell.run(ctx, a, []string{"cat", file}, probeTimeout)
	if err == nil && (r.Code != 0 || r.TimedOut) {
		return reply, attempt.Lost(proto.ReasonUnreadable, "%s wrote no file at {{output}}", s.arm.Run.Argv[0])
	}
	a.Keep(proto.ArtifactPrinted, reply.Text)
	a.Keep(proto.ArtifactOutput, r.Stdout)
	reply.Text, reply.Truncated = r.Stdout, r.Truncated
	return reply, err
}

// readEdgesOffSource answers for the syntactic arm, as a tool would.
func (s *Session) readEdgesOffSource(ctx context.Context, a *attempt.Attempt) (Reply, error) {
	began, sources := time.Now(), map[string]string{}
	if err := s.tree.eachSource(ctx, func(path, text string) { sources[path] = text }); err != nil {
		return Reply{}, err
	}
	var reply Reply
	for _, e := range syntactic.Edges(sources) {
		reply.Text = fmt.Appendf(reply.Text, "%s\t%s\t%s\n", e.From, e.To, e.Type)
	}
	reply.Elapsed = time.Since(began)
	a.Keep(proto.ArtifactOutput, reply.Text)
	return reply, nil
}

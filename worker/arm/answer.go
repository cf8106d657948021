package arm

import (
	"context"
	"fmt"
	"strings"

	"assay/internal/placeholder"
	"assay/internal/tokens"
	"assay/proto"
	"assay/worker/agent"
	"assay/worker/attempt"
)

// maxAnswer is how much of an answer's text is scored. A judge reads it once for each item of a rubric.
const maxAnswer = 100 << 10

// Answer puts the job's question to a command or mcp arm.
func (s *Session) Answer(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	subjects := placeholder.Values{}
	for _, name := range proto.NeedleSubjects {
		subjects[name] = a.Job.Task.Subjects[name]
	}
	reply, err := s.AskWith(ctx, a, a.Job.Task.Query, subjects)
	if err != nil {
		return nil, err
	}
	if reply.TimedOut { // an answer that is not finished is no answer
		reply.Text = nil
	}
	return s.answered(ctx, a.Job, s.Outcome(reply), colours.ReplaceAllString(decode(reply.Text), ""))
}

// AnswerByAgent puts it to a claude arm, whose answer is its closing words.
func (s *Session) AnswerByAgent(ctx context.Context, a *attempt.Attempt, rollout *agent.Rollout) (*proto.Outcome, error) {
	query := a.Job.Task.Query
	for _, name := range proto.NeedleSubjects {
		if value := a.Job.Task.Subjects[name]; value != "" {
			query += fmt.Sprintf("\n%s: %s", name, value)
		}
	}
	o, result, err := s.Drive(ctx, a, rollout, query)
	if err != nil {
		return nil, err
	}
	text := result.Transcript.Final()
	for _, dir := range result.Transcript.Dirs() {
		text = strings.ReplaceAll(text, dir+"/", "")
	}
	return s.answered(ctx, a.Job, o, text)
}

// answered completes an outcome with an answer's text and the files that it names. With extract, the answer is what that matches.
func (s *Session) answered(ctx context.Context, job *proto.Job, o *proto.Outcome, text string) (*proto.Outcome, error) {
	// Where the workspace lay is no part of an answer, nor of its grading's key.
	text = strings.ReplaceAll(strings.ReplaceAll(proto.Text(text), "\r\n", "\n"), s.shell.values["workspace"]+"/", "")
	o.Retrieval = &proto.Retrieval{Tokens: tokens.Count(text)}
	if s.arm.Extract != "" {
		parts, err := extract(s.arm.Extract, text)
		if err != nil {
			return nil, err
		}
		text = strings.Join(parts, "\n")
	} else if s.arm.Format != "" && text != "" {
		found, err := formats[s.arm.Format].files(text, job)
		if err != nil {
			return nil, attempt.Classify(err, proto.ReasonUnreadable)
		}
		text = strings.Join(found.Paths, "\n")
	}
	o.Retrieval.Paths = s.distinct(s.named(text), maxPaths)
	text = strings.TrimSpace(text)
	if len(text) > maxAnswer {
		text, o.Detail = strings.ToValidUTF8(text[:maxAnswer], ""), "only the first 100 kB of the answer are judged or searched for numbers"
	}
	o.Answer, o.Digest = text, proto.Hash(text)
	return o, s.measure(ctx, o.Retrieval)
}

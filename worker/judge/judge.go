// Package judge has a model grade an answer by a rubric, one item at a time, through the gateway.
package judge

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"time"

	"assay/internal/ledger"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/gateway"
	"assay/worker/script"
)

// Store keeps the judgements that have been paid for.
type Store interface {
	PutCheckpoint(context.Context, *proto.Job, *proto.Checkpoint) error
	Checkpoint(context.Context, *proto.Job) (*proto.Checkpoint, error)
}

const (
	// tries is how often an attempt asks about one item.
	tries = 3
	// saveTimeout bounds a write that outlives an interrupted attempt.
	saveTimeout = 10 * time.Second
)

// Assess judges the items that no earlier attempt has. Its outcome has a judgement of every item, or
// none for an empty answer: an item that cannot be judged loses the attempt.
func Assess(ctx context.Context, a *attempt.Attempt, g *gateway.Gateway, store Store) (*proto.Outcome, error) {
	job := a.Job
	answer := job.Needs[proto.StepAnswer].GetAnswer()
	if answer == "" {
		return &proto.Outcome{Class: proto.Class_CLASS_SCORED, Detail: "the answer is empty, so no model was asked"}, nil
	}
	earlier, err := store.Checkpoint(ctx, job)
	if err != nil {
		return nil, err
	}
	terms := gateway.Terms{Attempt: a, Models: job.Toolset.Arm.Agent.Models()}
	if job.Toolset.Rehearsal {
		scripted := httptest.NewServer(script.Model(func(context.Context, script.Request) script.Reply {
			return script.Reply{Text: "This is a rehearsal.\nYES"}
		}))
		defer scripted.Close()
		if terms.Rehearsal, err = gateway.NewUpstream(scripted.URL, "rehearsal"); err != nil {
			return nil, err
		}
	}
	proxy, err := g.Open(ctx, terms)
	if err != nil {
		return nil, err
	}
	defer proxy.Close()
	done := earlier.GetJudgements()
	defer func() { a.Keep("model-judged items", account(job.Task.Rubric, done)) }()
	for _, item := range job.Task.Rubric[len(done):] {
		judgement, err := judge(ctx, a, proxy, exhibit{job.Task.Query, answer, item.Text})
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", len(done)+1, err)
		}
		done = append(done, judgement)
		if err := save(ctx, store, job, done); errors.Is(err, ledger.ErrFenced) {
			return nil, err
		} else if err != nil { // the next checkpoint, or the outcome, has it too
			a.Logf("no checkpoint after item %d: %v", len(done), err)
		}
	}
	return &proto.Outcome{Class: proto.Class_CLASS_SCORED, Judgements: done}, nil
}

func save(ctx context.Context, store Store, job *proto.Job, done []*proto.Judgement) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	return store.PutCheckpoint(ctx, job, &proto.Checkpoint{Rollout: new(proto.Rollout), Judgements: done})
}

// judge asks about one item until the reply can be read.
func judge(ctx context.Context, a *attempt.Attempt, proxy *gateway.Proxy, e exhibit) (judgement *proto.Judgement, err error) {
	for range tries {
		judgement, err = ask(ctx, proxy, a.Job.Toolset.Arm.Agent.Model, e)
		if !errors.Is(err, errUnreadable) {
			return judgement, err
		}
		a.Logf("%v", err)
	}
	return nil, attempt.Classify(err, "unreadable-judgement")
}

// account lists the judgements for a reader.
func account(rubric []*proto.Criterion, judgements []*proto.Judgement) (text []byte) {
	for i, j := range judgements {
		verdict, demand := "fails", "must"
		if j.Yes != rubric[i].Negative {
			verdict = "holds"
		}
		if rubric[i].Optional {
			demand = "should"
		}
		if rubric[i].Negative {
			demand += " not"
		}
		text = fmt.Appendf(text, "%d. %s (%s): %s\n   %s\n", i+1, verdict, demand, rubric[i].Text, j.Reason)
	}
	return text
}

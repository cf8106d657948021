package queue

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"assay/internal/retry"
	"assay/proto"
)

// Delivery is a job whose ticket has reached its worker. One that the worker makes itself has nothing to acknowledge.
type Delivery struct {
	Job int64
	msg jetstream.Msg
	// left counts the ticket's jobs that are not acknowledged.
	left *atomic.Int64
}

// Ack removes the ticket from the stream with its last job. Call it once, when the ledger has the attempt's end or refused the claim.
func (d Delivery) Ack() {
	if d.msg != nil && d.left.Add(-1) == 0 {
		_ = d.msg.Ack()
	}
}

// Extend keeps the ticket from being delivered again while its job runs.
func (d Delivery) Extend() {
	if d.msg != nil {
		_ = d.msg.InProgress()
	}
}

// Receive sends a worker's tickets to out until ctx ends. It outlives a wiped stream and a restarted
// server, and tells say of them. The orchestrator's window bounds what is in
// the stream, so there is no prefetched backlog to grow stale.
func (q *Queue) Receive(ctx context.Context, worker string, ackWait time.Duration, out chan<- Delivery, say func(string)) {
	streak := retry.Streak{What: "receiving jobs from NATS", Say: say}
	for ctx.Err() == nil {
		err := q.consume(ctx, worker, ackWait, out, func() { streak.Note(nil) })
		// A busy machine misses heartbeats too. If NATS is gone, the next subscription says so.
		if ctx.Err() == nil && !errors.Is(err, jetstream.ErrNoHeartbeat) {
			streak.Note(err)
		}
		retry.Sleep(ctx, 200*time.Millisecond)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = q.js.DeleteConsumer(ctx, Stream, worker) // else it expires by itself
}

// consume calls subscribed once tickets can arrive, and returns when they no longer can.
func (q *Queue) consume(ctx context.Context, worker string, ackWait time.Duration, out chan<- Delivery, subscribed func()) error {
	if err := q.createStream(ctx); err != nil {
		return err
	}
	createCtx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	consumer, err := q.js.CreateOrUpdateConsumer(createCtx, Stream, jetstream.ConsumerConfig{
		Durable:           worker,
		FilterSubject:     ticketPrefix + worker,
		AckPolicy:         jetstream.AckExplicitPolicy,
		AckWait:           ackWait,
		MaxAckPending:     -1,
		InactiveThreshold: ticketLife,
	})
	if err != nil {
		return fmt.Errorf("create the consumer: %w", err)
	}
	broken := make(chan error, 1)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	consuming, err := consumer.Consume(func(msg jetstream.Msg) {
		ticket, err := proto.Decode[proto.Ticket](msg.Data())
		if err != nil {
			_ = msg.Term()
			return
		}
		jobs, left := append([]int64{ticket.Job}, ticket.More...), new(atomic.Int64)
		left.Store(int64(len(jobs)))
		for _, job := range jobs {
			select {
			case out <- Delivery{job, msg, left}:
			case <-ctx.Done():
			}
		}
	}, jetstream.PullHeartbeat(time.Second), jetstream.ConsumeErrHandler(func(_ jetstream.ConsumeContext, err error) {
		select {
		case broken <- err:
		default:
		}
	}))
	if err != nil {
		return fmt.Errorf("consume: %w", err)
	}
	defer consuming.Stop()
	subscribed()
	select {
	case <-ctx.Done():
		return nil
	case <-consuming.Closed():
		return jetstream.ErrConsumerDeleted
	case err := <-broken:
		return err
	}
}

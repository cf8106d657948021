// Package queue carries tickets from the orchestrator to workers over JetStream.
// Nothing here is a record: a ticket that is lost is published again from the ledger,
// and one that arrives twice fails its second claim.
package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"assay/proto"
)

// Stream is the name of the work queue.
const Stream = "ASSAY"

const (
	ticketPrefix = "assay.job."
	// A ticket that nobody took by then has long been replaced.
	ticketLife     = 10 * time.Minute
	requestTimeout = 5 * time.Second
)

// Queue is a connection to NATS.
type Queue struct {
	conn *nats.Conn
	js   jetstream.JetStream
}

// Connect connects, and reconnects for as long as the queue is open.
func Connect(ctx context.Context, address string, options ...nats.Option) (*Queue, error) {
	servers, files, err := parseAddress(address)
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	// A server that comes back with the wrong passwords for a while must not close the connection for good.
	lasting := []nats.Option{
		nats.Name("assay"), nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond), nats.IgnoreAuthErrorAbort(),
	}
	// A network that drops packets gives no error. Until the pings miss, a worker is sent jobs that it never gets.
	lasting = append(lasting, nats.PingInterval(3*time.Second))
	conn, err := nats.Connect(servers, slices.Concat(lasting, files, options)...)
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	js, err := jetstream.New(conn, jetstream.WithPublishAsyncTimeout(requestTimeout))
	if err == nil {
		q := &Queue{conn, js}
		err = q.createStream(ctx)
		if err == nil {
			return q, nil
		}
	}
	conn.Close()
	return nil, fmt.Errorf("set up JetStream (is it enabled on the server?): %w", err)
}

// Close disconnects.
func (q *Queue) Close() { q.conn.Close() }

// Connected reports whether NATS is reachable now.
func (q *Queue) Connected() bool { return q.conn.IsConnected() }

func (q *Queue) createStream(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err := q.js.CreateStream(ctx, jetstream.StreamConfig{
		Name:      Stream,
		Subjects:  []string{ticketPrefix + "*"},
		Retention: jetstream.WorkQueuePolicy,
		Storage:   jetstream.MemoryStorage,
		Discard:   jetstream.DiscardNew,
		MaxAge:    ticketLife,
	})
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return nil
	}
	return err
}

// Letter is a job addressed to a worker.
type Letter struct {
	Worker string
	Job    int64
}

// Publish sends each worker one ticket with its jobs, and waits until the stream has them. After a failure it recreates the
// stream, in case that was wiped, and tries once more.
func (q *Queue) Publish(ctx context.Context, letters []Letter) error {
	if err := q.publish(ctx, letters); err == nil {
		return nil
	}
	if err := q.createStream(ctx); err != nil {
		return fmt.Errorf("recreate the stream: %w", err)
	}
	return q.publish(ctx, letters)
}

func (q *Queue) publish(ctx context.Context, letters []Letter) error {
	tickets := map[string]*proto.Ticket{}
	for _, l := range letters {
		if t := tickets[l.Worker]; t != nil {
			t.More = append(t.More, l.Job)
		} else {
			tickets[l.Worker] = &proto.Ticket{Job: l.Job}
		}
	}
	var acks []jetstream.PubAckFuture
	for worker, t := range tickets {
		ack, err := q.js.PublishAsync(ticketPrefix+worker, proto.Encode(t))
		if err != nil {
			return fmt.Errorf("publish a job: %w", err)
		}
		acks = append(acks, ack)
	}
	for _, ack := range acks {
		select {
		case <-ack.Ok():
		case err := <-ack.Err():
			return fmt.Errorf("publish a job: %w", err)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Audience is who a signal is for.
type Audience string

// A signal tells its audience that the ledger has changed. It only saves waiting for the next poll.
const (
	Orchestrators Audience = "orchestrators"
	Workers       Audience = "workers"
)

func signalSubject(to Audience, pool string) string {
	return "assay.wake." + string(to) + ".p" + pool
}

// Signal wakes the orchestrators or the workers of a pool.
func (q *Queue) Signal(to Audience, pool string) { _ = q.conn.Publish(signalSubject(to, pool), nil) }

// Signals returns a channel that holds a value whenever a signal has come since it was last read.
func (q *Queue) Signals(to Audience, pool string) (signals <-chan struct{}, stop func(), err error) {
	ch := make(chan struct{}, 1)
	sub, err := q.conn.Subscribe(signalSubject(to, pool), func(*nats.Msg) {
		select {
		case ch <- struct{}{}:
		default:
		}
	})
	if err != nil {
		return nil, nil, fmt.Errorf("subscribe: %w", err)
	}
	return ch, func() { _ = sub.Unsubscribe() }, nil
}

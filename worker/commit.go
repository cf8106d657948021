package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.uber.org/zap"

	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/proto"
)

// commit writes completions until the channel closes, each time all that finished during the last
// write. While the ledger is out of reach they wait on disk; if the worker stops meanwhile, they stay there.
func (w *Worker) commit(ctx context.Context) {
	var pending []*proto.Completion
	spooled := 0 // how many of pending are on disk
	keep := func() {
		for ; spooled < len(pending); spooled++ {
			if err := w.spool.write(pending[spooled]); err != nil {
				w.Log.Error("could not keep an outcome on disk", zap.Int64("job", pending[spooled].Job), zap.Error(err))
			}
		}
	}
	for open, failing := true, false; open || len(pending) > 0; {
		if len(pending) == 0 {
			c, ok := <-w.completions
			if !ok {
				return
			}
			pending = append(pending, c)
		}
		pending, open = w.gather(pending)
		err := w.record(ctx, pending, keep)
		if err == nil {
			w.settle(pending, spooled)
			pending, spooled, failing = nil, 0, false
			continue
		}
		if !failing {
			w.Log.Warn("recording outcomes failed; keeping them on disk and trying again", zap.Error(err))
		}
		failing = true
		if keep(); !pause(ctx, retryEvery) {
			pending, spooled = nil, 0
		}
	}
}

// record writes completions to the ledger, and calls slow if that takes long: a network that drops
// packets gives no error for a minute, in which the worker may be killed. A stop shortens that minute.
func (w *Worker) record(ctx context.Context, cs []*proto.Completion, slow func()) error {
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		pause(limited, w.Lease/3)
		cancel()
	})()
	done := make(chan error, 1)
	go func() { done <- w.Ledger.Complete(limited, cs) }()
	select {
	case err := <-done:
		return err
	case <-time.After(w.Lease / renewals):
		slow()
		return <-done
	}
}

// gather adds the completions that are waiting, and reports whether more may come.
func (w *Worker) gather(pending []*proto.Completion) ([]*proto.Completion, bool) {
	for {
		select {
		case c, open := <-w.completions:
			if !open {
				return pending, false
			}
			pending = append(pending, c)
		default:
			return pending, true
		}
	}
}

// settle forgets jobs whose completions are committed. Only now are their tickets acknowledged.
func (w *Worker) settle(committed []*proto.Completion, spooled int) {
	w.mu.Lock()
	for _, c := range committed {
		w.held[c.Job].delivery.Ack()
		delete(w.held, c.Job)
	}
	w.mu.Unlock()
	for _, c := range committed[:spooled] {
		_ = os.Remove(w.spool.path(c)) // replaying it would change nothing
	}
	w.Queue.Signal(queue.Orchestrators, w.Pool)
}

// spool is the folder of completions that are not yet in the ledger.
type spool string

func spoolIn(home string) spool { return spool(filepath.Join(home, "spool")) }

func (s spool) path(c *proto.Completion) string {
	return filepath.Join(string(s), fmt.Sprintf("%s-%d-%d.pb", c.Run, c.Job, c.Fence))
}

func (s spool) write(c *proto.Completion) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(string(s), "partial-")
	if err != nil {
		return err
	}
	_, err = file.Write(proto.Encode(c))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	return os.Rename(file.Name(), s.path(c))
}

// replay records the completions that earlier workers left in the spool.
func (w *Worker) replay(ctx context.Context) error {
	entries, _ := os.ReadDir(string(w.spool))
	for _, entry := range entries {
		path := filepath.Join(string(w.spool), entry.Name())
		data, err := os.ReadFile(path)
		if filepath.Ext(path) != ".pb" || os.IsNotExist(err) {
			continue
		} else if err != nil {
			return err
		}
		c, err := proto.Decode[proto.Completion](data)
		if err != nil || c.Outcome == nil {
			w.Log.Warn("an outcome on disk is unreadable; leaving it there", zap.String("file", path), zap.Error(err))
			continue
		}
		if _, err := w.Ledger.FindRun(ctx, c.Run); errors.Is(err, ledger.ErrNotFound) {
			continue // another ledger's
		}
		if err := w.Ledger.Complete(ctx, []*proto.Completion{c}); err != nil {
			return err
		}
		_ = os.Remove(path)
	}
	return nil
}

package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"go.uber.org/zap"
	protobuf "google.golang.org/protobuf/proto"

	"assay/internal/files"
	"assay/internal/ledger"
	"assay/proto"
	"assay/worker/cache"
)

// spool is the folder of completions that are not yet in the ledger.
type spool string

// refusedSuffix marks a completion that the ledger refused. It is kept for a person to read, and is not replayed.
const refusedSuffix = ".refused"

func (s spool) path(c *proto.Completion) string {
	return filepath.Join(string(s), fmt.Sprintf("%s-%d-%d.pb", c.Run, c.Job, c.Fence))
}

func (s spool) write(path string, c *proto.Completion) error {
	// A write that is bound to fail would take, at each try, the last room that Postgres has to start in.
	if free, err := cache.FreeBytes(string(s)); err == nil && free < int64(protobuf.Size(c)) {
		return fmt.Errorf("the disk of %s has no room for the outcome of job %d", s, c.Job)
	}
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	return files.Write(path, 0o600, func(w io.Writer) error {
		_, err := w.Write(proto.Encode(c))
		return err
	})
}

// replay records the completions that earlier workers left in the spool. Only an outage keeps the worker from starting.
func (w *Worker) replay(ctx context.Context) error {
	entries, _ := os.ReadDir(string(w.spool))
	for _, entry := range entries {
		path := filepath.Join(string(w.spool), entry.Name())
		if filepath.Ext(path) != ".pb" {
			continue
		}
		c, err := readCompletion(path)
		if os.IsNotExist(err) { // another worker of this home was quicker
			continue
		} else if err != nil {
			w.Log.Warn("an outcome on disk is unreadable; leaving it there", zap.String("file", path), zap.Error(err))
			continue
		}
		if _, err := w.Ledger.FindRun(ctx, c.Run); errors.Is(err, ledger.ErrNotFound) {
			continue // another ledger's
		}
		switch err := w.recordAlone(ctx, c); {
		case err == nil:
			_ = os.Remove(path)
		case ledger.Outage(err):
			return err
		default:
			w.Log.Warn("the ledger refuses an outcome on disk; leaving it there", zap.String("file", path), zap.Error(err))
		}
	}
	return nil
}

func readCompletion(path string) (*proto.Completion, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c, err := proto.Decode[proto.Completion](data)
	if err == nil && c.Outcome == nil {
		err = errors.New("it has no outcome")
	}
	return c, err
}

package step

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"

	"assay/proto"
	"assay/worker/arm"
	"assay/worker/attempt"
)

func TestOnlyAnIndexTimeoutIsScored(t *testing.T) {
	empty := &proto.Outcome{Retrieval: new(proto.Retrieval)}
	failWith := func(err error) (*proto.Outcome, error) {
		run := func(context.Context, *Worker, *attempt.Attempt) (*proto.Outcome, error) { return nil, err }
		return ScoreIndexTimeout(run, empty)(t.Context(), nil, nil)
	}
	late := fmt.Errorf("%w: after 1s", arm.ErrIndexTimeout)
	o, err := failWith(late)
	if err != nil || o.Class != proto.Class_CLASS_SCORED || !o.TimedOut || o.Reason != proto.ReasonTimeout || o.Detail != late.Error() {
		t.Fatalf("a timeout came to %v, %v", o, err)
	}
	if o.Retrieval == nil || o.Retrieval == empty.Retrieval || empty.TimedOut {
		t.Errorf("%v is no copy of %v", o, empty)
	}
	if o, err := failWith(io.EOF); o != nil || !errors.Is(err, io.EOF) {
		t.Errorf("another error came to %v, %v", o, err)
	}
}

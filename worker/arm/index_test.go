package arm

import (
	"errors"
	"testing"

	"assay/worker/attempt"
	"assay/worker/soundness"
)

func TestOnlyTheToolsOwnFailureOfAnIndexIsRemembered(t *testing.T) {
	ctx, watch := new(soundness.Monitor).Begin(t.Context())
	defer func() { _ = watch.End(false) }()
	isToolsFault, crash := blame(ctx), attempt.Lost(reasonIndex, "exit status 1")
	if !isToolsFault(crash) {
		t.Error("a crash is not the tool's")
	}
	for _, err := range []error{nil, errors.New("the engine does not answer"), attempt.Classify(errBusy, reasonIndex)} {
		if isToolsFault(err) {
			t.Errorf("%v is the tool's", err)
		}
	}
	soundness.Report(ctx, &soundness.Fault{Reason: soundness.ReasonDiskFull})
	if isToolsFault(crash) || isToolsFault(ErrIndexTimeout) {
		t.Error("a failure on a full disk is the tool's")
	}
}

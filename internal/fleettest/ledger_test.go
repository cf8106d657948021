package fleettest

import (
	"bytes"
	"strings"
	"testing"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
)

func TestARepeatedClaimOrCompletionChangesNothing(t *testing.T) {
	f, ctx := New(t), t.Context()
	run := f.Submit(Run{})
	job := f.Jobs(run)[0]
	testenv.Check(t, f.Ledger.Pin(ctx, run, job.Toolset, &proto.Probe{Version: "1"}))
	_, err := f.Ledger.Admit(ctx, run)
	testenv.Check(t, err)
	_, err = f.Ledger.Renew(ctx, ledger.Worker{ID: "w", Slots: 1}, forever)
	testenv.Check(t, err)
	for fence, outcome := range []*proto.Outcome{{Class: proto.Class_CLASS_LOST}, Scored("")} {
		_, err = f.Ledger.Assign(ctx, []ledger.Assignment{{Job: job.ID, Worker: "w"}})
		testenv.Check(t, err)
		for range 2 {
			claimed, err := f.Ledger.Claim(ctx, "w", []int64{job.ID})
			if err != nil || len(claimed) != 1 || int(claimed[0].Fence) != fence+1 {
				t.Fatalf("claim %d: got %v, %v", fence+1, claimed, err)
			}
		}
		c := &proto.Completion{Run: run, Job: job.ID, Fence: int32(fence + 1), Outcome: outcome}
		for range 2 {
			testenv.Check(t, f.Ledger.Complete(ctx, []*proto.Completion{c, c}))
		}
	}
	expect(t, "job", endings(f.Jobs(run)), "[scored]")
	expect(t, "attempts", f.Results(job.ID), "[lost scored]")
}

func TestABlobComesBackWholeOrNotAtAll(t *testing.T) {
	f := New(t)
	var id string
	for _, size := range []int{0, 1, 1 << 20, 2<<20 + 1} {
		data := bytes.Repeat([]byte("abc"), size)[:size]
		var err error
		id, err = f.Ledger.PutBlob(t.Context(), bytes.NewReader(data))
		testenv.Check(t, err)
		if got, err := f.Ledger.Blob(t.Context(), proto.BlobID(data)); err != nil || !bytes.Equal(got, data) {
			t.Errorf("a blob of %d bytes came back as %d, %v", size, len(got), err)
		}
	}
	testenv.Exec(t, f.DatabaseURL,
		`UPDATE blob_chunks SET data = (SELECT data FROM blob_chunks WHERE blob = $1 AND n = 0) WHERE blob = $1`, id)
	if _, err := f.Ledger.Blob(t.Context(), id); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a damaged blob: got %v", err)
	}
}

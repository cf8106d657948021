package api

import (
	"context"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
)

// A reader that needs two connections at once would wait for ever beside enough others of its kind.
func TestAReportNeedsOnlyOneConnection(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	const connections = 8
	l := testenv.OpenLedger(t, testenv.DatabaseURL(t)+"&pool_max_conns=8")
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	var holding, readers sync.WaitGroup
	defer func() { stop(); readers.Wait() }()

	transcript, err := l.PutBlob(ctx, strings.NewReader("{}\n"))
	testenv.Check(t, err)
	p := smallPlan("paid")
	p.Suites[0].Arms[0].Agent = &proto.Agent{}
	run := ledger.Finished{ID: "paid", Plan: p}
	for n := range 2 {
		task := &proto.Task{Id: strings.Repeat("t", n+1), Repo: &proto.Repo{Name: "lib"}, Truth: &proto.Truth{Files: []string{"A.cs"}}}
		jobs := []ledger.Draft{{Step: proto.StepRetrieve, Arm: "grep", Rollout: 1}}
		run.Tasks = append(run.Tasks, ledger.TaskDraft{N: n, Task: task, Jobs: jobs})
		run.Outcomes = append(run.Outcomes,
			[]*proto.Outcome{{Class: proto.Class_CLASS_SCORED, Artifacts: map[string]string{proto.ArtifactTranscript: transcript}}})
	}
	_, err = l.Import(ctx, run)
	testenv.Check(t, err)

	holding.Add(connections - 1)
	for range connections - 1 {
		readers.Go(func() {
			_ = l.EachTask(ctx, run.ID, func(*ledger.Task) error { holding.Done(); <-ctx.Done(); return ctx.Err() })
		})
	}
	holding.Wait()
	s, ref := &Service{Ledger: l}, RunRef{Run: run.ID}
	reported, err := Conclude.Call(ctx, s, ReportRequest{RunRef: ref})
	if err != nil || reported.Warning != "" || reported.Scorecard.Suites[0].Arms[0].Driven == nil {
		t.Fatalf("got %v and the warning %q", err, reported.Warning)
	}
	archive, err := Export.Call(ctx, s, ExportRequest{RunRef: ref})
	testenv.Check(t, err)
	testenv.Check(t, archive(io.Discard))
}

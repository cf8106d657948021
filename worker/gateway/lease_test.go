package gateway_test

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/worker/gateway"
	"assay/worker/script"
)

func TestRequestsAreHeldUntilTheLeaseIsRenewed(t *testing.T) {
	testenv.Slow(t)
	var asked atomic.Int32
	w := newWorld(t, 1, func(ctx context.Context, r script.Request) script.Reply {
		asked.Add(1)
		return answer(ctx, r)
	})
	renew := func(lease time.Duration) {
		_, err := w.ledger.Renew(t.Context(), ledger.Worker{ID: "w"}, lease)
		testenv.Check(t, err)
	}
	renew(-time.Second)
	proxy, post := w.open(gateway.Terms{})
	answered := make(chan int, 1)
	go func() {
		status, _ := post("/v1/messages", turn)
		answered <- status
	}()
	testenv.Eventually(t, "the request has waited or ended", func() bool { return proxy.Usage().Waited > time.Second || len(answered) > 0 })
	if asked.Load() != 0 {
		t.Fatal("the model was asked without a lease")
	}
	renew(time.Hour)
	if status := <-answered; status != http.StatusOK {
		t.Errorf("status %d after the renewal", status)
	}
	w.wantSpent(cost)
}

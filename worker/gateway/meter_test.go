package gateway_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/testenv"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/gateway"
	"assay/worker/script"
)

func TestSurcharges(t *testing.T) {
	testenv.Slow(t)
	long := &proto.Price{Input: 1, Output: 10, LongAbove: 100_000, LongInputFactor: 5, LongOutputFactor: 2}
	for _, c := range []struct {
		reply script.Reply
		want  float64
	}{
		{script.Reply{Input: 100_000, Output: 1000}, 0.1 + 0.01},
		{script.Reply{Input: 200_000, Output: 1000}, 0.2*5 + 0.01*2},
		{script.Reply{Input: 200_000, Output: 1000, Region: "us"}, (0.2*5 + 0.01*2) * 1.1},
	} {
		w := newWorld(t, 10, func(context.Context, script.Request) script.Reply { return c.reply })
		w.job.Budget.Prices["m"] = long
		_, post := w.open(gateway.Terms{})
		post("/v1/messages", turn)
		w.wantSpent(c.want)
	}
}

func TestNothingCostsNothing(t *testing.T) {
	w := newWorld(t, 10, func(context.Context, script.Request) script.Reply { return script.Reply{Text: "ok", NoUsage: true} })
	for _, body := range []string{turn, strings.Replace(turn, "true", "false", 1)} {
		before := w.spent()
		proxy, post := w.open(gateway.Terms{})
		status, _ := post("/v1/messages", body)
		f := attempt.Classify(proxy.Err(), "")
		if status == http.StatusOK || f.Reason != gateway.ReasonUnmetered || !f.Pause || w.spent() <= before {
			t.Errorf("without usage: status %d, %+v, and $%v spent", status, f, w.spent())
		}
	}
	before := w.spent()
	delete(w.job.Budget.Prices, "m")
	proxy, post := w.open(gateway.Terms{})
	post("/v1/messages", turn)
	if f := attempt.Classify(proxy.Err(), ""); f.Reason != gateway.ReasonNoPrice || !f.Pause {
		t.Errorf("without a price: %+v", f)
	}
	proxy.Close()
	w.wantSpent(before)
}

func TestHiddenThinkingIsLifeAndIsInTheLedgerBeforeItsEnd(t *testing.T) {
	testenv.Slow(t)
	w := newWorld(t, 10, func(context.Context, script.Request) script.Reply {
		return script.Reply{Thinking: []int64{400, 600}, Pause: 50 * time.Millisecond, Stall: true}
	})
	proxy, post := w.open(gateway.Terms{})
	sent := time.Now()
	go post("/v1/messages", turn)
	testenv.Eventually(t, "the thinking is charged, as it must be should the worker be killed", func() bool { return w.spent() > 0.59 })
	if active := proxy.Usage().Active.Sub(sent); active < 100*time.Millisecond {
		t.Errorf("the last sign of life came %s after the request", active)
	}
	proxy.Close()
	w.wantSpent(0.1 + 0.5)
}

func TestARequestWithoutAnAnswerIsChargedAsTheLastOneWas(t *testing.T) {
	var requests atomic.Int32
	w := newWorld(t, 10, func(ctx context.Context, _ script.Request) script.Reply {
		switch requests.Add(1) {
		case 1:
			return script.Reply{Text: "ok"}
		case 2:
			return script.Reply{Status: http.StatusInternalServerError, ErrorType: "api_error"}
		}
		<-ctx.Done()
		return script.Reply{}
	})
	killed, post := w.open(gateway.Terms{})
	post("/v1/messages", turn)
	post("/v1/messages", turn)
	go post("/v1/messages", turn)
	testenv.Eventually(t, "the API has the request", func() bool { return requests.Load() == 3 })
	w.wantSpent(cost)
	w.job = proto.Clone(w.job)
	w.job.Fence++
	w.open(gateway.Terms{})
	w.wantSpent(cost + 0.1)
	killed.Close()
	w.wantSpent(cost + 0.1)
}

func TestAnOverloadInAStreamIsWaitedOut(t *testing.T) {
	var requests atomic.Int32
	w := newWorld(t, 10, func(context.Context, script.Request) script.Reply {
		if requests.Add(1) == 1 {
			return script.Reply{Text: "half", ErrorType: "overloaded_error"}
		}
		return script.Reply{Text: "whole"}
	})
	proxy, _ := w.open(gateway.Terms{})
	reply, err := proxy.Ask(t.Context(), gateway.Question{Model: "m", Prompt: "hi"})
	a, _ := w.ledger.Allowance(t.Context(), w.job)
	if u := proxy.Usage(); err != nil || reply.Text != "whole" || u.Turns != 1 || u.Waited == 0 || a.Throttles != 1 {
		t.Errorf("%+v, %v; usage %+v after %d throttles", reply, err, u, a.Throttles)
	}
	w.wantSpent(0.1005 + cost)
}

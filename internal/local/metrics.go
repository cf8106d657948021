package local

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"

	"assay/proto"
	"assay/worker/attempt"
)

// metered is a runner whose attempts are logged and counted.
type metered struct {
	*Runner
	log     *zap.Logger
	running prometheus.Gauge
	ended   *prometheus.HistogramVec
}

func meter(r *Runner, log *zap.Logger, registry prometheus.Registerer, slots int) metered {
	metrics := promauto.With(registry)
	metrics.NewGauge(prometheus.GaugeOpts{Name: "assay_worker_slots", Help: "How many jobs may run at once."}).Set(float64(slots))
	return metered{r, log,
		metrics.NewGauge(prometheus.GaugeOpts{Name: "assay_worker_running", Help: "Attempts that run now."}),
		metrics.NewHistogramVec(prometheus.HistogramOpts{Name: "assay_worker_attempt_seconds", Help: "Attempts that ended.",
			Buckets: prometheus.ExponentialBuckets(0.1, 3, 11)}, []string{"step", "result"}),
	}
}

func (w metered) Run(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	log := w.log.With(zap.String("run", a.Job.Run), zap.Int64("job", a.Job.Id), zap.Int32("attempt", a.Job.Fence),
		zap.String("step", a.Job.Step))
	log.Debug("attempt began")
	began := time.Now()
	w.running.Inc()
	defer w.running.Dec()
	outcome, err := w.Runner.Run(ctx, a)
	result := outcome.GetClass().Word()
	switch {
	case err == nil: // the worker logs the others, with their cause
		log.Info("attempt ended", zap.String("result", result), zap.Duration("elapsed", time.Since(began)))
	case ctx.Err() != nil:
		result = "interrupted"
	default:
		result = attempt.Classify(err, "").Class.Word()
	}
	w.ended.WithLabelValues(a.Job.Step, result).Observe(time.Since(began).Seconds())
	return outcome, err
}

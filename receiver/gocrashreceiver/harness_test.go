package gocrashreceiver

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
	"github.com/otel-gocrash/gocrash/receiver/gocrashreceiver/internal/metadatatest"
)

// A rig is a receiver in a logs and a metrics pipeline.
type rig struct {
	*liveReceiver
	t         *testing.T
	gauges    *consumertest.MetricsSink
	telemetry *componenttest.Telemetry
	log       *observer.ObservedLogs
	// onLogs is called with each batch, while its poller waits. An error refuses the batch.
	onLogs func(plog.Logs) error

	mu   sync.Mutex
	kept collectortest.Records
}

func newRig(t *testing.T, endpoints ...string) *rig {
	t.Helper()
	r := &rig{t: t, gauges: &consumertest.MetricsSink{}, telemetry: componenttest.NewTelemetry(), onLogs: func(plog.Logs) error { return nil }}
	factory, set := NewFactory(), metadatatest.NewSettings(r.telemetry)
	core, log := observer.New(zap.InfoLevel)
	set.Logger, r.log = zap.New(core), log

	config := factory.CreateDefaultConfig().(*Config)
	config.CollectionInterval, config.ClientConfig.Timeout = 10*time.Millisecond, time.Hour
	for _, endpoint := range endpoints {
		config.Targets = append(config.Targets, Target{Endpoint: endpoint, ServiceName: "shop"})
	}
	next, err := consumer.NewLogs(r.consume)
	require.NoError(t, err)
	forLogs, err := factory.CreateLogs(t.Context(), set, config, next)
	require.NoError(t, err)
	forMetrics, err := factory.CreateMetrics(t.Context(), set, config, r.gauges)
	require.NoError(t, err)
	require.Same(t, forLogs, forMetrics)
	r.liveReceiver = forLogs.(*liveReceiver)
	return r
}

func (r *rig) start() *rig {
	for range 2 { // once for each pipeline
		require.NoError(r.t, r.Start(r.t.Context(), componenttest.NewNopHost()))
		r.t.Cleanup(func() { assert.NoError(r.t, r.Shutdown(context.Background())) })
	}
	return r
}

func (r *rig) consume(_ context.Context, logs plog.Logs) error {
	err := r.onLogs(logs)
	if err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.kept = append(r.kept, collectortest.Flatten(logs)...)
	}
	return err
}

func (r *rig) records() collectortest.Records {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.kept
}

func (r *rig) dumps() collectortest.Records { return r.records().Named(schema.EventDump) }

func (r *rig) await(what string, done func() bool) {
	r.t.Helper()
	require.Eventually(r.t, done, 5*time.Minute, 10*time.Millisecond, what)
}

// awaitPolls waits for n more polls that succeed.
func (r *rig) awaitPolls(n int) {
	r.t.Helper()
	want := len(r.gauges.AllMetrics()) + n
	r.await("polls", func() bool { return len(r.gauges.AllMetrics()) >= want })
}

func (r *rig) count(name string) int {
	metric, err := r.telemetry.GetMetric("otelcol_receiver_gocrash_" + name)
	if err != nil {
		return 0
	}
	return int(metric.Data.(metricdata.Sum[int64]).DataPoints[0].Value)
}

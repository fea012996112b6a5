package gocrashconnector

import (
	"context"
	"crypto/rand"
	"maps"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/client"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/connector/connectortest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/otel-gocrash/gocrash/connector/gocrashconnector/internal/metadata"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/schema/received"
)

const (
	dumps      = "gocrash.dumps"
	findings   = "gocrash.findings"
	goroutines = "gocrash.goroutines"
	maxWait    = "gocrash.goroutine.max_wait"
	bugs       = "gocrash.bugs"
	lastSeen   = "gocrash.bug.last_seen"

	replicaDeaths = "gocrash.replica.deaths"

	interval = 30 * time.Second
)

type raw = map[string]any

// A sample is a data point that the next consumer accepted.
type sample struct {
	metric       string
	attributes   raw
	writer       string
	metadata     client.Metadata
	value        int64
	start, stamp pcommon.Timestamp
	at           time.Duration // since the rig started
}

type samples []sample

func (ss samples) where(attribute string, value any) (selected samples) {
	for _, s := range ss {
		if s.attributes[attribute] == value {
			selected = append(selected, s)
		}
	}
	return selected
}

func (ss samples) values() (values []int64) {
	for _, s := range ss {
		values = append(values, s.value)
	}
	return values
}

// latest returns the last value for each value of an attribute.
func (ss samples) latest(attribute string) map[any]int64 {
	values := map[any]int64{}
	for _, s := range ss {
		values[s.attributes[attribute]] = s.value
	}
	return values
}

func (ss samples) sum() (sum int64) {
	for _, s := range ss {
		sum += s.value
	}
	return sum
}

// A rig is a started connector on a virtual clock, and its next consumer.
type rig struct {
	connector.Logs
	t         *testing.T
	began     time.Time
	telemetry *componenttest.Telemetry
	logs      *observer.ObservedLogs

	mu       sync.Mutex
	answer   func(context.Context) error // nil accepts
	batches  []pmetric.Metrics
	accepted samples
}

func withRig(t *testing.T, configure func(*Config), test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		test(t, newRig(t, connectortest.NewNopSettings(metadata.Type), configure))
	})
}

func newRig(t *testing.T, set connector.Settings, configure func(*Config)) *rig {
	t.Helper()
	return newRigOn(t, componenttest.NewNopHost(), set, configure)
}

func newRigOn(t *testing.T, host component.Host, set connector.Settings, configure func(*Config)) *rig {
	t.Helper()
	core, logs := observer.New(zap.WarnLevel)
	r := &rig{t: t, began: time.Now(), telemetry: componenttest.NewTelemetry(), logs: logs}
	set.Logger, set.MeterProvider = zap.New(core), r.telemetry.NewTelemetrySettings().MeterProvider
	cfg := createDefaultConfig().(*Config)
	if configure != nil {
		configure(cfg)
	}
	require.NoError(t, cfg.Validate())
	next, err := consumer.NewMetrics(r.consume)
	require.NoError(t, err)
	r.Logs, err = NewFactory().CreateLogsToMetrics(t.Context(), set, cfg, next)
	require.NoError(t, err)
	require.NoError(t, r.Start(t.Context(), host))
	t.Cleanup(func() {
		r.answerWith(nil)
		require.NoError(t, r.Shutdown(context.WithoutCancel(t.Context())))
	})
	return r
}

func (r *rig) answerWith(answer func(context.Context) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *rig) refuse(err error) {
	r.answerWith(func(context.Context) error { return err })
}

func (r *rig) consume(ctx context.Context, metrics pmetric.Metrics) error {
	r.mu.Lock()
	answer := r.answer
	r.mu.Unlock()
	if answer != nil {
		if err := answer(ctx); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.batches = append(r.batches, metrics)
	resource := metrics.ResourceMetrics().At(0)
	for _, m := range resource.ScopeMetrics().At(0).Metrics().All() {
		for _, p := range pointsOf(m).All() {
			r.accepted = append(r.accepted, sample{
				metric: m.Name(), attributes: p.Attributes().AsRaw(), value: p.IntValue(),
				writer: received.Text(resource.Resource().Attributes(), attrInstance), metadata: client.FromContext(ctx).Metadata,
				start: p.StartTimestamp(), stamp: p.Timestamp(), at: time.Since(r.began),
			})
		}
	}
	return nil
}

func pointsOf(m pmetric.Metric) pmetric.NumberDataPointSlice {
	if m.Type() == pmetric.MetricTypeSum {
		return m.Sum().DataPoints()
	}
	return m.Gauge().DataPoints()
}

// samples returns what has been accepted of a metric, once the connector is at rest.
func (r *rig) samples(metric string) (selected samples) {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.accepted {
		if s.metric == metric {
			selected = append(selected, s)
		}
	}
	return selected
}

func (r *rig) allBatches() []pmetric.Metrics {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.batches
}

func (r *rig) send(logs plog.Logs) {
	r.sendAs(nil, logs)
}

func (r *rig) sendAs(headers map[string][]string, logs plog.Logs) {
	logs.MarkReadOnly()
	ctx := client.NewContext(r.t.Context(), client.Info{Metadata: client.NewMetadata(headers)})
	require.NoError(r.t, r.ConsumeLogs(ctx, logs))
	synctest.Wait()
}

// crash returns a dump record of a service: a panic with a new id, unless attributes say otherwise.
func crash(service string, attributes raw) plog.Logs {
	return crashOf(raw{"service.name": service}, attributes)
}

func crashOf(resource, attributes raw) plog.Logs {
	all := raw{schema.ID: strings.ToLower(rand.Text()), schema.Type: "panic", schema.Cause: "nil_dereference", schema.Fatal: true}
	maps.Copy(all, attributes)
	logs := plog.NewLogs()
	resourceLogs := logs.ResourceLogs().AppendEmpty()
	r := resourceLogs.ScopeLogs().AppendEmpty().LogRecords().AppendEmpty()
	r.SetEventName(schema.EventDump)
	if resourceLogs.Resource().Attributes().FromRaw(resource) != nil || r.Attributes().FromRaw(all) != nil {
		panic("an attribute of a type that pdata lacks")
	}
	return logs
}

func firstRecord(logs plog.Logs) plog.LogRecord {
	return logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().At(0)
}

func aged(age time.Duration, logs plog.Logs) plog.Logs {
	firstRecord(logs).SetTimestamp(pcommon.NewTimestampFromTime(time.Now().Add(-age)))
	return logs
}

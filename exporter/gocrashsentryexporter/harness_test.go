package gocrashsentryexporter

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/config/configopaque"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/exporter/exportertest"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/otel-gocrash/gocrash/exporter/gocrashsentryexporter/internal/metadata"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/sentrytest"
)

type raw = map[string]any

// A rig is a started exporter and its tracker.
type rig struct {
	exporter.Logs
	*sentrytest.Server
	t         *testing.T
	telemetry *componenttest.Telemetry
	logs      *observer.ObservedLogs
	stop      func() // sends what waits
}

func newRig(t *testing.T, configure func(*rig, *Config)) *rig {
	t.Helper()
	core, logs := observer.New(zap.DebugLevel)
	r := &rig{Server: sentrytest.NewServer(t), t: t, telemetry: componenttest.NewTelemetry(), logs: logs}
	set := exportertest.NewNopSettings(metadata.Type)
	set.ID, set.Logger, set.MeterProvider = component.NewID(metadata.Type), zap.New(core), r.telemetry.NewTelemetrySettings().MeterProvider

	cfg := createDefaultConfig().(*Config)
	cfg.DSN, cfg.RetryConfig.InitialInterval = configopaque.String(r.DSN("1")), time.Millisecond
	if configure != nil {
		configure(r, cfg)
	}
	require.NoError(t, cfg.Validate())
	var err error
	r.Logs, err = NewFactory().CreateLogs(t.Context(), set, cfg)
	require.NoError(t, err)
	require.NoError(t, r.Start(t.Context(), componenttest.NewNopHost()))
	r.stop = sync.OnceFunc(func() { assert.NoError(t, r.Shutdown(context.WithoutCancel(t.Context()))) })
	t.Cleanup(func() {
		r.stop()
		for _, entry := range logs.All() {
			assert.NotContains(t, fmt.Sprint(entry.Message, entry.ContextMap()), sentrytest.Key)
		}
	})
	return r
}

func (r *rig) send(logs plog.Logs) {
	logs.MarkReadOnly()
	require.NoError(r.t, r.ConsumeLogs(r.t.Context(), logs))
}

func (r *rig) until(done func() bool) {
	r.t.Helper()
	require.Eventually(r.t, done, time.Minute, 2*time.Millisecond)
}

// await returns the events once there have been that many requests.
func (r *rig) await(requests int) []sentrytest.Event {
	r.t.Helper()
	r.until(func() bool { return len(r.Events()) >= requests })
	return r.Events()
}

// counted returns the sum of one of the collector's own counters.
func (r *rig) counted(name string) (sum int64) {
	metric, err := r.telemetry.GetMetric("otelcol_exporter_" + name)
	if err != nil {
		return 0
	}
	for _, point := range metric.Data.(metricdata.Sum[int64]).DataPoints {
		sum += point.Value
	}
	return sum
}

func eventOf(t *testing.T, logs plog.Logs) sentrytest.Event {
	t.Helper()
	r := newRig(t, nil)
	r.send(logs)
	return r.await(1)[0]
}

// crash returns a batch with a dump record: a panic of shop, unless the attributes say otherwise.
func crash(id string, resource, attributes raw) plog.Logs {
	logs, who, what := plog.NewLogs(), raw{"service.name": "shop"}, raw{schema.ID: id, schema.Type: "panic", schema.BugID: "b1-a"}
	maps.Copy(who, resource)
	maps.Copy(what, attributes)
	resourceLogs := logs.ResourceLogs().AppendEmpty()
	resourceLogs.ScopeLogs().AppendEmpty()
	if resourceLogs.Resource().Attributes().FromRaw(who) != nil {
		panic("an attribute of a type that pdata lacks")
	}
	addRecord(logs, schema.EventDump, "the raw text", what)
	return logs
}

func addRecord(logs plog.Logs, event, body string, attributes raw) {
	r := logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().AppendEmpty()
	r.SetEventName(event)
	r.Body().SetStr(body)
	if r.Attributes().FromRaw(attributes) != nil {
		panic("an attribute of a type that pdata lacks")
	}
}

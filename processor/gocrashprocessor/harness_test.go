package gocrashprocessor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/client"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/memstore"
	"github.com/otel-gocrash/gocrash/processor/gocrashprocessor/internal/metadatatest"
)

// The tests run in synctest bubbles, whose clock is virtual.

var boom = []string{"panic: boom", "", "goroutine 1 [running]:", "main.main()", "\t/src/main.go:9 +0x1d"}

func waiters(from, count int) []string {
	var lines []string
	for id := from; id < from+count; id++ {
		lines = append(lines, "", fmt.Sprintf("goroutine %d [select]:", id), "main.wait()", "\t/src/wait.go:3 +0x1")
	}
	return lines
}

// logsOf returns one record for each line, from a service.
func logsOf(service string, lines ...string) plog.Logs {
	logs := plog.NewLogs()
	resource := logs.ResourceLogs().AppendEmpty()
	resource.Resource().Attributes().PutStr("service.name", service)
	records := resource.ScopeLogs().AppendEmpty().LogRecords()
	for _, line := range lines {
		lr := records.AppendEmpty()
		lr.Body().SetStr(line)
		lr.Attributes().PutStr("log.file.name", "app.log")
	}
	return logs
}

func recordsOf(logs plog.Logs) plog.LogRecordSlice {
	return logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords()
}

// A delivery is a record that the next consumer accepted.
type delivery struct {
	plog.LogRecord
	service, tenant string
}

func (d delivery) attr(key string) string {
	if value, ok := d.Attributes().Get(key); ok {
		return value.AsString()
	}
	return ""
}

// A downstream is the next consumer. Like the batch processor, it empties what it accepts.
type downstream struct {
	mu      sync.Mutex
	got     []delivery
	largest int
	decide  func(plog.Logs) error
}

func (*downstream) Capabilities() consumer.Capabilities {
	return consumer.Capabilities{MutatesData: true}
}

func (d *downstream) ConsumeLogs(ctx context.Context, logs plog.Logs) error {
	d.mu.Lock()
	decide := d.decide
	d.mu.Unlock()
	if decide != nil {
		if err := decide(logs); err != nil {
			return err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.largest = max(d.largest, sizer.LogsSize(logs))
	for _, resource := range logs.ResourceLogs().All() {
		service, _ := resource.Resource().Attributes().Get("service.name")
		for _, scope := range resource.ScopeLogs().All() {
			for _, lr := range scope.LogRecords().All() {
				taken := delivery{plog.NewLogRecord(), service.Str(), strings.Join(client.FromContext(ctx).Metadata.Get("tenant"), ",")}
				lr.MoveTo(taken.LogRecord)
				d.got = append(d.got, taken)
			}
		}
	}
	return nil
}

func (d *downstream) answer(decide func(plog.Logs) error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.decide = decide
}

func (d *downstream) refuse(err error) { d.answer(func(plog.Logs) error { return err }) }

// events returns the records with an event name; "" gives the ordinary ones.
func (d *downstream) events(name string) []delivery {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(d.got), func(r delivery) bool { return r.EventName() != name })
}

func (d *downstream) ordinary() []string {
	var bodies []string
	for _, r := range d.events("") {
		bodies = append(bodies, r.Body().AsString())
	}
	return bodies
}

// text puts a dump's parts together again, each number once.
func (d *downstream) text(dump delivery) string {
	parts := map[string]string{}
	for _, r := range d.events(schema.EventText) {
		if r.attr(schema.ID) == dump.attr(schema.ID) {
			parts[r.attr(schema.Part)] = r.Body().AsString()
		}
	}
	var text strings.Builder
	text.WriteString(dump.Body().AsString())
	for part := range len(parts) {
		text.WriteString(parts[fmt.Sprint(part+2)])
	}
	return text.String()
}

// final returns the last record that gives a dump's totals.
func (d *downstream) final(dump delivery) delivery {
	for _, update := range d.events(schema.EventUpdate) {
		if update.attr(schema.ID) == dump.attr(schema.ID) {
			dump = update
		}
	}
	return dump
}

type rig struct {
	*crashProcessor
	t       testing.TB
	next    *downstream
	metrics *componenttest.Telemetry
	logs    *observer.ObservedLogs
}

type host map[component.ID]component.Component

func (h host) GetExtensions() map[component.ID]component.Component { return h }

var storageID = component.MustNewID("file_storage")

// start runs a processor until the test ends. store may be nil.
func start(t testing.TB, next *downstream, store *memstore.Store, configure func(*Config)) *rig {
	t.Helper()
	config, _ := createDefaultConfig().(*Config)
	if store != nil {
		config.Storage = &storageID
	}
	if configure != nil {
		configure(config)
	}
	r := &rig{t: t, next: next, metrics: componenttest.NewTelemetry()}
	set := metadatatest.NewSettings(r.metrics)
	core, logs := observer.New(zap.InfoLevel)
	set.Logger, r.logs = zap.New(core), logs
	var err error
	r.crashProcessor, err = newProcessor(set, config, next)
	require.NoError(t, err)
	require.NoError(t, r.Start(t.Context(), host{storageID: store}))
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		require.NoError(t, r.Shutdown(ctx))
		require.NoError(t, r.metrics.Shutdown(ctx))
	})
	return r
}

// inBubble runs a test with a processor that has no storage.
func inBubble(t *testing.T, configure func(*Config), test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, start(t, &downstream{}, nil, configure)) })
}

func (r *rig) send(service string, lines ...string) {
	r.t.Helper()
	r.consume(logsOf(service, lines...))
}

func (r *rig) consume(logs plog.Logs) {
	r.t.Helper()
	require.NoError(r.t, r.ConsumeLogs(r.t.Context(), logs))
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// idle lets the idle timeout pass, and returns the dump records so far.
func (r *rig) idle() []delivery {
	pass(r.config.IdleTimeout * 5 / 4)
	return r.next.events(schema.EventDump)
}

// assertAllIsLetGo lets every pause end, and checks that the processor then holds nothing.
func (r *rig) assertAllIsLetGo() {
	r.t.Helper()
	pass(r.config.ResumeTimeout + 2*r.config.IdleTimeout)
	assert.Zero(r.t, r.heldBytes())
	r.streams.mu.RLock()
	defer r.streams.mu.RUnlock()
	assert.Zero(r.t, len(r.streams.byKey)+r.streams.opened.Len()+r.streams.paused.Len())
}

// count adds up the points of one of the processor's own counters that have an attribute value, or all for "".
func (r *rig) count(name, value string) (total int64) {
	found, err := r.metrics.GetMetric("otelcol_processor_gocrash_" + name)
	if err != nil {
		return 0
	}
	sum, _ := found.Data.(metricdata.Sum[int64])
	for _, point := range sum.DataPoints {
		if strings.Contains(point.Attributes.Encoded(attribute.DefaultEncoder()), value) {
			total += point.Value
		}
	}
	return total
}

func at(seconds int64) pcommon.Timestamp { return pcommon.NewTimestampFromTime(time.Unix(seconds, 0)) }

// everything prints the bodies and attributes of all records.
func (d *downstream) everything() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	var all strings.Builder
	for _, r := range d.got {
		fmt.Fprintln(&all, r.Body().AsString(), r.Attributes().AsRaw())
	}
	return all.String()
}

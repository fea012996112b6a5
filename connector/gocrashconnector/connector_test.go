package gocrashconnector

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/connector"
	"go.opentelemetry.io/collector/connector/connectortest"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/sdk/metric/metricdata/metricdatatest"

	"github.com/otel-gocrash/gocrash/connector/gocrashconnector/internal/metadata"
	"github.com/otel-gocrash/gocrash/connector/gocrashconnector/internal/metadatatest"
	"github.com/otel-gocrash/gocrash/internal/schema"
)

func TestNamesUnitsAndAttributes(t *testing.T) {
	withRig(t, nil, func(t *testing.T, r *rig) {
		r.send(crash("shop", raw{
			schema.Type: "signal", schema.Cause: "sigquit", schema.Findings: []any{"pileup"},
			schema.GoroutineCount: 9, schema.GoroutineStates: raw{"select": 9}, schema.GoroutineMaxWait: 600,
			schema.ExceptionMessage: "never a label",
		}))
		got := map[string]string{}
		for _, m := range r.allBatches()[0].ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().All() {
			kind := m.Type().String()
			if m.Type() == pmetric.MetricTypeSum {
				kind = fmt.Sprint(m.Sum().AggregationTemporality(), " monotonic=", m.Sum().IsMonotonic())
			}
			point := pointsOf(m).At(0)
			got[m.Name()] = fmt.Sprintf("%s %s %v %d", kind, m.Unit(), point.Attributes().AsRaw(), point.IntValue())
		}
		assert.Equal(t, map[string]string{
			dumps:         "Cumulative monotonic=true {dump} map[gocrash.cause:sigquit gocrash.fatal:true gocrash.type:signal gocrash.workload:shop] 0",
			findings:      "Cumulative monotonic=true {finding} map[gocrash.finding:pileup gocrash.workload:shop] 0",
			goroutines:    "Gauge {goroutine} map[gocrash.goroutine.state:select gocrash.workload:shop] 9",
			maxWait:       "Gauge s map[gocrash.workload:shop] 600",
			replicaDeaths: "Gauge {dump} map[gocrash.cause:sigquit gocrash.type:signal gocrash.workload:shop] 1",
		}, got)
		time.Sleep(interval)
		assert.Equal(t, []int64{0, 1}, r.samples(findings).values())
	})
}

func TestZeroShowsAtOnceAndForAWholeInterval(t *testing.T) {
	for _, offset := range []time.Duration{0, time.Second, interval - time.Millisecond, interval, 100 * time.Second} {
		withRig(t, nil, func(t *testing.T, r *rig) {
			time.Sleep(offset)
			r.send(crash("shop", nil))
			r.send(crash("shop", nil))
			time.Sleep(2 * interval)

			got := r.samples(dumps)
			require.Zero(t, got[0].value)
			assert.InDelta(t, offset, got[0].at, float64(flushGap), "the zero leaves at once")
			for got[1].value == 0 {
				got = append(got[:1], got[2:]...)
			}
			assert.EqualValues(t, 2, got[1].value)
			assert.GreaterOrEqual(t, got[1].at-got[0].at, interval)
			assert.LessOrEqual(t, got[1].at-got[0].at, interval+flushGap, "the count does not wait for the next flush")
			assert.Equal(t, got[0].start, got[1].start)
			assert.Less(t, got[0].start, got[0].stamp)
		})
	}
}

func TestLiveSeriesAreSentAtEveryFlushUntilTheyExpire(t *testing.T) {
	withRig(t, func(c *Config) { c.SeriesExpiration, c.MaxSeries = 4*interval+time.Second, 1 }, func(t *testing.T, r *rig) {
		r.send(crash("shop", nil))
		time.Sleep(time.Hour)
		require.Equal(t, []int64{0, 1, 1, 1, 1}, r.samples(dumps).values())
		assert.Empty(t, r.Logs.(*crashConnector).table.tenants)

		r.send(crash("shop", nil))
		time.Sleep(interval)
		got := r.samples(dumps).where(attrWorkload, "shop")
		assert.Equal(t, []int64{0, 1}, slices.Compact(got[5:].values()), "it has its room back, and starts at zero")
		assert.Greater(t, got[5].start, got[4].stamp)
	})
}

func TestDelta(t *testing.T) {
	withRig(t, func(c *Config) { c.Temporality = Delta }, func(t *testing.T, r *rig) {
		r.send(crash("shop", nil))
		time.Sleep(time.Second)
		r.send(crash("shop", nil))
		r.send(crash("shop", nil))
		time.Sleep(2 * interval)

		got := r.samples(dumps)
		require.Equal(t, []int64{1, 2, 0}, got.values())
		assert.Equal(t, got[0].stamp, got[1].start, "periods leave no gap")
		assert.Equal(t, got[1].stamp, got[2].start)
		sum := r.allBatches()[0].ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().At(0).Sum()
		assert.Equal(t, pmetric.AggregationTemporalityDelta, sum.AggregationTemporality())
	})
}

func TestGaugesFollowTheLatestDumpOfSeveralGoroutines(t *testing.T) {
	dump := func(count, wait int, states raw) plog.Logs {
		return crash("shop", raw{schema.GoroutineCount: count, schema.GoroutineStates: states, schema.GoroutineMaxWait: wait})
	}
	withRig(t, nil, func(t *testing.T, r *rig) {
		expect := func(why string, wait int64, states map[any]int64) {
			time.Sleep(interval)
			assert.Equal(t, states, r.samples(goroutines).latest(attrState), why)
			assert.Equal(t, map[any]int64{"shop": wait}, r.samples(maxWait).latest(attrWorkload), why)
		}
		pileUp := map[any]int64{"select": 800, "running": 1, "other": 2}
		r.send(dump(803, 60, raw{"select": 800, "running": 1, "not Go's": 2}))
		expect("the first dump", 60, pileUp)
		r.send(dump(1, 0, raw{"running": 1}))
		expect("a lone goroutine", 60, pileUp)
		r.send(dump(40, 0, raw{}))
		expect("a profile without states", 60, pileUp)
		r.send(aged(time.Hour, dump(2, 0, raw{"sleep": 2})))
		expect("an older dump", 60, pileUp)
		r.send(dump(3, 0, raw{"sleep": 2, "running": 1}))
		expect("a newer dump", 0, map[any]int64{"select": 0, "running": 1, "other": 0, "sleep": 2})
	})
}

func TestOverflowKeepsTheTotal(t *testing.T) {
	withRig(t, func(c *Config) { c.MaxSeries = 2 }, func(t *testing.T, r *rig) {
		for _, service := range []string{"a", "b", "c", "d", "a", "e"} {
			r.send(crash(service, nil))
		}
		time.Sleep(2 * interval)
		assert.Equal(t, map[any]int64{"a": 2, "b": 1, "overflow": 3}, r.samples(dumps).latest(attrWorkload))
		overflow := r.samples(dumps).where(attrOverflow, true)
		assert.Zero(t, overflow[0].value)
		assert.Equal(t, "panic", overflow[0].attributes[schema.Type], "alerts select by type")
		assert.Equal(t, 1, r.logs.FilterMessageSnippet("overflow").Len())
		assert.Len(t, r.Logs.(*crashConnector).table.tenants[""].workloads, 3)
		metadatatest.AssertEqualConnectorGocrashSeries(t, r.telemetry,
			[]metricdata.DataPoint[int64]{{Value: 3}}, metricdatatest.IgnoreTimestamp())
	})
}

func TestManySeriesLeaveInSmallBatches(t *testing.T) {
	withRig(t, nil, func(t *testing.T, r *rig) {
		logs := plog.NewLogs()
		for i := range 2500 {
			crash(fmt.Sprint("service-", i), nil).ResourceLogs().MoveAndAppendTo(logs.ResourceLogs())
		}
		r.send(logs)
		time.Sleep(time.Second)
		assert.Len(t, r.samples(dumps), 2500)
		for _, b := range r.allBatches() {
			assert.LessOrEqual(t, b.DataPointCount(), maxBatchPoints)
		}
	})
}

func TestDuplicateAndOldDumpsAreSkipped(t *testing.T) {
	withRig(t, func(c *Config) { c.MaxRecordAge = time.Hour }, func(t *testing.T, r *rig) {
		for range 3 {
			r.send(crash("again", raw{schema.ID: "1"}))
			r.send(crash("no id", raw{schema.ID: ""}))
		}
		r.send(crash("elsewhere", raw{schema.ID: "1"}))
		r.send(aged(59*time.Minute, crash("recent", nil)))
		r.send(aged(61*time.Minute, crash("backfill", nil)))
		time.Sleep(2 * interval)

		assert.Equal(t, map[any]int64{"again": 1, "no id": 3, "elsewhere": 1, "recent": 1}, r.samples(dumps).latest(attrWorkload))
		metadatatest.AssertEqualConnectorGocrashSkippedDumps(t, r.telemetry, []metricdata.DataPoint[int64]{
			{Value: 2, Attributes: attribute.NewSet(attribute.String("reason", "duplicate"))},
			{Value: 1, Attributes: attribute.NewSet(attribute.String("reason", "too_old"))},
		}, metricdatatest.IgnoreTimestamp())
	})
}

func TestRecentDumpsForgetTheOldest(t *testing.T) {
	recent := newRecentDumps()
	for i := range maxRecentDumps + 2 {
		require.True(t, recent.add(dumpKey{id: fmt.Sprint(i)}))
	}
	assert.Len(t, recent.seen, maxRecentDumps)
	assert.False(t, recent.add(dumpKey{id: "2"}))
	assert.True(t, recent.add(dumpKey{id: "1"}))
}

func TestOnlyDumpRecordsCount(t *testing.T) {
	withRig(t, nil, func(t *testing.T, r *rig) {
		for _, event := range []string{"", schema.EventText, schema.EventStack} {
			logs := crash("shop", nil)
			firstRecord(logs).SetEventName(event)
			r.send(logs)
		}
		time.Sleep(2 * interval)
		assert.Empty(t, r.samples(dumps))
	})
}

func TestTenants(t *testing.T) {
	configure := func(c *Config) {
		c.MetadataKeys, c.MetadataCardinalityLimit = []string{"X-Tenant"}, 2
	}
	withRig(t, configure, func(t *testing.T, r *rig) {
		for _, d := range [][2]string{{"red", "1"}, {"blue", "1"}, {"blue", "2"}, {"late", "1"}, {"later", "1"}, {"last", "1"}} {
			r.sendAs(map[string][]string{"x-tenant": {d[0]}, "x-request": {d[1]}}, crash("shop", raw{schema.ID: d[1]}))
		}
		time.Sleep(2 * interval)

		counts, writers := map[string]int64{}, map[string]bool{}
		for _, s := range r.samples(dumps) {
			counts[fmt.Sprint(s.metadata.Get("x-tenant"), s.attributes[attrWorkload])] = s.value
			writers[s.writer] = true
			assert.Empty(t, s.metadata.Get("x-request"))
			assert.NotContains(t, fmt.Sprint(s.writer, s.attributes), "blue", "metadata may be a secret")
		}
		assert.Equal(t, map[string]int64{"[red]shop": 1, "[blue]shop": 2, "[]overflow": 3}, counts)
		assert.Len(t, writers, 3)
	})
}

func TestEachConnectorIsItsOwnWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		writer := func(instance, name string) string {
			set := connectortest.NewNopSettings(metadata.Type)
			set.ID = component.NewIDWithName(metadata.Type, name)
			set.Resource.Attributes().PutStr(attrInstance, instance)
			r := newRig(t, set, nil)
			r.send(crashOf(raw{"service.name": "shop", attrInstance: "pod-1"}, nil))
			return r.samples(dumps)[0].writer
		}
		assert.Equal(t, "node-1", writer("node-1", ""))
		assert.Equal(t, "node-1/second", writer("node-1", "second"))
		first, second := writer("", ""), writer("", "")
		assert.NotEqual(t, first, second)
	})
}

func ordinaryBatch(tb testing.TB) (connector.Logs, plog.Logs) {
	tb.Helper()
	c, err := createLogsToMetrics(tb.Context(), connectortest.NewNopSettings(metadata.Type), createDefaultConfig(), consumertest.NewNop())
	require.NoError(tb, err)
	logs := plog.NewLogs()
	records := logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty().LogRecords()
	for range 100 {
		records.AppendEmpty().Body().SetStr("GET /healthz 200")
	}
	return c, logs
}

func TestOrdinaryRecordsAllocateNothing(t *testing.T) {
	c, logs := ordinaryBatch(t)
	assert.Zero(t, testing.AllocsPerRun(100, func() { _ = c.ConsumeLogs(t.Context(), logs) }))
}

func BenchmarkOrdinaryRecords(b *testing.B) {
	c, logs := ordinaryBatch(b)
	b.ReportAllocs()
	for b.Loop() {
		_ = c.ConsumeLogs(b.Context(), logs)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*logs.LogRecordCount()), "ns/record")
}

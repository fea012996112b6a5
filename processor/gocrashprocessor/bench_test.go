package gocrashprocessor

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/processor/processortest"

	"github.com/otel-gocrash/gocrash/internal/testing/crashtest"
	"github.com/otel-gocrash/gocrash/processor/gocrashprocessor/internal/metadata"
)

const batchSize = 100 // as file_log's

var (
	ordinaryLines = []string{
		`I0102 15:04:05.000123       1 reflector.go:255] Listing and watching *v1.Pod from k8s.io/client-go/informers/factory.go:134`,
		`{"level":"info","ts":"2025-01-02T15:04:05.000Z","caller":"http/server.go:88","msg":"request served","status":200,"ms":3}`,
		`time=2025-01-02T15:04:05.000Z level=info msg="order stored" order=81234 customer=5512 region=eu-west duration=12.5ms`,
	}
	nearMisses = []string{
		`I0102 15:04:05.000123       1 stats.go:55] runtime statistics of this process: goroutines=41 threads=12 heap=18MiB`,
		`{"level":"info","ts":"2025-01-02T15:04:05.000Z","caller":"radio/link.go:88","msg":"SIGNAL strength is good","dbm":-61}`,
		`time=2025-01-02T15:04:05.000Z level=info msg="health of the last minute: panic recovered: 0" requests=81234 errors=0`,
	}
)

func batchOf(lines []string) plog.Logs {
	return logsOf("shop", slices.Repeat(lines, batchSize)[:batchSize]...)
}

// discarding returns a processor that sends nowhere, with a dump open in as many other streams.
func discarding(tb testing.TB, open int, configure ...func(*Config)) *crashProcessor {
	config, _ := createDefaultConfig().(*Config)
	config.IdleTimeout = time.Hour
	for _, set := range configure {
		set(config)
	}
	p, err := newProcessor(processortest.NewNopSettings(metadata.Type), config, consumertest.NewNop())
	require.NoError(tb, err)
	require.NoError(tb, p.Start(tb.Context(), nil))
	tb.Cleanup(func() { require.NoError(tb, p.Shutdown(context.WithoutCancel(tb.Context()))) })
	for i := range open {
		require.NoError(tb, p.ConsumeLogs(tb.Context(), logsOf(fmt.Sprint(i), boom...)))
	}
	return p
}

// allocations returns the fewest that a batch costs in 20 tries. The first ones fill the last lines,
// and under the race detector a pool drops its memory at random.
func allocations(t *testing.T, p *crashProcessor, logs plog.Logs) float64 {
	fewest, ctx := math.Inf(1), t.Context()
	for range 20 {
		fewest = min(fewest, testing.AllocsPerRun(1, func() { _ = p.ConsumeLogs(ctx, logs) }))
	}
	return fewest
}

func TestOrdinaryRecordsCostNoAllocation(t *testing.T) {
	for _, open := range []int{0, 3} {
		assert.Zero(t, allocations(t, discarding(t, open), batchOf(ordinaryLines)), "with %d streams open", open)
	}
}

func TestNearMissesCostNoAllocation(t *testing.T) {
	for i := range nearMisses { // each kind of line ends a batch in its turn
		assert.Zero(t, allocations(t, discarding(t, 0), batchOf(slices.Concat(nearMisses[i:], nearMisses[:i]))), nearMisses[i])
	}
}

// containers returns a batch in which each of 200 containers has a few lines.
func containers() plog.Logs {
	logs := plog.NewLogs()
	for i := range 200 {
		run := runOf(fmt.Sprint("pod-", i), 0, ordinaryLines...)
		run.ResourceLogs().At(0).Resource().Attributes().PutEmptySlice("container.image.tags").AppendEmpty().SetStr("v2")
		run.ResourceLogs().MoveAndAppendTo(logs.ResourceLogs())
	}
	return logs
}

func TestTheShippedSettingsCostNoAllocation(t *testing.T) {
	assert.Zero(t, allocations(t, discarding(t, 0, shipped), containers()))
}

func BenchmarkShippedSettings(b *testing.B) {
	benchmarkBatches(b, discarding(b, 0, shipped), containers())
}

func benchmarkBatches(b *testing.B, p *crashProcessor, batches ...plog.Logs) {
	ctx := b.Context()
	b.ReportAllocs()
	for b.Loop() {
		for _, logs := range batches {
			if err := p.ConsumeLogs(ctx, logs); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(batches)*batches[0].LogRecordCount()), "ns/record")
}

func BenchmarkOrdinary(b *testing.B) { benchmarkBatches(b, discarding(b, 0), batchOf(ordinaryLines)) }

func BenchmarkOrdinaryBesideOpenDumps(b *testing.B) {
	benchmarkBatches(b, discarding(b, 1000), batchOf(ordinaryLines))
}

func BenchmarkOrdinaryBesidePausedDumps(b *testing.B) {
	const dumps = 10_000
	p := discarding(b, dumps, func(c *Config) { c.IdleTimeout, c.ResumeTimeout = 100*time.Millisecond, time.Hour })
	require.Eventually(b, func() bool { return p.streams.open() == 0 }, time.Minute, 10*time.Millisecond)
	require.Len(b, p.streams.due(time.Now()), dumps)
	benchmarkBatches(b, p, batchOf(ordinaryLines))
}

func BenchmarkNearMisses(b *testing.B) {
	// Each kind of line ends a batch in its turn.
	var batches []plog.Logs
	for i := range nearMisses {
		batches = append(batches, batchOf(slices.Concat(nearMisses[i:], nearMisses[:i])))
	}
	benchmarkBatches(b, discarding(b, 0), batches...)
}

func BenchmarkJournaldDump(b *testing.B) {
	var lines []string
	for line := range strings.Lines(crashtest.Crowd(b, 10_000)) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("Jan  2 15:04:05.%06d node-7 shop[1479]: %s", len(lines), line)))
	}
	var batches []plog.Logs
	for chunk := range slices.Chunk(lines, batchSize) {
		batches = append(batches, logsOf("shop", chunk...))
	}
	benchmarkBatches(b, discarding(b, 0), batches...)
}

func BenchmarkSmallDumps(b *testing.B) {
	benchmarkBatches(b, discarding(b, 0), batchOf(slices.Concat(boom, waiters(2, 5))))
}

func BenchmarkDumpInAJSONField(b *testing.B) {
	text := strings.Join(slices.Concat(boom, waiters(2, 2500)), "\n")
	benchmarkBatches(b, discarding(b, 0), logsOf("shop", `{"level":"error","msg":`+strconv.Quote(text)+`}`))
}

func BenchmarkRecoveredPanics(b *testing.B) {
	var lines []string
	for i := range 10 {
		lines = append(lines, fmt.Sprintf("2026/03/14 09:00:00 http: panic serving 192.0.2.7:%d: runtime error: index out of range [5] with length 3", 30_000+i),
			fmt.Sprintf("goroutine %d [running]:", 7+i), "net/http.(*conn).serve.func1()", "/usr/local/go/src/net/http/server.go:1947 +0xbe",
			"panic({0x6a2f40?, 0x95a7d0?})", "/usr/local/go/src/runtime/panic.go:792 +0x132",
			"main.checkout({0x7a1c58, 0xc0001a2000}, 0xc00019a140)", "/src/shop/main.go:31 +0x1d",
			"created by net/http.(*Server).Serve in goroutine 1", "/usr/local/go/src/net/http/server.go:3454 +0x485")
	}
	benchmarkBatches(b, discarding(b, 0), batchOf(lines))
}

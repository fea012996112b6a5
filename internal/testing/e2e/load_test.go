//go:build load && linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

const (
	mib       = 1 << 20
	noBackend = "service::pipelines::logs::exporters: [nop, go_crash]"
)

func (p *pipeline) peakMiB() float64 {
	peak, err := p.PeakMemory()
	require.NoError(p.t, err)
	return float64(peak) / mib
}

func (p *pipeline) storageMiB() (size float64) {
	files, err := filepath.Glob(filepath.Join(p.storage, "*"))
	require.NoError(p.t, err)
	for _, file := range files {
		info, err := os.Stat(file)
		require.NoError(p.t, err)
		size += float64(info.Size()) / mib
	}
	return size
}

// staysFlat takes a third of the steps for memory to level off, and requires that the rest add next to nothing.
func (p *pipeline) staysFlat(steps int, step func(i int)) {
	const slackMiB = 16
	idle, began := p.peakMiB(), time.Now()
	var early float64
	for i := range steps {
		if i == steps/3 {
			early = p.peakMiB()
		}
		step(i)
	}
	late := p.peakMiB()
	p.t.Logf("peak memory: %.0f MiB idle, %.0f after a third, %.0f at the end; storage %.0f MiB; %s",
		idle, early, late, p.storageMiB(), time.Since(began).Round(time.Second))
	assert.LessOrEqual(p.t, late-early, float64(slackMiB))
}

func TestLoadHugeDump(t *testing.T) {
	const goroutines = 300_000
	dump := crowd(t, goroutines)
	p := startPipeline(t)
	idle := p.peakMiB()
	require.NoError(t, p.Feed("huge.log", strings.NewReader(dump)))
	p.await(1, "gocrash_dumps_total")
	growth := p.peakMiB() - idle
	t.Logf("a dump of %d MB: peak memory grew by %.0f MiB from %.0f", len(dump)/1e6, growth, idle)
	assert.LessOrEqual(t, growth, 80.0)
	require.NoError(t, p.Stop())

	dumps := p.records().Named(schema.EventDump)
	require.Len(t, dumps, 1)
	assert.Equal(t, goroutines, dumps[0].Int(schema.GoroutineCount))
	text := p.records().Text(dumps[0].Str(schema.ID))
	assert.Zero(t, strings.Compare(strings.Join(trimmed(dump), "\n"), strings.TrimSuffix(text, "\n")), "the text differs")
}

// Every goroutine has a new id and a new stack, so nothing folds.
func TestLoadEndlessDump(t *testing.T) {
	for name, settings := range map[string][]string{"in memory": {noBackend}, "with storage": {noBackend, withStorage}} {
		t.Run(name, func(t *testing.T) {
			p := startPipeline(t, settings...)
			p.send("shop", []string{"panic: no end", ""})
			// The journal reaches its limit within the first third.
			p.staysFlat(6000, func(i int) {
				var text strings.Builder
				for id := i*1000 + 1; id <= (i+1)*1000; id++ {
					fmt.Fprintf(&text, "goroutine %d [select]:\nexample.com/shop/worker.run%[1]d(0xc000124000)\n"+
						"\t/src/shop/worker/run.go:%[1]d +0x1d\n\n", id)
				}
				p.send("shop", collectortest.Lines(text.String()))
			})
			p.await(1, "gocrash_dumps_total")
		})
	}
}

// Each step is a new stream, in which every fifth line could start a dump and none does.
// The starts are remembered until they fill their half of the limit.
func TestLoadFalseStarts(t *testing.T) {
	t.Setenv("GOGC", "20") // by default, the peak wanders by more than the slack while the live heap is flat
	const smallLimit = "processors::go_crash::limits::memory: 67108864"
	for name, settings := range map[string][]string{"in memory": {noBackend}, "with storage": {noBackend, withStorage, smallLimit}} {
		t.Run(name, func(t *testing.T) {
			p := startPipeline(t, settings...)
			p.staysFlat(30_000, func(i int) {
				var lines []string
				for n := range 20 {
					lines = append(lines, fmt.Sprintf("panic: disk %d of host %d is on fire", n, i),
						"retrying in 5s", "GET /healthz 200", "GET /orders 200", "GET /orders 404")
				}
				p.send(fmt.Sprint("service-", i), lines)
			})
			p.send("shop", collectortest.Lines(crowd(t, 3)))
			assert.InDelta(t, 1, p.await(1, "gocrash_dumps_total", "gocrash_workload", "shop").Select("gocrash_dumps_total").Sum(), 0)
		})
	}
}

const recoveredPanic = `2026/03/14 09:00:00 http: panic serving 192.0.2.7:%d: runtime error: invalid memory address or nil pointer dereference
goroutine %d [running]:
net/http.(*conn).serve.func1()
	/usr/local/go/src/net/http/server.go:1947 +0xbe
panic({0x6a2f40?, 0x95a7d0?})
	/usr/local/go/src/runtime/panic.go:792 +0x132
main.checkout({0x7a1c58, 0xc0001a2000}, 0xc00019a140)
	/src/shop/main.go:31 +0x1d
net/http.HandlerFunc.ServeHTTP(0xc000016150?, {0x7a1c58?, 0xc0001a2000?}, 0x0?)
	/usr/local/go/src/net/http/server.go:2294 +0x29
net/http.(*conn).serve(0xc000182000, {0x7a20f8, 0xc00011ad50})
	/usr/local/go/src/net/http/server.go:2102 +0x625
created by net/http.(*Server).Serve in goroutine 1
	/usr/local/go/src/net/http/server.go:3454 +0x485
`

func TestLoadRecoveredPanics(t *testing.T) {
	const steps, perStep, tick = 900, 200, 100 * time.Millisecond // 2,000 a second for 90 s
	p := startPipeline(t, noBackend, withStorage)
	began := time.Now()
	p.staysFlat(steps, func(i int) {
		time.Sleep(time.Until(began.Add(time.Duration(i) * tick)))
		var text strings.Builder
		for n := i * perStep; n < (i+1)*perStep; n++ {
			fmt.Fprintf(&text, recoveredPanic, 30_000+n%30_000, n+2)
		}
		p.send("shop", collectortest.Lines(text.String()))
	})
	t.Logf("%.0f panics a second", steps*perStep/time.Since(began).Seconds())
	p.await(steps*perStep, "gocrash_dumps_total", "gocrash_type", "recovered_panic")
}

// The record is as large as gRPC admits.
func TestLoadARecordOfBlankLines(t *testing.T) {
	for name, start := range map[string]string{"before the stack": "panic: boom\n", "after the stack": crowd(t, 3)} {
		t.Run(name, func(t *testing.T) {
			p := startPipeline(t, quickIdle)
			idle := p.peakMiB()
			text := start + strings.Repeat("\n", 4_000_000)
			p.send("shop", []string{text})
			p.send("later", collectortest.Lines(crowd(t, 3)))
			p.await(1, "gocrash_dumps_total", "gocrash_workload", "later")
			growth := p.peakMiB() - idle
			t.Logf("peak memory grew by %.0f MiB from %.0f", growth, idle)
			assert.LessOrEqual(t, growth, 100.0)
			require.NoError(t, p.Stop())

			size := 0
			for _, r := range p.records() {
				if r.Str("service.name") == "shop" && r.EventName() != schema.EventStack {
					size += len(r.Body().Str())
				}
			}
			assert.Equal(t, len(text), size, "bytes of text")
		})
	}
}

func TestLoadShortLivedContainers(t *testing.T) {
	const steps, perStep = 500, 100
	t.Setenv("GOGC", "20") // by default, the peak wanders by more than a leak of 500 bytes a container would add
	var lines []string
	for i := range 25 {
		lines = append(lines, fmt.Sprintf(`{"level":"info","ts":"2026-03-14T09:00:00Z","caller":"job/run.go:88","msg":"item done","item":%d}`, i))
	}
	own := collectortest.Address(t)
	host, port, _ := strings.Cut(own, ":")
	p := startPipeline(t, noBackend, shippedSettings,
		fmt.Sprintf("service::telemetry::metrics: {level: normal, readers: [{pull: {exporter: {prometheus: {host: %s, port: %s}}}}]}", host, port))
	p.staysFlat(steps, func(step int) {
		logs := plog.NewLogs()
		for i := range perStep {
			resource := collectortest.AppendLines(logs, "job", lines).ResourceLogs().At(i).Resource().Attributes()
			resource.PutStr("k8s.namespace.name", "batch")
			resource.PutStr("k8s.pod.name", fmt.Sprint("job-", step*perStep+i))
			resource.PutStr("k8s.pod.uid", fmt.Sprintf("%032x", step*perStep+i))
			resource.PutStr("k8s.container.name", "job")
			resource.PutStr("k8s.container.restart_count", "0")
		}
		require.NoError(t, collectortest.Send(p.otlp, logs))
	})

	scrape, err := collectortest.Scrape(own)
	require.NoError(t, err)
	for _, limit := range []string{"runs", "last_lines"} {
		reached := scrape.Select("otelcol_processor_gocrash_limits_reached", "limit", limit).Sum()
		t.Logf("the limit on %s was reached %.0f times", limit, reached)
		assert.Positive(t, reached, limit)
		assert.Contains(t, p.Log(), "The limit on "+limit+" was reached")
	}
}

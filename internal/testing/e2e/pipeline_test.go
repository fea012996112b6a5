package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gocrash/gocrash/internal/ordergate"
	"github.com/otel-gocrash/gocrash/internal/schema"
	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// longZero leaves a loaded machine time to scrape the zero.
const longZero = "connectors::go_crash::flush_interval: 10s"

func TestFromFileToExporters(t *testing.T) {
	t.Parallel()
	dump := crowd(t, 801)
	p := startPipeline(t, longZero)
	require.NoError(t, p.Feed("shop.log", strings.NewReader("shop is open\n"+dump)))

	labels := []string{"gocrash_workload", "shop.log", "gocrash_type", "panic", "gocrash_fatal", "true"}
	p.await(0, "gocrash_dumps_total", labels...)
	p.await(1, "gocrash_dumps_total", labels...)
	scrape := p.await(1, "gocrash_findings_total", "gocrash_finding", "pileup")
	assert.InDelta(t, 801, scrape.Select("gocrash_goroutines").Sum(), 0)
	assert.InDelta(t, 400, scrape.Select("gocrash_goroutines", "gocrash_goroutine_state", "chan receive").Sum(), 0)
	assert.Len(t, scrape.Select("gocrash_goroutine_max_wait_seconds"), 1)
	require.NoError(t, p.Stop())

	records := p.records()
	require.Len(t, records.Named(""), 1)
	assert.Equal(t, "shop is open", records.Named("")[0].Body().Str())
	require.Len(t, records.Named(schema.EventDump), 1)
	crash := records.Named(schema.EventDump)[0]
	assert.Equal(t, plog.SeverityNumberFatal, crash.SeverityNumber())
	assert.Equal(t, "the crowd is complete", crash.Str(schema.ExceptionMessage))
	assert.Equal(t, "main.main", crash.Str(schema.CodeFunction))
	assert.Equal(t, "idle", crash.Str(schema.End))
	assert.Equal(t, 801, crash.Int(schema.GoroutineCount))
	assert.Greater(t, crash.Int(schema.PartCount), 1)
	assert.Len(t, records.Named(schema.EventText), crash.Int(schema.PartCount)-1)
	assert.Len(t, records.Named(schema.EventStack), 10)
	assert.Equal(t, trimmed(dump), collectortest.Lines(records.Text(crash.Str(schema.ID))))
}

func TestASIGQUITFillsTheGauges(t *testing.T) {
	t.Parallel()
	log := strings.Join(fixture(t, "sigquit"), "\n")
	p := startPipeline(t)
	require.NoError(t, p.Feed("stuck.log", strings.NewReader(log)))
	p.await(1, "gocrash_dumps_total", "gocrash_type", "signal")
	p.await(float64(strings.Count(log, "[chan receive]:")), "gocrash_goroutines", "gocrash_goroutine_state", "chan receive")
}

func TestTheOrderGateNeedsNoFlag(t *testing.T) {
	t.Parallel()
	const warning = "Start the collector with --feature-gates=" + ordergate.ID
	p := startPipeline(t)
	assert.NotContains(t, p.Log(), warning)
	p.Kill()

	p.start("--feature-gates=-" + ordergate.ID)
	assert.Contains(t, p.Log(), warning)
}

func TestContainersWithoutAServiceNameStayApart(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	for _, line := range collectortest.Lines(crowd(t, 3)) {
		fmt.Fprintf(&log, "2026-03-14T09:00:00.000000000Z stderr F %s\n", line)
	}
	pods := t.TempDir()
	const uid = "_49cc7c1f-d370-4c40-b268-6ea7486091d6"
	for i, path := range []string{
		"prod_api-1" + uid + "/api/0.log", "prod_api-1" + uid + "/api/1.log", "prod_api-2" + uid + "/api/0.log",
		"prod_api-1" + uid + "/proxy/0.log", "test_api-1" + uid + "/api/0.log",
	} {
		path = filepath.Join(pods, path)
		// file_log takes files that start alike for one.
		first := fmt.Sprintf("2026-03-14T08:00:00.000000000Z stdout F run %d\n", i)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(first+log.String()), 0o600))
	}

	p := startPipeline(t, fmt.Sprintf(
		"receivers::file_log: {include: [%q], include_file_path: true, operators: [{type: container}]}", pods+"/*/*/*.log"))
	got := map[string]float64{}
	for _, s := range p.await(5, "gocrash_dumps_total").Select("gocrash_dumps_total") {
		got[s.Labels["k8s_namespace_name"]+"/"+s.Labels["gocrash_workload"]] = s.Value
	}
	assert.Equal(t, map[string]float64{"prod/api": 3, "prod/proxy": 1, "test/api": 1}, got)
}

func TestTenThousandStreamsCrashAtOnce(t *testing.T) {
	t.Parallel()
	const streams = 10_000
	lines := collectortest.Lines(crowd(t, 3))
	p := startPipeline(t, neverIdle)
	// Each stream gets a third of its dump before any gets more.
	for third := range 3 {
		logs := plog.NewLogs()
		for stream := range streams {
			collectortest.AppendLines(logs, fmt.Sprint("service-", stream), lines[third*len(lines)/3:(third+1)*len(lines)/3])
			if stream%500 == 499 {
				require.NoError(t, collectortest.Send(p.otlp, logs))
				logs = plog.NewLogs()
			}
		}
	}
	require.NoError(t, p.Stop())

	dumps, services, ids := p.records().Named(schema.EventDump), map[string]bool{}, map[string]bool{}
	for _, dump := range dumps {
		require.Equal(t, lines, collectortest.Lines(dump.Body().Str()))
		require.Equal(t, 3, dump.Int(schema.GoroutineCount))
		services[dump.Str("service.name")], ids[dump.Str(schema.ID)] = true, true
	}
	assert.Equal(t, []int{streams, streams, streams}, []int{len(dumps), len(services), len(ids)}, "dumps, services and ids")
}

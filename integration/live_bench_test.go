package integration

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
	"github.com/otel-gocrash/gocrash/internal/testing/livetest"
)

// watchAlone runs a collector that has only the receiver.
func watchAlone(b *testing.B, interval string, targets []config) deployment {
	b.Helper()
	c := config{}
	c.set("receivers::go_crash", config{"targets": targets, "collection_interval": interval, "timeout": "1m"})
	c.set("exporters::nop", config{})
	for _, signal := range []string{"logs", "metrics"} {
		c.set("service::pipelines::"+signal, config{"receivers": []string{"go_crash"}, "exporters": []string{"nop"}})
	}
	c.set("service::telemetry::metrics::readers", []any{map[string]any{}})
	return deploy(b, c, collectortest.Options{})
}

// measurePolls returns the CPU seconds that the collector takes for each of the next polls, and reports its memory.
func measurePolls(b *testing.B, collector deployment, service *livetest.Service, polls int) float64 {
	b.Helper()
	cpu := func() float64 { return scrape(b, collector.ownMetrics).Select("otelcol_process_cpu_seconds").Sum() }
	await(b, "the first poll", func() bool { return service.Stats(b).Polls > 0 })
	cpuBefore, before := cpu(), service.Stats(b).Polls
	await(b, "the polls", func() bool { return service.Stats(b).Polls >= before+polls })
	perPoll := (cpu() - cpuBefore) / float64(service.Stats(b).Polls-before)
	require.Positive(b, perPoll)
	memory, err := collector.PeakMemory()
	require.NoError(b, err)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(perPoll*1000, "cpu-ms/poll")
	b.ReportMetric(float64(memory>>20), "MiB")
	return perPoll
}

// BenchmarkLive measures what watching costs a target with 64 distinct stacks, and the collector.
func BenchmarkLive(b *testing.B) {
	program := livetest.Build(b, "GOEXPERIMENT=goroutineleakprofile")
	for _, goroutines := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(goroutines, " goroutines"), func(b *testing.B) {
			service := livetest.Start(b, program, fmt.Sprint("-crowd=", goroutines))
			for name, path := range map[string]string{"profile": "goroutine", "leaks": "goroutineleak", "dump": "goroutine?debug=2"} {
				// The middle one of several requests' longest pauses leaves out what the machine adds.
				pauses := make([]time.Duration, 5)
				for i := range pauses {
					service.Stats(b)
					status, _ := get(service.URL + "/debug/pprof/" + path)
					require.Equal(b, http.StatusOK, status)
					pauses[i] = service.Stats(b).LongestPause
				}
				slices.Sort(pauses)
				b.ReportMetric(pauses[len(pauses)/2].Seconds()*1000, name+"-pause-ms")
				b.ReportMetric(slices.Max(pauses).Seconds()*1000, name+"-worst-pause-ms")
			}
			measurePolls(b, watchAlone(b, "100ms", []config{{"endpoint": service.URL}}), service, 100)
		})
	}
	b.Run("200 targets", func(b *testing.B) {
		service, targets := livetest.Start(b, program, "-crowd=1000"), make([]config, 200)
		for i := range targets {
			targets[i] = config{"endpoint": fmt.Sprint(service.URL, "/", i)}
		}
		perPoll := measurePolls(b, watchAlone(b, "1m", targets), service, 3*len(targets))
		b.ReportMetric(perPoll*float64(len(targets))/60*100, "%-of-a-core")
	})
}

package integration

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The load: every container writes 20 JSON lines a second, and one in all crashes each second.
const (
	containersPerNode = 50
	nodesPerGateway   = 10
	loadSeconds       = 30
	writesPerSecond   = 5
	linesPerWrite     = 4
)

// BenchmarkSizing gives the figures in docs/deployment.md. CPU time includes start-up and shutdown.
func BenchmarkSizing(b *testing.B) {
	store := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // a broken request is the collector's to report
	}))
	defer store.Close()

	b.Run("daemonset", func(b *testing.B) {
		c := shipped(b, "kubernetes/collector.yaml")
		node := newNode(b, c)
		measure(b, node, 1, deploy(b, c, withEnv("GOCRASH_OTLP_ENDPOINT="+store.URL)))
	})
	for name, start := range routes {
		b.Run(name+"/agent", func(b *testing.B) {
			r := start(b, shipped, store.URL)
			measure(b, r.node, 1, r.agent)
		})
		b.Run(name+"/gateway", func(b *testing.B) {
			r := start(b, shipped, store.URL)
			measure(b, r.node, nodesPerGateway, r.gateways[0])
		})
	}
}

// measure writes the logs of that many nodes into one, and reports what they cost the collector.
func measure(b *testing.B, n node, nodes int, collector deployment) {
	b.Helper()
	crash, containers, written := lines(nilDereference(b)), nodes*containersPerNode, 0
	ticker := time.NewTicker(time.Second / writesPerSecond)
	defer ticker.Stop()
	for tick := range loadSeconds * writesPerSecond {
		<-ticker.C
		for i := range containers {
			var text []string
			for range linesPerWrite {
				written++
				text = append(text, fmt.Sprintf(
					`{"level":"info","msg":"request served","path":"/api/v1/carts/%d","status":200,"took_ms":%d,"request_id":"%016x"}`,
					written, written%97, uint64(written)*0x9e3779b97f4a7c15))
			}
			if tick%writesPerSecond == 0 && i == tick%containers {
				text, written = slices.Concat(text, crash), written+len(crash)
			}
			n.log("shop", fmt.Sprintf("cart-%d", i), "cart", 0).write(b, "stderr", text...)
		}
	}
	await(b, "every line", func() bool { return collector.accepted(b) >= written })
	peak, err := collector.PeakMemory()
	require.NoError(b, err)
	require.NoError(b, collector.Stop())

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(collector.CPUTime().Microseconds())/float64(written), "CPU-µs/line")
	b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
}

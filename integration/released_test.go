package integration

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// A release names a directory of testdata that has the files of deploy/ as they were released.
// Users run copies of these, so they never change.
type release string

const (
	firstRelease  release = "v0.1.0"
	secondRelease release = "v0.1.0-b734a8b"
)

func (r release) load(tb testing.TB, path string) config {
	tb.Helper()
	return parseConfig(tb, read(tb, "testdata", string(r), path))
}

// TestOnAHostWithJournald runs the one for journald.
func TestReleasedConfigurationsStillRun(t *testing.T) {
	t.Parallel()
	for _, r := range []release{firstRelease, secondRelease} {
		for name, start := range r.cases() {
			t.Run(string(r)+"/"+name, func(t *testing.T) {
				t.Parallel()
				collector, store := start(t)
				assert.Equal(t, map[string]int{"cart": 1}, collector.workloads(t, 1))
				perBug := scrape(t, collector.crashMetrics).Select("gocrash_bugs_total")
				await(t, "the record", func() bool { return len(store.dumps()) > 0 })
				require.NoError(t, collector.Stop())
				assert.Len(t, store.records(), 1, "nothing is copied that was not before")
				assert.Equal(t, r != firstRelease, len(perBug) > 0, "only later ones set per_bug")
			})
		}
	}
}

// A crashCase starts a collector, and lets the workload "cart" crash once.
type crashCase func(*testing.T) (deployment, *sink)

func (r release) cases() map[string]crashCase {
	quick := func(tb testing.TB, path string) config {
		c := r.load(tb, path)
		if c.get("connectors") != nil {
			quickly(c)
		}
		return c
	}
	crashOn := func(t *testing.T, n node) {
		n.log("shop", "cart-0", "cart", 0).write(t, "stderr", lines(nilDereference(t))...)
	}
	onFiles := func(path, storeVariable, prefix string) crashCase {
		return func(t *testing.T) (deployment, *sink) {
			logs, store := t.TempDir(), newSink(t, prefix)
			appendTo(t, filepath.Join(logs, "cart.log"), nilDereference(t))
			opts := withEnv("GOCRASH_LOGS="+logs+"/*.log", storeVariable+"="+store.url)
			opts.Args = []string{"--feature-gates=stanza.synchronousLogEmitter"} // as the first unit has it
			return deploy(t, quick(t, path), opts), store
		}
	}
	cases := map[string]crashCase{
		"host": onFiles("host/collector.yaml", "GOCRASH_OTLP_ENDPOINT", ""),
		"loki": onFiles("loki/collector.yaml", "LOKI_URL", "/otlp"),
		"kubernetes": func(t *testing.T) (deployment, *sink) {
			n := startNode(t, quick(t, "kubernetes/collector.yaml"))
			crashOn(t, n.node)
			return n.deployment, n.store
		},
		"helm": func(t *testing.T) (deployment, *sink) {
			c, store := parseConfig(t, read(t, "testdata/chart.yaml")), newSink(t, "")
			if r == firstRelease { // its values were for a user's own build, which has the chart's receivers
				c.merge(parseConfig(t, `{receivers: {jaeger: null, prometheus: null, zipkin: null},
					service: {pipelines: {metrics: {receivers: [otlp]}, traces: {receivers: [otlp]}}}}`))
			}
			crashOn(t, newNode(t, c.merge(r.load(t, "helm/values.yaml").section("config"))))
			return deployChart(t, c, store), store
		},
	}
	for name, start := range routes {
		cases[name] = func(t *testing.T) (deployment, *sink) {
			store := newSink(t, "")
			route := start(t, quick, store.url)
			crashOn(t, route.node)
			return route.gateways[0], store
		}
	}
	if r != firstRelease {
		cases["syslog"] = func(t *testing.T) (deployment, *sink) {
			port, store, dir := freePort(t), newSink(t, ""), t.TempDir()
			collector := deploy(t, quick(t, "host/syslog.yaml"), collectortest.Options{
				Binary: scaleBuild, Env: []string{"GOCRASH_LISTEN=127.0.0.1", "GOCRASH_SYSLOG_PORT=" + port, "GOCRASH_OTLP_ENDPOINT=" + store.url},
			})
			appendTo(t, dir+"/crash", asRead(nilDereference(t)))
			run(t, dir, nil, "logger", "--tcp", "--server=127.0.0.1", "--port="+port, "--tag=cart", "--file=crash")
			return collector, store
		}
	}
	return cases
}

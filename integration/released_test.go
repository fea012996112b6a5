package integration

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// released reads a file of deploy/ as it was in v0.1.0. Users run copies of these, so they never change.
func released(tb testing.TB, path string) config {
	tb.Helper()
	return parseConfig(tb, read(tb, "testdata/v0.1.0", path))
}

func TestReleasedConfigurationsStillRun(t *testing.T) {
	t.Parallel()
	quick := func(tb testing.TB, path string) config {
		c := released(tb, path)
		if c.get("connectors") != nil {
			quickly(c)
		}
		return c
	}
	crashOn := func(t *testing.T, n node) {
		n.log("shop", "checkout-0", "cart", 0).write(t, "stderr", lines(nilDereference(t))...)
	}
	onFiles := func(path, storeVariable, prefix string) func(*testing.T) (deployment, *sink) {
		return func(t *testing.T) (deployment, *sink) {
			logs, store := t.TempDir(), newSink(t, prefix)
			appendTo(t, filepath.Join(logs, "cart.log"), nilDereference(t))
			opts := withEnv("GOCRASH_LOGS="+logs+"/*.log", storeVariable+"="+store.url)
			opts.Args = []string{"--feature-gates=stanza.synchronousLogEmitter"} // as the released unit has it
			return deploy(t, quick(t, path), opts), store
		}
	}
	cases := map[string]func(*testing.T) (deployment, *sink){
		"host": onFiles("host/collector.yaml", "GOCRASH_OTLP_ENDPOINT", ""),
		"loki": onFiles("loki/collector.yaml", "LOKI_URL", "/otlp"),
		"kubernetes": func(t *testing.T) (deployment, *sink) {
			n := startNode(t, quick(t, "kubernetes/collector.yaml"))
			crashOn(t, n.node)
			return n.deployment, n.store
		},
		"helm": func(t *testing.T) (deployment, *sink) {
			// These values were for a user's own build, with the chart's receivers. Today's take those out.
			c, store := helmConfig(t), newSink(t, "")
			delete(c.section("processors"), "go_crash")
			delete(c, "connectors")
			c.set("receivers::file_log::operators", []config{{"type": "container"}})
			crashOn(t, newNode(t, c.merge(released(t, "helm/values.yaml").section("config"))))
			return deployChart(t, c, store), store
		},
	}
	for name, start := range routes {
		cases[name] = func(t *testing.T) (deployment, *sink) {
			store := newSink(t, "")
			r := start(t, quick, store.url)
			crashOn(t, r.node)
			return r.gateways[0], store
		}
	}

	for name, start := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			collector, store := start(t)
			assert.Equal(t, map[string]int{"cart": 1}, collector.workloads(t, 1))
			assert.Empty(t, scrape(t, collector.crashMetrics).Select("gocrash_bugs_total"))
			await(t, "the record", func() bool { return len(store.dumps()) > 0 })
			require.NoError(t, collector.Stop())
			assert.Len(t, store.records(), 1, "nothing is copied that was not before")
		})
	}
}

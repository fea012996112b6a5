package integration

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/schema"
)

// helmConfig lays the values over a stand-in for the chart's configuration.
func helmConfig(t *testing.T) config {
	t.Helper()
	c := parseConfig(t, read(t, "testdata/chart.yaml")).merge(shipped(t, "helm/values.yaml").section("config"))
	c.set("extensions::file_storage::directory", t.TempDir()) // the chart mounts it
	return c
}

// deployChart runs what the chart would, with the store in place of the debug exporter.
func deployChart(t *testing.T, c config, store *sink) deployment {
	t.Helper()
	c.set("receivers::otlp::protocols", config{"grpc": config{"endpoint": "127.0.0.1:" + freePort(t)}})
	c.set("exporters::otlp_http::endpoint", store.url)
	c.set("service::pipelines::logs::exporters", []string{"otlp_http", "go_crash"})
	return deploy(t, quickly(c), withEnv())
}

func TestHelmValuesScrapeBothPorts(t *testing.T) {
	t.Parallel()
	values := shipped(t, "helm/values.yaml")
	var scraped []string
	for _, endpoint := range values.get("podMonitor::metricsEndpoints").([]any) {
		name := endpoint.(map[string]any)["port"].(string)
		assert.Equal(t, true, values.get("ports::"+name+"::enabled"), name)
		scraped = append(scraped, name)
	}
	assert.Equal(t, []string{"crash-metrics", "metrics"}, scraped)
	_, port := splitAddress(t, values.get("config::exporters::prometheus/go_crash::endpoint").(string))
	assert.InDelta(t, port, values.get("ports::crash-metrics::containerPort"), 0)
}

func TestHelmValuesFitBesideAnAgent(t *testing.T) {
	t.Parallel()
	values := shipped(t, "helm/values.yaml")
	for _, port := range []string{"otlp", "otlp-http"} {
		assert.Equal(t, config{"hostPort": nil}, values.section("ports::"+port), "only null takes the chart's host port away")
	}
	assert.Contains(t, read(t, root, "docs/deployment.md"), "--version '>=0.170.1'")

	var limit, goLimit float64
	_, err := fmt.Sscanf(values.get("resources::limits::memory").(string), "%fMi", &limit)
	require.NoError(t, err)
	_, err = fmt.Sscanf(values["extraEnvs"].([]any)[0].(map[string]any)["value"].(string), "%fMiB", &goLimit)
	require.NoError(t, err)
	limiter := helmConfig(t).section("processors::memory_limiter")
	assert.Less(t, goLimit, limit*(limiter["limit_percentage"].(float64)-limiter["spike_limit_percentage"].(float64))/100)
	assert.Equal(t, false, values["useGOMEMLIMIT"])
}

// containerd cuts the line in pieces, some of them after a space, and the chart would join only 100 KiB.
func TestHelmValuesKeepALongLineWhole(t *testing.T) {
	t.Parallel()
	c, store := helmConfig(t), newSink(t, "")
	c.set("processors::go_crash::idle_timeout", patientIdleTimeout)
	logged, err := json.Marshal(map[string]string{"msg": strings.Repeat("a b", 60_000), "stack": pileup(t)})
	require.NoError(t, err)
	require.Greater(t, len(logged), 396_000)
	newNode(t, c).log("shop", "cart-5d8f7c6b94-x2k4p", "app", 0).write(t, "stderr", string(logged))

	collector := deployChart(t, c, store)
	assert.Equal(t, map[string]int{"cart": 1}, collector.workloads(t, 1))
	require.NoError(t, collector.Stop())
	require.Len(t, store.dumps(), 1)
	assert.Equal(t, string(logged), store.records().Text(store.dumps()[0].Str(schema.ID)))
}

func TestHelmValuesBehindJSONParser(t *testing.T) {
	t.Parallel()
	c, store := helmConfig(t), newSink(t, "")
	const operators = "receivers::file_log::operators"
	c.set(operators, append(c.get(operators).([]any), config{"type": "json_parser", "on_error": "send_quiet"}))
	node, crash := newNode(t, c), nilDereference(t)

	ordinary := `{"level":"info","msg":"listening","port":8080}`
	node.log("shop", "plain-1", "plain", 0).write(t, "stderr", slices.Concat([]string{ordinary}, lines(crash))...)
	logged, err := json.Marshal(map[string]string{"level": "error", "msg": "handler failed", "stack": crash})
	require.NoError(t, err)
	node.log("shop", "structured-1", "structured", 0).write(t, "stderr", string(logged))
	collector := deployChart(t, c, store)
	await(t, "both dumps", func() bool { return len(store.dumps()) >= 2 && collector.counted(t) >= 2 })
	require.NoError(t, collector.Stop())

	dumps := store.dumps()
	require.Len(t, dumps, 2)
	assert.Equal(t, dumps[0].Str(schema.Fingerprint), dumps[1].Str(schema.Fingerprint))
	for _, dump := range dumps {
		assert.Equal(t, "nil_dereference", dump.Str(schema.Cause))
		assert.Empty(t, dump.Str("stack"), "the parser's copy of the text")
	}
	passed := store.records().Named("")
	require.Equal(t, []string{ordinary}, bodies(passed))
	assert.Equal(t, "listening", passed[0].Str("msg"))
}

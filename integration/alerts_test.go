package integration

import (
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"sigs.k8s.io/yaml"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// Nothing is sped up here: the collector, the rules and the 15 s scrape run as shipped.
func TestFromCrashToAlert(t *testing.T) {
	t.Parallel()
	logs := t.TempDir()
	host := shipped(t, "host/collector.yaml")
	host.set("receivers::file_log::resource", config{"k8s.namespace.name": "shop", "service.version": "1.4.0"})
	healthy := deployOnHost(t, host, logs, newSink(t, ""))

	broken, breakDown := deployBroken(t)

	server := startPrometheus(t, monitoring{targets: []string{healthy.crashMetrics, healthy.ownMetrics, broken.ownMetrics}})
	await(t, "the first scrapes", func() bool { return len(server.query(t, "up == 1")) == 3 })
	require.Empty(t, server.alerts(t))

	appendTo(t, filepath.Join(logs, "checkout.log"), nilDereference(t))
	appendTo(t, filepath.Join(logs, "worker.log"), pileup(t))
	crashed := time.Now()
	breakDown()

	want := []string{
		"GoCrash: shop/checkout crashed: nil dereference in main.balanceOf at FILE (release 1.4.0)",
		"GoCrash: shop/worker crashed: panic in main.crowd at FILE (release 1.4.0)",
		"GoGoroutinePileup: shop/worker has a pile-up: 1500 goroutines in chan receive",
		"GocrashNotDelivering: gocrash on " + broken.ownMetrics + " is not delivering its records: dropped",
		"GocrashNotDelivering: gocrash on " + broken.ownMetrics + " is not delivering its records: refused",
		"GocrashDegraded: gocrash on " + broken.ownMetrics + " may damage or lose dumps: out_of_order",
	}
	await(t, "the first alert", func() bool { return len(server.query(t, `ALERTS{alertname="GoCrash"}`)) > 0 })
	t.Logf("GoCrash fires %.0f s after the crash", time.Since(crashed).Seconds())
	var firing []string
	defer func() { assert.ElementsMatch(t, want, firing) }() // also says what a wait that gave up lacked
	await(t, "the alerts", func() bool {
		firing = server.alerts(t)
		for i := range firing {
			firing[i] = regexp.MustCompile(`\w+\.go:\d+`).ReplaceAllString(firing[i], "FILE")
		}
		return len(firing) >= len(want)
	})

	var increase []point
	await(t, "the count", func() bool {
		increase = server.query(t, `increase(gocrash_dumps_total{gocrash_workload="checkout"}[15m]) > 0`)
		return len(increase) > 0
	})
	assert.Equal(t, "otelcol-gocrash", increase[0].labels["job"], "the writer's name")
	assert.NotContains(t, increase[0].labels, "exported_instance")
	assert.InDelta(t, 1.5, increase[0].value, 0.5, "one crash, extrapolated by at most a scrape interval")

	// The unit tests make their own series, so only a real collector can show a misspelt name.
	assertNamesExist(t, server, `\botelcol_\w+`)

	board := readDashboard(t)
	for _, chosen := range []map[string]string{nil, {"service": "worker", "namespace": "shop"}} {
		for _, query := range board.queries(t, "prometheus", chosen) {
			// A graph looks back, and its last point may still lie before the scrape that saw the crash.
			await(t, "data from "+query, func() bool { return len(server.query(t, "max_over_time(("+query+")[15m:5s]) > 0")) > 0 })
		}
	}
}

// assertNamesExist requires a series for each metric and label in the rules that matches a pattern.
func assertNamesExist(t *testing.T, server prometheus, pattern string) {
	t.Helper()
	names := regexp.MustCompile(pattern).FindAllString(strings.Join(alertExpressions(t, "prometheus/rules.yaml"), "\n"), -1)
	require.NotEmpty(t, names)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		assert.NotEmpty(t, server.query(t, fmt.Sprintf(`count(%s) or count({%s!=""})`, name, name)), "no series has %s", name)
	}
}

func deployOnHost(t *testing.T, c config, logs string, store *sink) deployment {
	t.Helper()
	return deploy(t, c, withEnv("GOCRASH_LOGS="+logs+"/*.log", "GOCRASH_OTLP_ENDPOINT="+store.url))
}

// deployBroken starts a collector whose store rejects everything, with no queue to hide that from
// the processor. The function sends it a crash whose records were observed in the wrong order.
func deployBroken(t *testing.T) (deployment, func()) {
	t.Helper()
	store, c, otlp := newSink(t, ""), shipped(t, "host/collector.yaml"), collectortest.Address(t)
	store.answer(http.StatusBadRequest)
	c.set("exporters::otlp_http::sending_queue::enabled", false)
	c.set("receivers::otlp::protocols::http::endpoint", otlp)
	c.set("service::pipelines::logs::receivers", []string{"otlp"})
	return deployOnHost(t, c, t.TempDir(), store), func() {
		logs := collectortest.AppendLines(plog.NewLogs(), "lost", lines(nilDereference(t)))
		for i, r := range collectortest.Flatten(logs) {
			r.SetObservedTimestamp(pcommon.NewTimestampFromTime(time.Now().Add(-time.Duration(i) * time.Second)))
		}
		require.NoError(t, collectortest.Send(otlp, logs))
	}
}

func TestEveryAlertHasARunbookEntry(t *testing.T) {
	t.Parallel()
	docs := read(t, root, "docs/alerts.md")
	for _, file := range []string{"prometheus/rules.yaml", "prometheus/oom_rules.yaml", "loki/rules.yaml"} {
		for _, group := range ruleGroups(t, file) {
			for _, rule := range group.Rules {
				if rule.Alert != "" {
					assert.Contains(t, docs, "`"+rule.Alert+"`")
				}
			}
		}
	}
}

type ruleGroup struct {
	Interval string
	Rules    []struct{ Alert, Record, Expr string }
}

func ruleGroups(t *testing.T, path string) []ruleGroup {
	t.Helper()
	var file struct{ Groups []ruleGroup }
	require.NoError(t, yaml.Unmarshal([]byte(read(t, root, "deploy", path)), &file))
	require.NotEmpty(t, file.Groups)
	return file.Groups
}

func alertExpressions(t *testing.T, path string) (expressions []string) {
	t.Helper()
	for _, group := range ruleGroups(t, path) {
		for _, rule := range group.Rules {
			expressions = append(expressions, rule.Expr)
		}
	}
	return expressions
}

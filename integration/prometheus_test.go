package integration

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"sigs.k8s.io/yaml"

	"github.com/otel-gocrash/gocrash/internal/collectortest"
)

// Nothing is sped up here: the collector, the rules and the 15 s scrape run as shipped.
func TestFromCrashToAlert(t *testing.T) {
	t.Parallel()
	logs := t.TempDir()
	host := shipped(t, "host/collector.yaml")
	host.set("receivers::file_log::resource::k8s.namespace.name", "shop") // for the dashboard's variable
	healthy := deployOnHost(t, host, logs, newSink(t, ""))

	broken, breakDown := deployBroken(t)

	server := startPrometheus(t, healthy.crashMetrics, healthy.ownMetrics, broken.ownMetrics)
	await(t, "the first scrapes", func() bool { return len(server.query(t, "up == 1")) == 3 })
	require.Empty(t, server.alerts(t))

	appendTo(t, filepath.Join(logs, "checkout.log"), nilDereference(t))
	appendTo(t, filepath.Join(logs, "worker.log"), pileup(t))
	crashed := time.Now()
	breakDown()

	want := []string{
		"GoCrash: shop/checkout crashed: nil_dereference (panic)",
		"GoCrash: shop/worker crashed: other (panic)",
		"GoGoroutinePileup: shop/worker has a pile-up: 1500 goroutines in chan receive",
		"GocrashNotDelivering: gocrash on " + broken.ownMetrics + " is not delivering its records: dropped",
		"GocrashNotDelivering: gocrash on " + broken.ownMetrics + " is not delivering its records: refused",
		"GocrashDegraded: gocrash on " + broken.ownMetrics + " may damage or lose dumps: out_of_order",
	}
	var firing []string
	defer func() { assert.ElementsMatch(t, want, firing) }() // also says what a wait that gave up lacked
	await(t, "the alerts", func() bool {
		firing = server.alerts(t)
		return len(firing) >= len(want)
	})

	increase := server.query(t, `increase(gocrash_dumps_total{gocrash_workload="checkout"}[15m])`)
	require.Len(t, increase, 1)
	assert.InDelta(t, 1.5, increase[0], 0.5, "one crash, extrapolated by at most a scrape interval")
	t.Logf("%.0f s after the crash, every alert fires and increase() is %.2f", time.Since(crashed).Seconds(), increase[0])

	// The unit tests make their own series, so only here can a misspelt name show.
	rules := strings.Join(alertExpressions(t, "prometheus/rules.yaml"), "\n")
	names := regexp.MustCompile(`\b(otelcol|gocrash)_\w+`).FindAllString(rules, -1)
	require.NotEmpty(t, names)
	for _, name := range names {
		assert.NotEmpty(t, server.query(t, fmt.Sprintf(`count(%s) or count({%s!=""})`, name, name)), "no series has %s", name)
	}

	board := readDashboard(t)
	for _, chosen := range []map[string]string{nil, {"service": "worker", "namespace": "shop"}} {
		for _, query := range board.queries(t, "prometheus", chosen) {
			// A graph looks back, and its last point may still lie before the scrape that saw the crash.
			await(t, "data from "+query, func() bool { return len(server.query(t, "max_over_time(("+query+")[15m:5s]) > 0")) > 0 })
		}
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

// prometheus is the URL of a running server.
type prometheus string

func startPrometheus(t *testing.T, targets ...string) prometheus {
	t.Helper()
	c, dir := shipped(t, "prometheus/prometheus.yaml"), t.TempDir()
	job := config(c["scrape_configs"].([]any)[0].(map[string]any))
	require.Equal(t, "15s", job["scrape_interval"])
	job["static_configs"] = []config{{"targets": targets}}
	appendTo(t, filepath.Join(dir, "prometheus.yaml"), c.yaml(t))
	for _, name := range c["rule_files"].([]any) {
		appendTo(t, filepath.Join(dir, name.(string)), read(t, root, "deploy/prometheus", name.(string)))
	}
	address := collectortest.Address(t)
	serve(t, "http://"+address+"/-/ready", "prometheus", "--web.listen-address="+address,
		"--config.file="+filepath.Join(dir, "prometheus.yaml"), "--storage.tsdb.path="+filepath.Join(dir, "data"))
	return prometheus("http://" + address)
}

func (p prometheus) call(t *testing.T, path string, answer any) {
	t.Helper()
	status, body := get(string(p) + "/api/v1/" + path)
	require.Equal(t, http.StatusOK, status, body)
	require.NoError(t, json.Unmarshal([]byte(body), answer))
}

// query returns the present value of each series that matches.
func (p prometheus) query(t *testing.T, query string) []float64 {
	t.Helper()
	var answer struct {
		Data struct {
			Result []struct{ Value [2]json.Number }
		}
	}
	p.call(t, "query?query="+url.QueryEscape(query), &answer)
	var values []float64
	for _, series := range answer.Data.Result {
		value, err := strconv.ParseFloat(series.Value[1].String(), 64)
		require.NoError(t, err)
		values = append(values, value)
	}
	return values
}

// alerts returns the name and summary of each firing alert.
func (p prometheus) alerts(t *testing.T) []string {
	t.Helper()
	var answer struct {
		Data struct {
			Alerts []struct {
				State               string
				Labels, Annotations map[string]string
			}
		}
	}
	p.call(t, "alerts", &answer)
	var firing []string
	for _, alert := range answer.Data.Alerts {
		if alert.State == "firing" {
			firing = append(firing, alert.Labels["alertname"]+": "+alert.Annotations["summary"])
		}
	}
	return firing
}

func TestEveryAlertHasARunbookEntry(t *testing.T) {
	t.Parallel()
	docs := read(t, root, "docs/alerts.md")
	for _, file := range []string{"prometheus/rules.yaml", "prometheus/oom_rules.yaml", "loki/rules.yaml"} {
		for name := range alertRules(t, file) {
			assert.Contains(t, docs, "`"+name+"`")
		}
	}
}

// alertRules returns each alert's expressions.
func alertRules(t *testing.T, path string) map[string][]string {
	t.Helper()
	var file struct {
		Groups []struct {
			Rules []struct{ Alert, Expr string }
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(read(t, root, "deploy", path)), &file))
	rules := map[string][]string{}
	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			rules[rule.Alert] = append(rules[rule.Alert], rule.Expr)
		}
	}
	require.NotEmpty(t, rules)
	return rules
}

func alertExpressions(t *testing.T, path string) []string {
	t.Helper()
	return slices.Concat(slices.Collect(maps.Values(alertRules(t, path)))...)
}

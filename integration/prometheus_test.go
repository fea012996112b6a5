package integration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// prometheus is the URL of a running server.
type prometheus string

// monitoring is what a test puts into the shipped prometheus.yaml.
type monitoring struct {
	targets, alertmanagers []string // addresses
	history                history
}

func startPrometheus(t *testing.T, m monitoring) prometheus {
	t.Helper()
	c, dir := shipped(t, "prometheus/prometheus.yaml"), t.TempDir()
	job := config(c["scrape_configs"].([]any)[0].(map[string]any))
	require.Equal(t, "15s", job["scrape_interval"])
	job["static_configs"] = []config{{"targets": m.targets}}
	c.set("alerting::alertmanagers", []config{{"static_configs": []config{{"targets": m.alertmanagers}}}})
	appendTo(t, filepath.Join(dir, "prometheus.yaml"), c.yaml(t))
	for _, name := range c["rule_files"].([]any) {
		appendTo(t, filepath.Join(dir, name.(string)), read(t, root, "deploy/prometheus", name.(string)))
	}
	if len(m.history) > 0 {
		m.history.store(t, dir)
	}
	return servePrometheus(t, dir)
}

// servePrometheus runs on the prometheus.yaml and the data in dir.
func servePrometheus(tb testing.TB, dir string) prometheus {
	tb.Helper()
	address := collectortest.Address(tb)
	serve(tb, answers("http://"+address+"/-/ready"), "prometheus", "--web.listen-address="+address,
		"--web.enable-lifecycle", "--storage.tsdb.retention.time=45d",
		"--config.file="+filepath.Join(dir, "prometheus.yaml"), "--storage.tsdb.path="+filepath.Join(dir, "data"))
	return prometheus("http://" + address)
}

// A history is what Prometheus is to have scraped before the test began.
type history []scraped

type scraped struct {
	collectortest.Sample
	at time.Time
}

// store adds the history to the data in dir.
func (h history) store(tb testing.TB, dir string) {
	tb.Helper()
	require.NoError(tb, os.WriteFile(filepath.Join(dir, "history"), []byte(h.openMetrics()), 0o600))
	run(tb, dir, nil, "promtool", "tsdb", "create-blocks-from", "--max-block-duration=200h", "openmetrics", "history", "data")
}

// withHourlyRecords adds what the shipped hourly rules would have recorded of a history. A real Prometheus works that out.
func (h history) withHourlyRecords(t *testing.T) history {
	t.Helper()
	start := slices.MinFunc(h, func(a, b scraped) int { return a.at.Compare(b.at) }).at
	server := startPrometheus(t, monitoring{history: h})
	for _, group := range ruleGroups(t, "prometheus/rules.yaml") {
		if group.Interval != "1h" {
			continue
		}
		for _, rule := range group.Rules {
			for _, p := range server.graph(t, rule.Expr, start, time.Now(), time.Hour) {
				h = append(h, scraped{collectortest.Sample{Name: rule.Record, Labels: p.labels, Value: p.value}, p.at})
			}
		}
	}
	return h
}

func (h history) openMetrics() string {
	slices.SortStableFunc(h, func(a, b scraped) int { return cmp.Compare(a.Name, b.Name) })
	var text strings.Builder
	for _, s := range h {
		var labels []string
		for _, name := range slices.Sorted(maps.Keys(s.Labels)) {
			labels = append(labels, fmt.Sprintf("%s=%q", name, s.Labels[name]))
		}
		fmt.Fprintf(&text, "%s{%s} %f %d\n", s.Name, strings.Join(labels, ","), s.Value, s.at.Unix())
	}
	return text.String() + "# EOF\n"
}

func (p prometheus) call(t *testing.T, path string, answer any) {
	t.Helper()
	status, body := get(string(p) + "/api/v1/" + path)
	require.Equal(t, http.StatusOK, status, body)
	require.NoError(t, json.Unmarshal([]byte(body), answer))
}

// A point is one value of one series.
type point struct {
	labels map[string]string
	value  float64
	at     time.Time
}

// query returns the present value of each series that matches.
func (p prometheus) query(t *testing.T, query string) []point {
	t.Helper()
	return p.points(t, "query?query="+url.QueryEscape(query))
}

// graph returns a query's values at every step from start to end.
func (p prometheus) graph(t *testing.T, query string, start, end time.Time, step time.Duration) []point {
	t.Helper()
	return p.points(t, fmt.Sprintf("query_range?query=%s&start=%d&end=%d&step=%f",
		url.QueryEscape(query), start.Unix(), end.Unix(), step.Seconds()))
}

func (p prometheus) points(t *testing.T, path string) []point {
	t.Helper()
	type timeAndValue [2]json.Number
	var answer struct {
		Data struct {
			Result []struct {
				Metric map[string]string
				Value  *timeAndValue
				Values []timeAndValue
			}
		}
	}
	p.call(t, path, &answer)
	var points []point
	for _, series := range answer.Data.Result {
		if series.Value != nil {
			series.Values = append(series.Values, *series.Value)
		}
		for _, pair := range series.Values {
			value, err := pair[1].Float64()
			require.NoError(t, err)
			seconds, err := pair[0].Float64()
			require.NoError(t, err)
			points = append(points, point{series.Metric, value, time.Unix(int64(seconds), 0)})
		}
	}
	return points
}

// An alert is what both Prometheus and Alertmanager say of one.
type alert struct{ Labels, Annotations map[string]string }

func (a alert) String() string { return a.Labels["alertname"] + ": " + a.Annotations["summary"] }

// alerts returns the name and summary of each firing alert.
func (p prometheus) alerts(t *testing.T) []string {
	t.Helper()
	var answer struct {
		Data struct {
			Alerts []struct {
				alert
				State string
			}
		}
	}
	p.call(t, "alerts", &answer)
	var firing []string
	for _, a := range answer.Data.Alerts {
		if a.State == "firing" {
			firing = append(firing, a.String())
		}
	}
	return firing
}

// An alertmanager runs the shipped configuration, and keeps what its webhooks are sent.
type alertmanager struct {
	address string

	mu   sync.Mutex
	sent map[string]alert // by receiver, name and summary
	// groups are the notifications' keys. A pager opens one incident for each.
	groups map[string]bool
}

func startAlertmanager(t *testing.T) *alertmanager {
	t.Helper()
	a := &alertmanager{address: collectortest.Address(t), sent: map[string]alert{}, groups: map[string]bool{}}
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var notification struct {
			Receiver, GroupKey string
			Alerts             []alert
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&notification))
		a.mu.Lock()
		defer a.mu.Unlock()
		a.groups[notification.Receiver+" "+notification.GroupKey] = true
		for _, sent := range notification.Alerts {
			a.sent[notification.Receiver+" "+sent.String()] = sent
		}
	}))
	t.Cleanup(webhook.Close)

	c, dir := shipped(t, "prometheus/alertmanager.yaml"), t.TempDir()
	for _, receiver := range c["receivers"].([]any) {
		receiver.(map[string]any)["webhook_configs"] = []config{{"url": webhook.URL}}
	}
	appendTo(t, filepath.Join(dir, "alertmanager.yaml"), c.yaml(t))
	serve(t, answers("http://"+a.address+"/-/ready"), "prometheus-alertmanager", "--web.listen-address="+a.address,
		"--cluster.listen-address=", "--config.file="+filepath.Join(dir, "alertmanager.yaml"), "--storage.path="+dir)
	return a
}

func (a *alertmanager) notifications() map[string]alert {
	a.mu.Lock()
	defer a.mu.Unlock()
	return maps.Clone(a.sent)
}

// incidents returns how many groups of alerts a receiver has been sent.
func (a *alertmanager) incidents(receiver string) (count int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for group := range a.groups {
		if strings.HasPrefix(group, receiver+" ") {
			count++
		}
	}
	return count
}

package integration

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

const (
	liveBugs       = 1000
	loopingBugs    = 100 // crash each minute, and the others did yesterday
	bugsOfAService = 10
	scrapeInterval = 15 * time.Second
)

// A madeUpSeries is one of a fleet's.
type madeUpSeries struct {
	name   string
	labels map[string]string
	value  func(at time.Time) float64
	// A scraped series is stored as far back as a rule reads it.
	step, reach time.Duration
}

type fleet []madeUpSeries

func newFleet() (f fleet) {
	yesterday := time.Now().Add(-20 * time.Hour)
	for bug := range liveBugs {
		count, seen := func(time.Time) float64 { return 1 }, func(time.Time) float64 { return float64(yesterday.Unix()) }
		if bug < loopingBugs {
			count = func(at time.Time) float64 { return float64(at.Unix() / 60) }
			seen = func(at time.Time) float64 { return 60 * count(at) }
		}
		add := func(name string, value func(time.Time) float64, step, reach time.Duration, pairs ...[]string) {
			labels := map[string]string{"k8s_namespace_name": "shop", "gocrash_workload": fmt.Sprint("service-", bug/bugsOfAService)}
			for pair := range slices.Chunk(slices.Concat(pairs...), 2) {
				labels[pair[0]] = pair[1]
			}
			f = append(f, madeUpSeries{name, labels, value, step, reach})
		}
		causes := []string{"nil_dereference", "index_out_of_range", "other"}
		kind := []string{"job", "otelcol-gocrash", "instance", "node", "gocrash_type", "panic", "gocrash_cause", causes[bug%bugsOfAService%len(causes)]}
		id, release := []string{"gocrash_bug_id", fmt.Sprintf("b1-%016x", bug)}, []string{"gocrash_release", "v1.4.0"}
		place := []string{
			"gocrash_bug_title", fmt.Sprint("panic in main.f", bug), "gocrash_bug_place", "main.go:42",
			"gocrash_source_url", "https://github.com/acme/shop/blob/v1.4.0/main.go#L42",
		}
		if bug%bugsOfAService < len(causes) {
			add("gocrash_dumps_total", count, scrapeInterval, 26*time.Hour, kind, []string{"gocrash_fatal", "true"})
		}
		add("gocrash_bugs_total", count, scrapeInterval, 2*time.Hour, kind, id, release, place)
		add("gocrash_bug_last_seen_seconds", seen, scrapeInterval, 2*time.Hour, kind, id, release, place)
		anHourBefore := func(at time.Time) float64 { return float64(at.Unix() - 3600) }
		add("gocrash:bug_first_seen:hourly", anHourBefore, time.Hour, 30*24*time.Hour, id, release)
		add("gocrash:bug_last_seen:hourly", anHourBefore, time.Hour, 30*24*time.Hour, id)
	}
	return f
}

func (s madeUpSeries) at(at time.Time) scraped {
	return scraped{collectortest.Sample{Name: s.name, Labels: s.labels, Value: s.value(at)}, at}
}

// store writes blocks of two hours, as Prometheus does. Their small chunks outlive compaction, and cost more to read.
func (f fleet) store(b *testing.B, dir string) {
	const span = 2 * time.Hour
	for start := time.Now().Add(-30 * 24 * time.Hour).Truncate(span); start.Before(time.Now()); start = start.Add(span) {
		var block history
		now := time.Now()
		for _, s := range f {
			for at := start; at.Sub(start) < span && at.Before(now) && now.Sub(start) < s.reach+span; at = at.Add(s.step) {
				block = append(block, s.at(at))
			}
		}
		block.store(b, dir)
	}
}

func (f fleet) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	var now history
	for _, s := range f {
		if s.step == scrapeInterval {
			now = append(now, s.at(time.Now()))
		}
	}
	_, _ = fmt.Fprint(w, regexp.MustCompile(`(?m) \d+$`).ReplaceAllString(now.openMetrics(), "")) // a scrape has no times
}

// BenchmarkRules gives all of Prometheus's CPU time for one scrape and one evaluation of every group, the slow ones too.
func BenchmarkRules(b *testing.B) {
	f, dir := newFleet(), b.TempDir()
	f.store(b, dir)
	target := httptest.NewServer(f)
	b.Cleanup(target.Close)
	c := shipped(b, "prometheus/prometheus.yaml")
	delete(c, "alerting")
	c["scrape_configs"].([]any)[0].(map[string]any)["static_configs"] = []config{{"targets": []string{target.Listener.Addr().String()}}}
	ruleFiles := c["rule_files"].([]any)
	c["rule_files"] = []string{"*rules.yaml"} // none is there until the blocks are compacted
	appendTo(b, filepath.Join(dir, "prometheus.yaml"), c.yaml(b))

	server := string(servePrometheus(b, dir))
	own := func(name string) float64 {
		time.Sleep(time.Second) // asking costs CPU too
		return scrape(b, strings.TrimPrefix(server, "http://")).Select(name).Sum()
	}
	for blocks := 300; blocks > 0; blocks -= 25 { // in steps, because all of it may take longer than one wait
		await(b, "the compaction", func() bool { return own("prometheus_tsdb_blocks_loaded") <= float64(blocks) })
	}
	groups := 0
	for _, name := range ruleFiles {
		rules := regexp.MustCompile(`(?m)^ +interval: .*\n`).ReplaceAllString(read(b, root, "deploy/prometheus", name.(string)), "")
		groups += strings.Count(rules, "\n  - name: ")
		appendTo(b, filepath.Join(dir, name.(string)), rules)
	}
	reload, err := http.Post(server+"/-/reload", "", nil)
	require.NoError(b, err)
	require.NoError(b, reload.Body.Close())

	evaluations := 0.0
	nextRound := func() {
		evaluations += float64(groups)
		await(b, "an evaluation", func() bool { return own("prometheus_rule_group_iterations_total") >= evaluations })
	}
	nextRound()
	nextRound()
	before := own("process_cpu_seconds_total")
	for b.Loop() {
		nextRound()
	}
	b.ReportMetric((own("process_cpu_seconds_total")-before)/float64(b.N), "cpu-s/evaluation")
	b.ReportMetric(0, "ns/op")
	require.Zero(b, own("prometheus_rule_evaluation_failures_total"))
	require.Zero(b, own("prometheus_rule_group_iterations_missed_total"), "the machine is too busy")
	_, alerts := get(server + "/api/v1/alerts")
	require.Equal(b, loopingBugs, strings.Count(alerts, `"alertname":"GoCrashLoop"`))
}

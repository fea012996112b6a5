package integration

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

const (
	liveBugs       = 1000
	bugsOfAService = 10
	scrapeInterval = 15 * time.Second
)

// A fleet has liveBugs bugs, of which the first few crash each minute and the others did yesterday.
type fleet struct {
	looping int
	began   time.Time
}

// series returns what the collectors show at a time, and what the hourly rules record of it.
func (f fleet) series(at time.Time) (counts, bugs, hourly collectortest.Samples) {
	for bug := range liveBugs {
		service, cause := fmt.Sprint("service-", bug/bugsOfAService), []string{"nil_dereference", "index_out_of_range", "other"}[bug%bugsOfAService%3]
		id, count, seen := fmt.Sprintf("b1-%016x", bug), 1.0, f.began.Add(-20*time.Hour)
		if bug < f.looping {
			count, seen = float64(at.Unix()/60%1e6), at.Truncate(time.Minute)
		}
		add := func(to *collectortest.Samples, name string, value float64, pairs ...string) {
			labels := map[string]string{"k8s_namespace_name": "shop", "gocrash_workload": service}
			for i := 0; i < len(pairs); i += 2 {
				labels[pairs[i]] = pairs[i+1]
			}
			*to = append(*to, collectortest.Sample{Name: name, Labels: labels, Value: value})
		}
		kind := []string{"job", "otelcol-gocrash", "instance", "node", "gocrash_type", "panic", "gocrash_cause", cause}
		if bug%bugsOfAService < 3 {
			add(&counts, "gocrash_dumps_total", count, append(kind, "gocrash_fatal", "true")...)
		}
		kind = append(kind, "gocrash_bug_id", id, "gocrash_release", "v1.4.0", "gocrash_bug_title", fmt.Sprint("panic in main.f", bug),
			"gocrash_bug_place", "main.go:42", "gocrash_source_url", "https://github.com/acme/shop/blob/v1.4.0/main.go#L42")
		add(&bugs, "gocrash_bugs_total", count, kind...)
		add(&bugs, "gocrash_bug_last_seen_seconds", float64(seen.Unix()), kind...)
		add(&hourly, "gocrash:bug_first_seen:hourly", float64(at.Unix()-3600), "gocrash_bug_id", id, "gocrash_release", "v1.4.0")
		add(&hourly, "gocrash:bug_last_seen:hourly", float64(at.Unix()-3600), "gocrash_bug_id", id)
	}
	return counts, bugs, hourly
}

// store writes 30 days in blocks of two hours, as Prometheus does. A scraped series goes back as far as a rule reads it.
func (f fleet) store(b *testing.B, dir string) {
	var block history
	keep := func(samples collectortest.Samples, at time.Time) {
		for _, s := range samples {
			block = append(block, scraped{s, at})
		}
	}
	for at := f.began.Add(-30 * 24 * time.Hour).Truncate(time.Hour); at.Before(f.began); at = at.Add(scrapeInterval) {
		age, onTheHour := f.began.Sub(at), at.Unix()%3600 == 0
		if at.Unix()%7200 == 0 && len(block) > 0 {
			block.store(b, dir)
			block = nil
		}
		if age > 26*time.Hour && !onTheHour {
			continue
		}
		counts, bugs, hourly := f.series(at)
		keep(counts, at)
		if age < 2*time.Hour {
			keep(bugs, at)
		}
		if onTheHour {
			keep(hourly, at)
		}
	}
	block.store(b, dir)
}

func (f fleet) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	counts, bugs, _ := f.series(time.Now())
	var now history
	for _, s := range append(counts, bugs...) {
		now = append(now, scraped{Sample: s})
	}
	_, _ = fmt.Fprint(w, regexp.MustCompile(`(?m) -\d+$`).ReplaceAllString(now.openMetrics(), "")) // a scrape has no times
}

// BenchmarkRules gives all of Prometheus's CPU time for one scrape and one evaluation of every group, the slow ones too.
func BenchmarkRules(b *testing.B) {
	for _, looping := range []int{10, 100} {
		b.Run(fmt.Sprint(looping, " bugs loop"), func(b *testing.B) {
			f, dir := fleet{looping, time.Now()}, b.TempDir()
			f.store(b, dir)
			target := httptest.NewServer(f)
			b.Cleanup(target.Close)
			c := shipped(b, "prometheus/prometheus.yaml")
			delete(c, "alerting")
			c["scrape_configs"].([]any)[0].(map[string]any)["static_configs"] = []config{{"targets": []string{target.Listener.Addr().String()}}}
			appendTo(b, filepath.Join(dir, "prometheus.yaml"), c.yaml(b))
			groups := 0
			for _, name := range c["rule_files"].([]any) {
				rules := regexp.MustCompile(`(?m)^ +interval: .*\n`).ReplaceAllString(read(b, root, "deploy/prometheus", name.(string)), "")
				groups += strings.Count(rules, "\n  - name: ")
				appendTo(b, filepath.Join(dir, name.(string)), rules)
			}

			address := strings.TrimPrefix(string(servePrometheus(b, dir)), "http://")
			own := func(name string) float64 {
				time.Sleep(time.Second) // asking costs CPU too
				return scrape(b, address).Select(name).Sum()
			}
			await(b, "the compaction", func() bool { return own("prometheus_tsdb_blocks_loaded") < 25 })
			rounds := own("prometheus_rule_group_iterations_total")
			nextRound := func() {
				rounds += float64(groups)
				await(b, "an evaluation", func() bool { return own("prometheus_rule_group_iterations_total") >= rounds })
			}
			nextRound()
			before := own("process_cpu_seconds_total")
			for b.Loop() {
				nextRound()
			}
			b.ReportMetric((own("process_cpu_seconds_total")-before)/float64(b.N), "cpu-s/evaluation")
			b.ReportMetric(0, "ns/op")
			require.Zero(b, own("prometheus_rule_evaluation_failures_total"))
			_, alerts := get("http://" + address + "/api/v1/alerts")
			require.Equal(b, looping, strings.Count(alerts, `"alertname":"GoCrashLoop"`))
		})
	}
}

package integration

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gocrash/gocrash/internal/testing/collectortest"
)

// A dashboard holds what the tests need of Grafana's JSON.
type dashboard struct {
	Panels []struct {
		Title      string
		Datasource struct{ Type string }
		Targets    []struct {
			RefID, Expr string
			MaxLines    int
		}
	}
	Templating struct {
		List []struct {
			Name, Type, Query, AllValue string
			Datasource                  struct{ Type string }
		}
	}
}

func readDashboard(t *testing.T) dashboard {
	t.Helper()
	var d dashboard
	require.NoError(t, json.Unmarshal([]byte(read(t, root, "deploy/grafana/dashboard.json")), &d))
	return d
}

// expand puts the variables into a query. Those that are not chosen are as the dashboard opens.
func (d dashboard) expand(t *testing.T, query string, chosen map[string]string) string {
	t.Helper()
	values := map[string]string{"__range": "21600s", "__range_s": "21600", "__interval": "1m"}
	for _, variable := range d.Templating.List {
		values[variable.Name] = variable.AllValue
		if variable.Type == "textbox" {
			values[variable.Name] = variable.Query
		}
	}
	maps.Copy(values, chosen)
	return os.Expand(query, func(name string) string {
		require.Contains(t, values, name, query)
		return values[name]
	})
}

var labelValues = regexp.MustCompile(`^label_values\((.+), (\w+)\)$`)

// queries returns what Grafana would ask one kind of data source.
func (d dashboard) queries(t *testing.T, source string, chosen map[string]string) []string {
	t.Helper()
	var queries []string
	for _, variable := range d.Templating.List {
		if variable.Datasource.Type == source {
			// label_values is Grafana's own: this has a result exactly where it has one.
			parts := labelValues.FindStringSubmatch(variable.Query)
			require.NotNil(t, parts, variable.Query)
			queries = append(queries, fmt.Sprintf(`count by (%[2]s) (%[1]s) and count by (%[2]s) ({%[2]s!=""})`, parts[1], parts[2]))
		}
	}
	for _, panel := range d.Panels {
		for _, target := range panel.Targets {
			if panel.Datasource.Type == source {
				queries = append(queries, target.Expr)
			}
		}
	}
	require.NotEmpty(t, queries)
	for i, query := range queries {
		queries[i] = d.expand(t, query, chosen)
	}
	return queries
}

// A counterLife gives what a collector shows at a time after a first crash, if it shows anything.
type counterLife struct {
	crashes float64
	shows   func(after time.Duration) (value float64, shown bool)
}

// count is a counter that shows 0 for one flush_interval, and then the crashes that have happened.
func count(after time.Duration, crashes ...time.Duration) (value float64, shown bool) {
	for _, at := range crashes {
		if after >= at && after >= crashes[0]+30*time.Second {
			value++
		}
	}
	return value, after >= crashes[0]
}

var counterLives = map[string]counterLife{
	"one crash": {1, func(after time.Duration) (float64, bool) { return count(after, 0) }},
	"a loop": {4, func(after time.Duration) (float64, bool) {
		return count(after, 0, 10*time.Second, 3*time.Minute, 8*time.Minute)
	}},
	"failed scrapes": {1, func(after time.Duration) (float64, bool) {
		value, shown := count(after, 0)
		return value, shown && (after < 2*time.Minute || after > 12*time.Minute)
	}},
	"a collector that forgets": {3, func(after time.Duration) (float64, bool) {
		if after < 9*time.Minute {
			value, _ := count(after, 0, 4*time.Minute)
			return value, true // its 0 must be scraped: a bar that holds a reset relies on increase()
		}
		return count(after, 11*time.Minute)
	}},
}

func TestChartsDrawEachCrashOnce(t *testing.T) {
	t.Parallel()
	// Each bar's interval is what Grafana picks for the time range and the panel's 120 points.
	bars := map[time.Duration]time.Duration{
		30 * time.Minute: time.Minute, 6 * time.Hour: 2 * time.Minute, 24 * time.Hour: 10 * time.Minute, 7 * 24 * time.Hour: time.Hour,
	}
	now := time.Now()
	var past history
	crashes := map[string]float64{} // by workload
	for name, life := range counterLives {
		for _, interval := range []time.Duration{15 * time.Second, 30 * time.Second, time.Minute} {
			for _, phase := range []time.Duration{time.Second, 14 * time.Second, 44 * time.Second} {
				workload, first := fmt.Sprintf("%s, scraped every %s from %s", name, interval, phase), now.Add(-25*time.Minute)
				crashes[workload] = life.crashes
				labels := map[string]string{"gocrash_workload": workload, "gocrash_type": "panic", "gocrash_cause": "other"}
				for at := first.Add(phase - time.Minute); at.Before(now); at = at.Add(interval) {
					if value, shown := life.shows(at.Sub(first)); shown {
						past = append(past, scraped{collectortest.Sample{Name: "gocrash_dumps_total", Labels: labels, Value: value}, at})
					}
				}
			}
		}
	}
	server, board, charts := startPrometheus(t, monitoring{history: past}), readDashboard(t), 0

	for _, panel := range board.Panels {
		if !strings.HasPrefix(panel.Title, "Crashes and dumps by") {
			continue
		}
		charts++
		for workload, want := range crashes {
			for timeRange, bar := range bars {
				query := board.expand(t, panel.Targets[0].Expr, map[string]string{"service": workload, "__interval": fmt.Sprint(bar.Minutes(), "m")})
				var drawn float64
				for _, p := range server.graph(t, query, now.Add(-timeRange), now, bar) {
					drawn += p.value
				}
				assert.InDelta(t, want, drawn, 0, "%s, over %s", workload, timeRange)
			}
		}
	}
	assert.Equal(t, 2, charts)
}

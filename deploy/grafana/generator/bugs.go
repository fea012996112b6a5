package main

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/table"
)

// bugs has a row for each bug of the time range. PromQL cannot list a bug's releases in one
// value, so the queries give a row for each release, and Grafana folds them.
func bugs() *table.PanelBuilder {
	bug := []column{
		{"gocrash_bug_title", "Bug"},
		{"k8s_namespace_name", "Namespace"},
		{"gocrash_workload", "Service"},
		{"gocrash_bug_id", "Id"},
	}
	folded := []reduction{
		{column{"Value #count", "Count"}, "sum"},
		{column{"Value #first", "First seen"}, "min"},
		{column{"Value #last", "Last seen"}, "max"},
		{column{"gocrash_release", "Releases"}, "uniqueValues"},
	}

	const lastSeen = "gocrash_bug_last_seen_seconds" + chosenSeries
	labels := strings.Join(fields(bug), ", ")
	inRange := fmt.Sprintf(`and on (%s) last_over_time(%s[$__range]) > time() - $__range_s`, labels, lastSeen)
	query := func(name, aggregation, series string) *prometheus.DataqueryBuilder {
		return prometheus.NewDataqueryBuilder().RefId(name).Instant().Format(prometheus.PromQueryFormatTable).
			Expr(fmt.Sprintf(`%s by (%s, gocrash_release) (%s) %s`, aggregation, labels, series, inRange))
	}
	asAge := []dashboard.DynamicConfigValue{{Id: "unit", Value: "dateTimeFromNow"}} // of milliseconds

	return table.NewPanelBuilder().
		Title("Bugs").
		Description("Click a bug for its latest occurrence. The count is that of the time range; first seen and releases look back 30 days.").
		Span(24).
		Height(9).
		Datasource(metricsSource).
		WithTarget(query("count", "sum", growth("gocrash_bugs_total", "$__range"))).
		WithTarget(query("first", "min", "1000 * min_over_time("+lastSeen+"[30d])")).
		WithTarget(query("last", "max", "1000 * max_over_time("+lastSeen+"[30d])")).
		Transformations(append([]dashboard.DataTransformerConfig{mergeQueries}, foldRows(bug, folded)...)).
		SortBy(descending("Last seen")).
		OverrideByName("First seen", asAge).
		OverrideByName("Last seen", asAge).
		OverrideByName("Bug", link("Show the latest occurrence", "var-bug=${__data.fields.Id}&var-service=${__data.fields.Service}"))
}

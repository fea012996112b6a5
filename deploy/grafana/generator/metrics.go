package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

const chosenSeries = `{k8s_namespace_name=~"$namespace", gocrash_workload=~"$service"}`

// growth returns a query for how much each of a counter's chosen series grew in a window.
//
// It subtracts, because rate() and increase() estimate: what they make of one crash depends on the
// scrape interval. A new series counts whole. Only one that was reset in the window needs increase(),
// which misses a first crash whose 0 was not scraped.
func growth(counter, window string) string {
	return fmt.Sprintf(`round(increase(%[1]s[%[2]s])) and resets(%[1]s[%[2]s]) > 0`+
		` or last_over_time(%[1]s[%[2]s]) - last_over_time(%[1]s[1h] offset %[2]s) >= 0`+
		` or last_over_time(%[1]s[%[2]s])`,
		counter+chosenSeries, window)
}

func dumpsOverTime(title, label string) *timeseries.PanelBuilder {
	perBar := fmt.Sprintf(`sum by (%s) (%s)`, label, growth("gocrash_dumps_total", "$__interval"))
	return stacked(title, perBar, "{{"+label+"}}").
		Description("Dumps in each bar's interval, fatal or not.").
		Interval("1m").
		MaxDataPoints(120).
		DrawStyle(common.GraphDrawStyleBars).
		FillOpacity(80)
}

func goroutinesByState() *timeseries.PanelBuilder {
	// Each collector keeps the latest dump that it saw, so a sum over collectors would count a workload twice.
	query := `max by (gocrash_workload, gocrash_goroutine_state) (gocrash_goroutines` + chosenSeries + `) > 0`
	return stacked("Goroutines by state", query, "{{gocrash_workload}}: {{gocrash_goroutine_state}}").
		Description("From each workload's latest dump of several goroutines. Not a live count.").
		LineInterpolation(common.LineInterpolationStepAfter).
		FillOpacity(30)
}

// liveSeries has no namespace, which the receiver does not know. Two collectors may watch one address.
const liveSeries = `max by (gocrash_workload, server_address, gocrash_goroutine_state) (gocrash_live_goroutines{gocrash_workload=~"$service"})`

func liveByState() *timeseries.PanelBuilder {
	query := `sum by (gocrash_workload, gocrash_goroutine_state) (` + liveSeries + `) > 0`
	return stacked("Live goroutines by state", query, "{{gocrash_workload}}: {{gocrash_goroutine_state}}").
		Description("At the latest poll, over all of a service's addresses. A band that only widens is a leak or a hang.").
		FillOpacity(30)
}

func liveByAddress() *timeseries.PanelBuilder {
	query := `sum by (gocrash_workload, server_address) (` + liveSeries + `)`
	return stacked("Live goroutines by address", query, "{{gocrash_workload}}: {{server_address}}").
		Description("A process that hangs parts from its replicas.").
		Stacking(common.NewStackingConfigBuilder().Mode(common.StackingModeNone))
}

func stacked(title, query, legend string) *timeseries.PanelBuilder {
	return timeseries.NewPanelBuilder().
		Title(title).
		Span(12).
		Height(9).
		Datasource(metricsSource).
		WithTarget(prometheus.NewDataqueryBuilder().RefId("A").Expr(query).LegendFormat(legend).Range()).
		Min(0).
		Decimals(0).
		Stacking(common.NewStackingConfigBuilder().Mode(common.StackingModeNormal)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending)).
		Legend(common.NewVizLegendOptionsBuilder().
			ShowLegend(true).
			DisplayMode(common.LegendDisplayModeList).
			Placement(common.LegendPlacementBottom))
}

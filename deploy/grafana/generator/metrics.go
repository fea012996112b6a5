package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

const chosenSeries = `{k8s_namespace_name=~"$namespace", gocrash_workload=~"$service"}`

func dumpsOverTime(title, label string) *timeseries.PanelBuilder {
	// increase() over $__interval would miss a crash that falls between two bars' samples.
	perBar := fmt.Sprintf(`round(sum by (%s) (rate(gocrash_dumps_total%s[$__rate_interval])) * $__interval_ms / 1000)`,
		label, chosenSeries)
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

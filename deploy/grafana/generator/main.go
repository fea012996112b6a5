// Command generator writes the Grafana dashboard, as JSON, to standard output.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// uid is in every alert's link.
const uid = "gocrash"

var (
	metricsSource = common.DataSourceRef{Type: new("prometheus"), Uid: new("${metrics}")}
	logsSource    = common.DataSourceRef{Type: new("loki"), Uid: new("${logs}")}
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	//nolint:staticcheck // The successor schema needs Grafana 12; this one loads everywhere.
	board, err := dashboard.NewDashboardBuilder("Go crashes").
		Uid(uid).
		Description("What crashed, why, and how often, from gocrash's metrics and records.").
		Tags([]string{"go", "gocrash"}).
		Time("now-6h", "now").
		Tooltip(dashboard.DashboardCursorSyncCrosshair).
		WithVariable(dashboard.NewDatasourceVariableBuilder("metrics").Label("Metrics").Type("prometheus")).
		WithVariable(dashboard.NewDatasourceVariableBuilder("logs").Label("Logs").Type("loki")).
		// A host's series have no namespace, so "All" must match the empty one.
		WithVariable(labelVariable("namespace", "Namespace", ".*",
			`label_values(gocrash_dumps_total, k8s_namespace_name)`)).
		// Loki refuses a selector whose every matcher accepts the empty string.
		WithVariable(labelVariable("service", "Service", ".+",
			`label_values({__name__=~"gocrash_dumps_total|gocrash_live_goroutines", k8s_namespace_name=~"$namespace"}, gocrash_workload)`)).
		WithVariable(textVariable("bug", "Bug id", "")).
		WithVariable(textVariable("id", "Dump id", "")).
		WithVariable(textVariable("part", "From part", "1")).
		WithPanel(bugs().Id(3)).
		WithRow(dashboard.NewRowBuilder("Latest occurrence: click a bug above")).
		WithPanel(latestOccurrence().Id(8)).
		WithPanel(latestStack().Id(9)).
		WithPanel(latestLastLines().Id(10)).
		WithRow(dashboard.NewRowBuilder("How often")).
		WithPanel(dumpsOverTime("Crashes and dumps by type", "gocrash_type").Id(1)).
		WithPanel(dumpsOverTime("Crashes and dumps by cause", "gocrash_cause").Id(2)).
		WithPanel(goroutinesByState().Id(4)).
		WithPanel(callPaths().Id(11)).
		WithPanel(latestCrashes().Id(5)).
		WithRow(dashboard.NewRowBuilder("One dump: click a dump id above")).
		WithPanel(dumpTotals().Id(12)).
		WithPanel(dumpGroups().Id(6)).
		WithPanel(dumpText().Id(7)).
		// It is closed, because it is empty without the receiver.
		WithRow(dashboard.NewRowBuilder("Running programs that the receiver watches").
			Collapsed(true).
			WithPanel(liveByState().Id(13)).
			WithPanel(liveByAddress().Id(14))).
		Build()
	if err != nil {
		return fmt.Errorf("building the dashboard: %w", err)
	}
	out := json.NewEncoder(os.Stdout)
	out.SetIndent("", "  ")
	out.SetEscapeHTML(false)
	return out.Encode(board)
}

func labelVariable(name, label, all, query string) *dashboard.QueryVariableBuilder {
	return dashboard.NewQueryVariableBuilder(name).
		Label(label).
		Datasource(metricsSource).
		Query(dashboard.StringOrMap{String: &query}).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).
		Sort(dashboard.VariableSortAlphabeticalAsc).
		Multi(true).
		IncludeAll(true).
		AllValue(all).
		Current(dashboard.VariableOption{
			Text:  dashboard.StringOrArrayOfString{String: new("All")},
			Value: dashboard.StringOrArrayOfString{String: new("$__all")},
		})
}

func textVariable(name, label, value string) *dashboard.TextBoxVariableBuilder {
	return dashboard.NewTextBoxVariableBuilder(name).Label(label).DefaultValue(dashboard.StringOrMap{String: &value})
}
